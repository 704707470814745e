#pragma once

// A tour makes each of CUDA's calls in its cheapest ordinary form, and times it. It also goes into reproducers, so it
// knows nothing of this library, and is C++17.

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cuda/probes/gpu_clock.cuh"

// Each needs a `tour` in scope. A row is a call's name, and after a comma the form, if it has several.
#define TIME(call, ...) (tour.start(#call), tour.stop(call(__VA_ARGS__)))
#define TIME_AS(form, call, ...) (tour.start(#call ", " form), tour.stop(call(__VA_ARGS__)))
#define UNTIMED(call, ...) tour.require(#call, call(__VA_ARGS__))
// For a library that is opened and not linked. Its header may give a name a suffix, which only the symbol takes.
#define SYMBOL_OF(call) #call
#define TIME_IN(library, call, ...) \
  Tour::Symbol<decltype(&call)>::time(tour, #call, tour.find(#call, library, SYMBOL_OF(call)), __VA_ARGS__)

namespace calls {

using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>{Clock::now() - start}.count();
}

static __global__ void do_nothing() {}
static __global__ void store(int* where, int value) { *where = value; }
static __global__ void run_for(int us) {
  for (const unsigned long long begin_ns = gpu_clock_ns(); gpu_clock_ns() - begin_ns < 1000ULL * us;) {
  }
}
static void on_host(void* /*data*/) {}

template <class Kernel>
void* address_of(Kernel* kernel) {
  return reinterpret_cast<void*>(kernel);
}

struct Tour;

/// Calls that belong together, such as those that make, use and destroy one thing.
struct Visit {
  const char* name;
  void (*round)(Tour&);
  enum Kind { plain, library, once } kind = plain;  ///< One that is made once takes its own figures.
};

struct Failure {
  std::string row;
  std::string error;
};

/// Every call succeeded, and yet the outcome is wrong.
struct WrongResult {
  std::string what;
};

struct Tour {
  static constexpr std::size_t bytes = 4096;  ///< Of a copy. Each buffer has room for 64.

  // What every visit may use. They last as long as the process, so that small allocations find their blocks in place.
  cudaStream_t stream = nullptr;
  cudaStream_t other_stream = nullptr;
  cudaEvent_t event = nullptr;
  int* device = nullptr;
  int* other_device = nullptr;
  int* pinned = nullptr;
  std::vector<int> pageable = std::vector<int>(64 * bytes / sizeof(int));

  std::map<std::string, double> call_us;
  std::map<std::string, double> figures;
  std::vector<Failure> failures;
  std::map<void (*)(Tour&), double> visit_us_left;  ///< Of each that has begun.

  /// Hears of each call in a visit's first round, which may load and compile, and then of the visit.
  std::function<void(const std::string&)> announce = [](const std::string&) {};
  const char* current = nullptr;  ///< The row that is being timed.

  /// A host's speed changes from moment to moment, and can only add to a call's time. So the tour passes each visit
  /// several times, and keeps each row's least.
  static constexpr int passes = 6;

  /// One pass. A call that fails ends its visit for good. @throws WrongResult
  void make(const Visit& visit) {
    constexpr int rounds = 4;
    try {
      if (pinned == nullptr) prepare();
      // No healthy visit takes this long in all. One with a very slow call must not use up the check's time.
      constexpr double allowed_us = 400'000;
      first_round_ = visit_us_left.try_emplace(visit.round, 0).second;
      double& us_left = visit_us_left[visit.round];
      if (first_round_) {
        announce(std::string{"trying "} + visit.name);
        run_round(visit);
        first_round_ = false;
        us_left = visit.kind == Visit::once ? 0 : allowed_us;
      }
      if (us_left > 0) announce(std::string{"timing "} + visit.name);
      for (int round = 0; round < rounds && us_left > 0; ++round) {
        const Clock::time_point begin = Clock::now();
        run_round(visit);
        us_left -= microseconds_since(begin);
      }
    } catch (const Failure& failure) {
      failures.push_back(failure);
      visit_us_left[visit.round] = 0;
      if (cudaGraph_t spoilt = nullptr; stream != nullptr) cudaStreamEndCapture(stream, &spoilt);
      cudaGetLastError();
    }
  }

  void start(const char* row) {
    if (first_round_) announce(std::string{"calling "} + row);
    current = row;
    started_ = Clock::now();
  }

  template <class Status>
  void stop(Status status) {
    const double us = microseconds_since(started_);
    const char* row = current;
    current = nullptr;
    require(row, status);
    add(row, us);
  }

  void add(const char* row, double us) {
    if (first_round_) return;
    double& least_us = call_us.try_emplace(row, us).first->second;
    least_us = std::max(std::min(least_us, us), 0.01);
  }

  static void require(const char* row, cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady) throw Failure{row, cudaGetErrorName(status)};
  }
  template <class Status>
  static void require(const char* row, Status status) {
    if (status != Status{}) throw Failure{row, "status " + std::to_string(static_cast<int>(status))};
  }

  static void expect(bool holds, const std::string& otherwise) {
    if (!holds) throw WrongResult{otherwise};
  }

  template <class Function>
  struct Symbol;
  template <class Status, class... Parameters>
  struct Symbol<Status (*)(Parameters...)> {
    static void time(Tour& tour, const char* row, void* symbol, Parameters... arguments) {
      tour.start(row);
      tour.stop(reinterpret_cast<Status (*)(Parameters...)>(symbol)(arguments...));
    }
  };

  void* find(const char* row, const std::string& library, const char* name) {
    void*& opened = libraries_[library];
    if (opened == nullptr) opened = dlopen(library.c_str(), RTLD_NOW);
    void* symbol = opened == nullptr ? nullptr : dlsym(opened, name);
    if (symbol == nullptr) throw Failure{row, "not found in " + library};
    return symbol;
  }

 private:
  void prepare() {
    Tour& tour = *this;
    for (cudaStream_t* each : {&stream, &other_stream}) UNTIMED(cudaStreamCreateWithFlags, each, cudaStreamNonBlocking);
    UNTIMED(cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
    for (int** each : {&device, &other_device}) UNTIMED(cudaMalloc, each, 64 * bytes);
    UNTIMED(cudaMallocHost, &pinned, 64 * bytes);
  }

  void run_round(const Visit& visit) {
    visit.round(*this);
    require("cudaDeviceSynchronize", cudaDeviceSynchronize());
  }

  bool first_round_ = false;
  Clock::time_point started_;
  std::map<std::string, void*> libraries_;
};

/// The first launch after a wait or a copy can cost 30 us more, by machine. This takes that cost off a timed one.
inline void launch_nothing(Tour& tour, cudaStream_t stream) {
  UNTIMED(cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0, stream);
}

/// Leaves the tour's stream idle, and ready for a timed launch.
inline void settle(Tour& tour) {
  UNTIMED(cudaStreamSynchronize, tour.stream);
  launch_nothing(tour, tour.stream);
}

}  // namespace calls

#include "driver_check/host_controls.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "core/statistics.hpp"

namespace ltemimo::driver_check {
namespace {

double read_us(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

template <class Work>
double time_us(const Work& work) {
  const double start_us = read_us(CLOCK_MONOTONIC);
  work();
  return read_us(CLOCK_MONOTONIC) - start_us;
}

/// Other machines on the same server can slow the driver by half through its memory, and leave a sort as it was.
double memory_latency_ns() {
  constexpr unsigned lines = 1U << 19;  // 32 MiB, of which a core's own cache holds little.
  struct alignas(64) Line {
    volatile unsigned step = 1;
  };
  const std::vector<Line> memory(lines);
  constexpr int loads = 2000;
  std::vector<double> load_ns(15);
  // Each load needs the one before, and this sequence visits every line once.
  for (unsigned line = 0; double& ns : load_ns) {
    ns = 1e3 / loads * time_us([&] {
           for (int load = 0; load < loads; ++load) line = (line * 1'664'525U + memory[line].step) % lines;
         });
  }
  return quantile(load_ns, 0.5);
}

}  // namespace

Series measure_host() {
  constexpr double length_us = 40'000;  // Several of the scheduler's slices, so that a rival for the core shows.
  constexpr int calls = 200;
  // Like a driver's launch path, a sort is mostly branches, calls and loads.
  std::vector<unsigned> unsorted(4096);
  std::ranges::generate(unsorted, std::minstd_rand{});
  std::vector<double> sorting_us;
  std::vector<double> call_ns;
  const double cpu_start_us = read_us(CLOCK_THREAD_CPUTIME_ID);
  double elapsed_us = 0;
  while (elapsed_us < length_us) {
    elapsed_us += time_us([&] {
      std::vector<unsigned> list = unsorted;
      sorting_us.push_back(time_us([&] { std::ranges::sort(list); }));
      call_ns.push_back(1e3 / calls * time_us([&] {
                          for (int call = 0; call < calls; ++call) getppid();
                        }));
    });
  }
  // Some sandboxes count CPU time in ticks of 10 ms.
  const double cpu_us = std::clamp(read_us(CLOCK_THREAD_CPUTIME_ID) - cpu_start_us, 1000.0, elapsed_us);
  return {{host_sorting.key, {quantile(sorting_us, 0.5)}},
          {host_system_call.key, {quantile(call_ns, 0.5)}},
          {host_memory.key, {memory_latency_ns()}},
          {host_stretch.key, {elapsed_us / cpu_us}}};
}

}  // namespace ltemimo::driver_check

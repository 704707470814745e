#pragma once

// Enqueue cost varies between healthy processes, and peak memory is a process's, so each sample is a fresh one.

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <ltemimo/ltemimo.hpp>

#include <sched.h>
#include "cuda/cuda_executor.hpp"

namespace ltemimo::benchmarks {

struct RunCost {
  double us_per_tti;
  double setup_s;
  double downlink_p50_us;
  double uplink_p50_us;
  double gpu_mib;  ///< Beyond CUDA's own.
  double host_mib;
};

struct RunCosts : std::vector<RunCost> {
  [[nodiscard]] std::vector<double> sorted(double RunCost::*figure) const {
    std::vector<double> values(size());
    std::ranges::transform(*this, values.begin(), figure);
    std::ranges::sort(values);
    return values;
  }
  [[nodiscard]] double median(double RunCost::*figure) const { return sorted(figure)[size() / 2]; }
};

inline double free_gpu_mib(Backend backend) {
  return backend == Backend::cuda ? static_cast<double>(cuda::free_device_bytes()) / 0x1p20 : 0;
}

inline RunCost sample_here(const Scenario& scenario, const EngineOptions& engine) {
  const double free_mib = free_gpu_mib(engine.backend);
  double gpu_mib = 0;
  const auto note_memory = [&](const Progress& progress) {
    if (progress.done == 1) gpu_mib = free_mib - free_gpu_mib(engine.backend);
    return true;
  };
  const Timing timing = run(scenario, {.engine = engine, .on_progress = note_memory}).timing;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {timing.wall_us_per_tti,
          timing.setup_s,
          timing.jobs.downlink.overall.total.p50_us,
          timing.jobs.uplink.overall.total.p50_us,
          gpu_mib,
          static_cast<double>(usage.ru_maxrss) / 1024};
}

/// Holds the process to the last so many of the cores that it may use, as `taskset` would.
inline void keep_to_cores(int count) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0; CPU_COUNT(&cores) > count; ++core) CPU_CLR(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

/// The caller must not have started CUDA, or its child could not.
inline RunCost sample_in_child(const Scenario& scenario, const EngineOptions& engine, int cores = CPU_SETSIZE) {
  auto* shared =
      static_cast<RunCost*>(mmap(nullptr, sizeof(RunCost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::fflush(stdout);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    keep_to_cores(cores);
    *shared = sample_here(scenario, engine);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) throw Error{"A sample did not finish."};
  const RunCost sample = *shared;
  munmap(shared, sizeof(RunCost));
  return sample;
}

inline Backend backend_named(const std::vector<std::string>& arguments, const char* usage) {
  if (arguments.empty() || (arguments[0] != "cpu" && arguments[0] != "cuda")) throw InputError{usage};
  return arguments[0] == "cuda" ? Backend::cuda : Backend::cpu;
}

inline bool verdict(const std::string& target, bool met) {
  fmt::print("{}: {}\n", target, met ? "met" : "MISSED");
  return met;
}

}  // namespace ltemimo::benchmarks

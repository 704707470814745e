#pragma once

#include <chrono>
#include <cstdint>
#include <ltemimo/job_modes.hpp>
#include <ltemimo/radio.hpp>
#include <ltemimo/scenario.hpp>
#include <ltemimo/timing.hpp>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

enum class Backend { automatic, cpu, cuda };

enum class IssueOrder {
  interleaved,   ///< DL 0, UL 0, DL 1, UL 1
  uplink_first,  ///< UL 0, DL 0, UL 1, DL 1
  grouped,       ///< DL 0 to 3, then UL 0 to 3
};

/// How results are computed. Apart from `backend`, nothing here changes them.
struct EngineOptions {
  Backend backend = Backend::automatic;  ///< `automatic` takes the calling thread's current GPU if there is one.
  int threads = 0;  ///< Host threads; 0 is one a usable core, less up to two for a GPU's callbacks.
  int downlink_streams = 4;
  int uplink_streams = 4;
  IssueOrder issue_order = IssueOrder::interleaved;
  LaunchMode launch_mode = LaunchMode::graph;
  Completion completion = Completion::callback;
  std::chrono::milliseconds stream_timeout{30'000};  ///< A job that takes longer ends in a `TimeoutError`.
  TimingLevel timing = TimingLevel::basic;
  int timeline_jobs = 0;  ///< How many of the latest timed jobs the timeline keeps.
  /// Keeps the MAC out of the jobs and on the host's threads, where a driver's own scheduler also puts it.
  bool mac_on_host = false;
};

/// What computes the results.
struct Platform {
  Backend backend = Backend::cpu;  ///< Never `automatic`.
  std::string device;              ///< The GPU's model, or the CPU's instruction set.
};

/// The platform that `options` lead to on this machine.
/// @throws NoGpuError if they ask for CUDA and there is none; DeviceError if they allow it and its driver is broken.
[[nodiscard]] Platform choose_platform(const EngineOptions& options = {});

/// What one drop of a scenario takes.
struct Footprint {
  int sites = 0;
  int cells = 0;
  int users = 0;
  std::int64_t explicit_links = 0;     ///< In each direction.
  std::int64_t memory_bytes = 0;       ///< Host memory on the CPU back end; GPU memory on the CUDA one.
  std::int64_t host_memory_bytes = 0;  ///< On either back end, with every packet queue as long as it can get.
  /// What is doubtful about the scenario, such as a key with no effect or a channel model outside its range.
  std::vector<std::string> warnings{};
};

/// Works out sizes without allocating anything large.
/// @throws InputError if the scenario is invalid, or does not fit in the memory of the platform that `options` choose.
[[nodiscard]] Footprint check(const Scenario& scenario, const EngineOptions& options = {});

/// The library's version, such as "0.1.0".
[[nodiscard]] std::string version();

}  // namespace ltemimo
#pragma GCC visibility pop

#pragma once

// What the probe runs, and the figures that it takes.

#include <array>
#include <ltemimo/streams.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/per_direction.hpp"

namespace ltemimo::driver_check {

/// Recordings with another number are not comparable. Raise it with any change here that moves a figure.
inline constexpr int matrix_number = 1;

enum class Traffic { downlink, uplink, interleaved };

enum class Work {
  real,        ///< The simulator's kernels, on recorded grants.
  fixed,       ///< One thread that watches the clock.
  long_fixed,  ///< The same for so long that no healthy host is the limit.
  empty,
  copies,  ///< No kernels.
};

struct Case {
  Traffic traffic = Traffic::interleaved;
  Work work = Work::fixed;
  int streams = 4;  ///< In each direction.
  LaunchMode launch = LaunchMode::single;
  Completion completion = Completion::callback;

  bool operator==(const Case&) const = default;

  [[nodiscard]] bool has(Direction direction) const {
    return traffic != (direction == Direction::downlink ? Traffic::uplink : Traffic::downlink);
  }
  [[nodiscard]] int all_streams() const { return traffic == Traffic::interleaved ? 2 * streams : streams; }

  [[nodiscard]] Case with(Traffic other) const { return {other, work, streams, launch, completion}; }
  [[nodiscard]] Case with(Work other) const { return {traffic, other, streams, launch, completion}; }

  /// Such as "interleaved/empty/4/single/callback".
  [[nodiscard]] std::string id() const;

  /// Whether the two differ only in their traffic, their work or their launch, or in one step of the pool's size.
  [[nodiscard]] bool is_twin_of(const Case& other) const;
};

/// In the order that they run. Cases that differ only in their traffic follow each other, and share their pools.
[[nodiscard]] const std::vector<Case>& matrix();

// Every job but a real one.
inline constexpr PerDirection<std::size_t> upload_bytes{32 << 10, 24 << 10};
inline constexpr PerDirection<std::size_t> download_bytes{32 << 10, 16 << 10};

/// The length of each of a job's four kernels: 0 if they are empty, and -1 if there are none.
constexpr int kernel_us(Work work) {
  return work == Work::long_fixed ? 500 : work == Work::fixed ? 20 : work == Work::empty ? 0 : -1;
}

enum class Kind {
  throughput,
  enqueue,
  latency,
  tail,
  overlap,
  card,
  bus,
  host,
  call,
  start,
  waiting,
  growth,
  kernel,
  delay,
  program
};

/// One that is judged. Recordings hold others as well.
struct Figure {
  const char* key;
  const char* words;
  const char* unit;
  Kind kind;
  bool more_is_worse = true;
  double least_change = 0;  ///< The absolute threshold of a figure that is not a case's time.

  [[nodiscard]] constexpr bool is_control() const { return kind == Kind::card || kind == Kind::bus; }
};

inline constexpr Figure tti_time{"tti_us", "time per TTI", "us", Kind::throughput};
inline constexpr Figure enqueue_median{"enqueue_p50_us", "median enqueue time", "us", Kind::enqueue};
inline constexpr Figure enqueue_tail{"enqueue_p99_us", "99th-percentile enqueue time", "us", Kind::tail};
inline constexpr Figure latency_median{"p50_us", "median latency", "us", Kind::latency};
inline constexpr Figure latency_tail{"p99_us", "99th-percentile latency", "us", Kind::tail};
/// Of long kernels alone.
inline constexpr Figure overlap{"overlap", "overlap", "kernels at once", Kind::overlap, false, 0.25};

inline constexpr std::array time_figures{&tti_time, &enqueue_median, &enqueue_tail, &latency_median, &latency_tail};

/// See cuda/probes/controls.cuh.
inline constexpr std::array controls{
    Figure{"upload_gb_per_s", "upload bandwidth", "GB/s", Kind::bus, false, 0.5},
    Figure{"download_gb_per_s", "download bandwidth", "GB/s", Kind::bus, false, 0.5},
    Figure{"device_copy_gb_per_s", "memory bandwidth", "GB/s", Kind::card, false, 10},
    Figure{"random_access_ns", "random-access latency", "ns", Kind::card, true, 20},
    Figure{"random_access_per_ns", "saturated random-access rate", "loads/ns", Kind::card, false, 0.1},
    Figure{"texture_interpolations_per_ns", "interpolation by texture", "points/ns", Kind::card, false, 1},
    Figure{"load_interpolations_per_ns", "interpolation by loads", "points/ns", Kind::card, false, 1},
    Figure{"one_block_us", "arithmetic time of one block", "us", Kind::card, true, 5},
    Figure{"full_grid_us", "arithmetic time of a full grid", "us", Kind::card, true, 5},
};
/// No driver has a part in these two. Only the card's clock has, and whoever else uses it.
inline constexpr std::span<const Figure> arithmetic_controls = std::span{controls}.last(2);

inline constexpr std::array cold_start_figures{
    Figure{"driver_ms", "time to start the driver", "ms", Kind::start, true, 200},
    Figure{"context_ms", "time to create a context", "ms", Kind::start, true, 200},
    Figure{"first_job_ms", "time to the first job's end", "ms", Kind::start, true, 20},
};

/// See cuda/probes/calls/upkeep.cuh.
inline constexpr std::array upkeep_figures{
    Figure{"first_launch_beside_ms", "time of a first launch beside a running kernel", "ms", Kind::start, true, 5},
    Figure{"event_wait_cpu_pct", "CPU use in a wait for a blocking event", "%", Kind::waiting, true, 20},
    Figure{"stream_wait_cpu_pct", "CPU use in a blocking wait for a stream", "%", Kind::waiting, true, 20},
    Figure{"sleep_cpu_pct", "CPU use in a sleep before a callback", "%", Kind::waiting, true, 20},
    Figure{"host_growth_kib", "growth of the host's memory", "KiB a job", Kind::growth, true, 1},
    Figure{"device_growth_kib", "growth of the GPU's memory", "KiB a job", Kind::growth, true, 8},
};

// Of a watched program. See watch_log.cpp.
inline constexpr Figure start_delay{"start_delay_us", "delay from enqueue to start", "us", Kind::delay};
inline constexpr Figure program_overlap{"overlap", "overlap", "kernels at once", Kind::overlap, false, 0.25};
inline constexpr Figure program_time{"program_ms", "time of a run", "ms", Kind::program, true, 200};

// The tables, which have a row for each call or kernel. The probes fill only the first.
inline constexpr Figure call_time{"call_us", "time of a call", "us", Kind::call};
/// It shows the stalls of a few calls, which leave the typical one as it was.
inline constexpr Figure mean_call_time{"call_mean_us", "mean time of a call", "us", Kind::call};
inline constexpr Figure kernel_time{"kernel_us", "time of a kernel", "us", Kind::kernel, true, 2};
inline constexpr const char* call_count = "call_count";
inline constexpr const char* kernel_count = "kernel_count";
inline constexpr const char* kernel_threads = "kernel_threads";

// See host_controls.hpp.
inline constexpr Figure host_sorting{"sorting_us", "time to sort a list", "us", Kind::host};
inline constexpr Figure host_system_call{"system_call_ns", "time of a system call", "ns", Kind::host};
/// A recording that has the other three may lack this one.
inline constexpr Figure host_memory{"memory_ns", "time of a load from memory", "ns", Kind::host};
inline constexpr Figure host_stretch{"stretch", "elapsed time over CPU time", "", Kind::host};
inline constexpr std::array host_figures{&host_sorting, &host_system_call, &host_stretch};

}  // namespace ltemimo::driver_check

#pragma once

// When each job passed each of its stages, and the statistics of many jobs. Nothing here needs a GPU.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

enum class TimingLevel {
  off,
  basic,     ///< The host's clock alone.
  detailed,  ///< Also four CUDA events a job, which split its time on the device, and slow it.
};

using TimePoint = std::chrono::steady_clock::time_point;

/// The device's own times, put on the host's clock to within a few microseconds.
struct DeviceTimes {
  TimePoint started;
  TimePoint uploaded;
  TimePoint computed;
  TimePoint downloaded;
};

struct JobTimes {
  TimePoint launched{};                 ///< Before the first enqueue call.
  TimePoint enqueued{};                 ///< After the last. The job may have started by then, or even finished.
  TimePoint finished{};                 ///< In the callback, or when polling found the job done.
  std::chrono::nanoseconds waited{};    ///< How long the host stood still for it.
  std::optional<DeviceTimes> device{};  ///< At the detailed level.
};

/// The distribution of one duration. Percentiles are good to 2%. All zeros if it was not measured.
struct Latency {
  std::int64_t count = 0;
  double mean_us = 0;
  double p50_us = 0;
  double p90_us = 0;
  double p99_us = 0;
  double max_us = 0;
};

/// The jobs of one stream, or of all those of a pool.
struct StreamTiming {
  Latency total;     ///< From the first enqueue call to the callback.
  Latency enqueue;   ///< In the enqueue calls.
  Latency queue;     ///< From their end until the device starts. This and the next four need the detailed level.
  Latency upload;    ///< To the device.
  Latency kernels;   ///< With the gaps between them.
  Latency download;  ///< To the host.
  Latency callback;  ///< From the end of the download to the callback.
  Latency wait;      ///< `JobTimes::waited`
  double jobs_per_s = 0;
  /// The mean number of the log's jobs that are in flight while one of these is, itself included. 1 is no overlap.
  double overlap = 0;
  /// The same from the device's start to the end of the download, which leaves out queueing. Needs the detailed level.
  double device_overlap = 0;
};

struct PoolTiming {
  StreamTiming overall;
  std::vector<StreamTiming> streams;
};

struct PoolLayout {
  std::string name;
  int streams = 1;
};

struct LoggedJob {
  int pool = 0;
  int stream = 0;
  std::int64_t number = 0;  ///< A label for the timeline. A simulation's is the TTI.
  JobTimes times{};
};

struct Timeline {
  std::vector<PoolLayout> pools;
  std::vector<LoggedJob> jobs;  ///< In the order that they were recorded.
};

/// Statistics of any number of jobs, and the latest jobs themselves, in fixed memory. Use it from one thread at a time.
class JobLog {
 public:
  /// @throws InputError unless `timeline_jobs` is from 0 to 1,000,000 and each pool has 0 to 1,024 streams.
  explicit JobLog(std::vector<PoolLayout> pools, int timeline_jobs = 0);
  JobLog(JobLog&&) noexcept;
  JobLog& operator=(JobLog&&) noexcept;
  ~JobLog();

  /// In any order. Overlap is found with the latest 4,096 jobs, or `timeline_jobs` if that is more. Allocates nothing.
  /// @throws InputError if there is no such stream.
  void record(const LoggedJob& job);

  /// Adds a log of a later time with the same pools. The pause between the two does not lower the throughput.
  JobLog& operator+=(const JobLog& later);

  [[nodiscard]] const std::vector<PoolLayout>& pools() const;
  [[nodiscard]] PoolTiming timing(int pool) const;
  [[nodiscard]] Timeline timeline() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes a trace in Chrome's JSON format, which Perfetto opens. The file is replaced whole or not at all.
/// @throws Error if it cannot be written.
void write_timeline(const Timeline& timeline, const std::filesystem::path& path);

}  // namespace ltemimo
#pragma GCC visibility pop

#pragma once

// The detector of driver regressions behind `ltemimo streams`. docs/driver-regressions.md describes its method.

#include <chrono>
#include <filesystem>
#include <functional>
#include <ltemimo/errors.hpp>
#include <ltemimo/progress.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ltemimo::driver_check {
struct Recording;
}

#pragma GCC visibility push(default)
namespace ltemimo {

/// The figures of the probes or of a watched program, with their environment. Immutable, and cheap to copy.
class StreamRecording {
 public:
  explicit StreamRecording(std::shared_ptr<const driver_check::Recording> data) : data_{std::move(data)} {}

  /// @throws InputError if the file is damaged, is something else, or is of a newer format.
  [[nodiscard]] static StreamRecording load(const std::filesystem::path& path);

  /// Whole or not at all. @throws Error
  void save(const std::filesystem::path& path) const;

  /// How many ran to their end.
  [[nodiscard]] int processes() const;

  /// Whether a hang, a crash or a wrong result ended it.
  [[nodiscard]] bool failed() const;

  /// The file name of the program that it is of. Empty if it is of the probes.
  [[nodiscard]] std::string program() const;

  /// For the library's own use.
  [[nodiscard]] const driver_check::Recording& data() const { return *data_; }

 private:
  std::shared_ptr<const driver_check::Recording> data_;
};

struct StreamRecordOptions {
  int processes = 12;                   ///< 3 to 1,000. Each is one sample, and more find smaller slowdowns.
  std::chrono::seconds time_limit{55};  ///< Those that do not fit into it are left out.
  std::function<bool(const Progress&)> on_progress{};  ///< Before each process, which it counts.
};

/// `record_streams` starts the running program again for each sample, so call this first in `main`:
///
///     if (const auto status = ltemimo::serve_stream_probe()) return *status;
///
/// In such a process it takes the sample, and gives the exit status. Otherwise it returns at once.
[[nodiscard]] std::optional<int> serve_stream_probe();

/// Runs the matrix on the first GPU that CUDA sees. The calling process makes no CUDA call, and so cannot hang.
/// @throws NoGpuError, InputError; DeviceError if the GPU cannot be used or is full; Error without the call above.
[[nodiscard]] StreamRecording record_streams(const StreamRecordOptions& options = {});

struct ProgramWatchOptions {
  std::vector<std::string> command;      ///< The program, which is looked for in PATH, and its arguments.
  int runs = 5;                          ///< 3 to 1,000. Each is one sample, and one more comes first to warm up.
  std::chrono::seconds time_limit{600};  ///< A run that takes longer has hung.
  std::function<bool(const Progress&)> on_progress{};  ///< Before each run, which it counts.
};

/// Runs an unmodified program under CUPTI, with all the processes that it starts. It gets no input, and its output goes
/// to the standard error. The recording can be compared with another of a program.
/// @throws As `record_streams`; InputError if the program cannot be started, or makes no CUDA call.
[[nodiscard]] StreamRecording watch_program(const ProgramWatchOptions& options);

enum class StreamVerdict { pass, regression, inconclusive, not_comparable };

/// What a regression points to. `shared_card`, `slower_host` and `slower_card` can be why a verdict is inconclusive.
enum class StreamCause {
  none,
  hang,
  crash,
  wrong_callbacks,
  wrong_results,
  slower_card,
  blocking_launches,
  interleaving,
  lost_overlap,
  slow_callbacks,
  stalls,
  slow_launches,
  slow_copies,
  slow_kernels,
  other,
  shared_card,
  slower_host,
  slow_call,
  failed_call,
  slow_start,
  busy_waiting,
  memory_growth,
  program_changed,
};

/// A figure has regressed if its confidence interval lies beyond both thresholds, and beyond what healthy runs drift.
struct StreamThresholds {
  /// A 99th percentile's is five times this. Unless it is raised, that of a slowdown of all cases is a quarter of it.
  double relative_pct = 20;
  double absolute_us = 5;  ///< A 99th percentile's is ten times this.
  /// Added to the absolute threshold for each callback that a figure waits for. A healthy host can wake the driver's
  /// thread this much later for minutes on end, in one process after another. A case that slows alone gets none.
  double callback_us = 50;
};

struct StreamCheck {
  std::string name;
  StreamVerdict verdict = StreamVerdict::pass;
  std::string detail;
};

struct StreamReport {
  StreamVerdict verdict = StreamVerdict::pass;
  StreamCause cause = StreamCause::none;
  std::string summary;  ///< What moved, and what that points to.
  std::vector<StreamCheck> checks;
  std::vector<std::string> changes;  ///< The figures that regressed most.
  std::vector<std::string> notes;    ///< On the environment. They decide nothing.
  std::string reproducer;            ///< Of a regression in the probes: a stand-alone CUDA program that shows it.
  std::string vendor_report;         ///< Of any regression, in Markdown.
};

/// By what must hold on any healthy driver. Needs no GPU, like the next.
[[nodiscard]] StreamReport judge_streams(const StreamRecording& recording);

/// By that, and against a baseline. @throws InputError if a threshold is negative.
[[nodiscard]] StreamReport compare_streams(const StreamRecording& baseline, const StreamRecording& recording,
                                           const StreamThresholds& thresholds = {});

/// One baseline from several healthy recordings. A figure that is as good as in any of them has not regressed.
/// @throws InputError if there is none, or they are of different GPUs or matrices, or one failed or is too short.
[[nodiscard]] StreamRecording pool_streams(std::span<const StreamRecording> recordings);

/// One recording of a series, against those before it since the last step.
struct StreamSeriesEntry {
  std::string name;
  StreamRecording recording;
  StreamReport report{};               ///< The first is judged alone.
  std::string step{};                  ///< What became better or worse here. Empty if nothing did.
  std::vector<std::string> figures{};  ///< Those that stepped, the largest step first, each as "CASE KEY".
};

/// Puts them in the order of their drivers' versions, and finds where the figures stepped.
/// @throws InputError if there are under 2 or over 200, or as `compare_streams` does.
[[nodiscard]] std::vector<StreamSeriesEntry> compare_stream_series(std::vector<StreamSeriesEntry> series,
                                                                   const StreamThresholds& thresholds = {});

/// Writes series.html, which shows each figure over the drivers. @throws InputError, Error as `write_results` does.
void write_stream_series(std::span<const StreamSeriesEntry> series, const std::filesystem::path& directory);

[[nodiscard]] std::string to_text(const StreamReport& report);

/// One test case for each check. One that is inconclusive or not comparable is skipped. @throws Error
void write_junit(const StreamReport& report, const std::filesystem::path& path);

/// Writes a regression's vendor-report.md, and its reproducer.cu if it has one. @throws Error
void write_vendor_case(const StreamReport& report, const std::filesystem::path& directory);

}  // namespace ltemimo
#pragma GCC visibility pop

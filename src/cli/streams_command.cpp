#include "cli/streams_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/files.hpp>

#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

namespace fs = std::filesystem;

/// Before a minute is spent on recording.
void check_outputs(const StreamsArguments& arguments) {
  for (const auto& [flag, path, kind] : {std::tuple{"--out", arguments.out, SingleFile::stream_recording},
                                         {"--junit", arguments.junit, SingleFile::junit}}) {
    if (path.empty()) continue;
    refuse_to_replace(flag, path, arguments.baselines);
    refuse_to_replace(flag, path, arguments.recordings);
    check_output_file(path, kind);
  }
  if (same_place(arguments.out, arguments.junit))
    throw InputError{"--out and --junit name the same file. Choose another for one."};
}

StreamRecording record_probes(const StreamsArguments& arguments) {
  StreamRecordOptions options;
  options.processes = arguments.processes.value_or(options.processes);
  if (arguments.time_limit_s) options.time_limit = std::chrono::seconds{*arguments.time_limit_s};
  options.on_progress = [](const Progress& progress) {
    say(stderr, "Process {} of {}\n", progress.done + 1, progress.total);
    return true;
  };
  StreamRecording recording = record_streams(options);
  if (!recording.failed() && recording.processes() < options.processes) {
    say(stderr, "warning: only {} of {} processes fitted into --time-limit-s {}.\n", recording.processes(),
        options.processes, options.time_limit.count());
  }
  return recording;
}

StreamRecording record_program(const StreamsArguments& arguments) {
  ProgramWatchOptions options{arguments.program};
  options.runs = arguments.processes.value_or(options.runs);
  if (arguments.time_limit_s) options.time_limit = std::chrono::seconds{*arguments.time_limit_s};
  options.on_progress = [](const Progress& progress) {
    progress.done == 0 ? say(stderr, "A run to warm up\n")
                       : say(stderr, "Run {} of {}\n", progress.done, progress.total - 1);
    return true;
  };
  return watch_program(options);
}

StreamRecording record(const StreamsArguments& arguments) {
  StreamRecording recording = arguments.program.empty() ? record_probes(arguments) : record_program(arguments);
  if (fs::path out = arguments.out; !out.empty()) {
    // The file that is there may be the only record of a healthy driver.
    if (recording.failed() && fs::is_regular_file(out)) out.replace_extension(".failed.json");
    recording.save(out);
    say(stderr, "The recording is in {}\n", out.string());
  }
  return recording;
}

int conclude(const StreamReport& report, const StreamsArguments& arguments) {
  say("{}", to_text(report));
  if (!arguments.junit.empty()) write_junit(report, arguments.junit);
  if (report.verdict == StreamVerdict::pass) return exit_status::success;
  if (report.verdict != StreamVerdict::regression) return exit_status::undecided;
  try {
    write_vendor_case(report, arguments.case_directory);
    say("\nThe case for the vendor is {}{}.\n", (arguments.case_directory / "vendor-report.md").string(),
        report.reproducer.empty() ? "" : " and reproducer.cu beside it");
  } catch (const std::exception& error) {
    say(stderr, "warning: the case for the vendor was not written. {}\n", error.what());  // The verdict stands.
  }
  return exit_status::regression;
}

/// Nothing if there is no path.
std::optional<StreamRecording> load_baseline(const std::vector<fs::path>& paths) {
  if (paths.empty()) return std::nullopt;
  std::vector<StreamRecording> recordings;
  std::ranges::transform(paths, std::back_inserter(recordings), StreamRecording::load);
  return pool_streams(recordings);
}

/// Writes the page, and gives the verdict on the last against the first.
StreamReport show_series(const StreamsArguments& arguments) {
  std::vector<StreamSeriesEntry> series;
  series.reserve(arguments.recordings.size());
  for (const fs::path& path : arguments.recordings) series.push_back({path.string(), StreamRecording::load(path)});
  // Of two, the first is the baseline, whatever its driver.
  const std::array given{series.front(), series.back()};
  series = compare_stream_series(std::move(series), arguments.thresholds);
  const fs::path directory = arguments.series_directory.empty() ? "results/stream-series" : arguments.series_directory;
  write_stream_series(series, directory);
  for (const StreamSeriesEntry& entry : series) {
    if (!entry.step.empty()) say("{}: {}\n", entry.name, entry.step);
  }
  const auto [first, last] = series.size() == 2 ? given : std::array{series.front(), series.back()};
  say("The series is in {}\n\n{} against {}\n", (directory / "series.html").string(), last.name, first.name);
  return compare_streams(first.recording, last.recording, arguments.thresholds);
}

}  // namespace

int record_streams_command(const StreamsArguments& arguments) {
  check_outputs(arguments);
  const StreamRecording recording = record(arguments);
  const StreamReport report = judge_streams(recording);
  if (recording.failed()) return conclude(report, arguments);
  if (report.verdict != StreamVerdict::pass)
    say(stderr, "warning: this would make a poor baseline. {}\n", report.summary);
  return exit_status::success;
}

int compare_streams_command(const StreamsArguments& arguments) {
  const std::vector<fs::path>& files = arguments.recordings;
  const bool pools = !arguments.baselines.empty();
  if (pools ? files.size() > 1 || !arguments.series_directory.empty() : files.size() < 2)
    throw InputError{
        "Give a baseline and a recording, or a series of recordings. With --baseline, give one recording and no "
        "--out."};
  check_outputs(arguments);
  if (files.size() > 2 || !arguments.series_directory.empty()) return conclude(show_series(arguments), arguments);
  const StreamRecording baseline = *load_baseline(pools ? arguments.baselines : std::vector{files.front()});
  return conclude(compare_streams(baseline, StreamRecording::load(files.back()), arguments.thresholds), arguments);
}

int check_streams_command(const StreamsArguments& arguments) {
  const std::optional<StreamRecording> baseline = load_baseline(arguments.baselines);
  check_outputs(arguments);
  if (baseline && baseline->program().empty() != arguments.program.empty()) {
    throw InputError{
        arguments.program.empty()
            ? "The baseline is of a watched program. Give its command after --."
            : "The baseline is of ltemimo's own probes. Record one of the program, with its command after --."};
  }
  try {
    const StreamRecording recording = record(arguments);
    return conclude(baseline ? compare_streams(*baseline, recording, arguments.thresholds) : judge_streams(recording),
                    arguments);
  } catch (const DeviceError& error) {
    const bool absent = dynamic_cast<const NoGpuError*>(&error) != nullptr;
    StreamReport report;
    report.verdict = absent ? StreamVerdict::inconclusive : StreamVerdict::regression;
    report.summary = error.what();
    report.checks = {{absent ? "There is a GPU" : "The GPU can be used", report.verdict, error.what()}};
    if (!arguments.junit.empty()) write_junit(report, arguments.junit);
    throw;
  }
}

}  // namespace ltemimo::cli

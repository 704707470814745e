// Where the figures of a series of recordings stepped, and its page.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "core/require_range.hpp"
#include "driver_check/comparison.hpp"
#include "driver_check/report_files.hpp"
#include "output/output_directory.hpp"
#include "output/page.hpp"

namespace ltemimo {
namespace driver_check {
namespace {

constexpr std::string_view series_script =
#include "series_script.inc"
    ;

/// Of a driver that NVML did not name, the CUDA version is known.
std::string driver_of(const StreamSeriesEntry& entry) {
  const Recording& recording = entry.recording.data();
  return recording.setting(recording.environment.contains("driver") ? "driver" : "driver_cuda");
}

std::string name_of(const Change& change) { return change.group() + " " + change.figure->key; }

bool can_be_drawn(const Recording& recording) {
  return recording.matrix == matrix_number && lack_of_samples(recording, "recording").empty();
}

/// Fills in the entry's step, from the recordings of the level before it.
void find_step(StreamSeriesEntry& entry, const StreamRecording& level, const StreamThresholds& thresholds) {
  const auto list = [&](const Recording& better, const Recording& worse) {
    if (!can_be_drawn(better) || !can_be_drawn(worse) || !mismatch(better, worse).empty()) return;
    for (const Change& change : Comparison{better, worse, thresholds}.regressions())
      entry.figures.push_back(name_of(change));
  };
  if (entry.report.verdict == StreamVerdict::regression) {
    entry.step = "Worse. " + entry.report.summary;
    list(level.data(), entry.recording.data());
  } else if (const StreamReport back = compare_streams(entry.recording, level, thresholds);
             entry.report.verdict == StreamVerdict::pass && back.verdict == StreamVerdict::regression) {
    entry.step = "Better. Before it: " + back.summary;
    list(entry.recording.data(), level.data());
  }
}

/// Those that any of them has.
std::vector<Change> figures_of(std::span<const StreamSeriesEntry> series) {
  std::vector<Change> all;
  std::set<std::string> names;
  for (const StreamSeriesEntry& entry : series) {
    if (!can_be_drawn(entry.recording.data())) continue;
    for (const Change& figure : judged_figures(entry.recording.data())) {
      if (names.insert(name_of(figure)).second) all.push_back(figure);
    }
  }
  return all;
}

/// The geometric mean and its 95% interval in each recording, or null.
PageData points_of(const Change& figure, std::span<const StreamSeriesEntry> series) {
  PageData points = PageData::array();
  for (const StreamSeriesEntry& entry : series) {
    const std::vector<double>* samples = find_samples(entry.recording.data(), figure);
    if (samples == nullptr || !can_be_drawn(entry.recording.data()) ||
        entry.report.verdict == StreamVerdict::not_comparable) {
      points.push_back(nullptr);
      continue;
    }
    const Estimate mean = mean_logarithm(*samples);
    const double low = mean.lower_bound(0.025);
    points.push_back({shortened(std::exp(mean.value), 2), shortened(std::exp(low), 2),
                      shortened(std::exp(2 * mean.value - low), 2)});
  }
  return points;
}

}  // namespace
}  // namespace driver_check

std::vector<StreamSeriesEntry> compare_stream_series(std::vector<StreamSeriesEntry> series,
                                                     const StreamThresholds& thresholds) {
  using driver_check::driver_of;
  require_range("The number of recordings in a series", std::ssize(series), 2, 200);
  std::ranges::stable_sort(
      series, [](const auto& a, const auto& b) { return strverscmp(driver_of(a).c_str(), driver_of(b).c_str()) < 0; });
  std::vector<StreamRecording> level;  // Those since the last step.
  int processes = 0;
  for (StreamSeriesEntry& entry : series) {
    if (level.empty()) {
      entry.report = judge_streams(entry.recording);
      if (entry.report.verdict == StreamVerdict::regression) entry.step = "Faulty. " + entry.report.summary;
    } else {
      const StreamRecording before = pool_streams(level);
      entry.report = compare_streams(before, entry.recording, thresholds);
      driver_check::find_step(entry, before, thresholds);
    }
    const StreamVerdict verdict = entry.report.verdict;
    if (!driver_check::can_be_drawn(entry.recording.data()) || verdict == StreamVerdict::inconclusive ||
        verdict == StreamVerdict::not_comparable)
      continue;
    if (!entry.step.empty()) level.clear();
    processes = (level.empty() ? 0 : processes) + entry.recording.processes();
    if (processes <= driver_check::max_processes) level.push_back(entry.recording);
  }
  return series;
}

void write_stream_series(std::span<const StreamSeriesEntry> series, const std::filesystem::path& directory) {
  PageData data{{"about", fmt::format("{} recordings, in the order of their drivers. Each is judged against those "
                                      "before it, back to the last step.",
                                      series.size())},
                {"recordings", PageData::array()},
                {"figures", PageData::array()}};
  for (const StreamSeriesEntry& entry : series) {
    data["recordings"].push_back(
        {{"name", entry.name},
         {"driver", driver_check::driver_of(entry)},
         {"recorded_at", entry.recording.data().recorded_at},
         {"verdict", driver_check::word_for(entry.report.verdict)},
         {"remark",
          entry.step.empty() && entry.report.verdict != StreamVerdict::pass ? entry.report.summary : entry.step},
         {"stepped", entry.figures}});
  }
  for (const driver_check::Change& figure : driver_check::figures_of(series)) {
    data["figures"].push_back({{"name", driver_check::name_of(figure)},
                               {"group", figure.group()},
                               {"words", figure.figure->words},
                               {"unit", figure.figure->unit},
                               {"points", driver_check::points_of(figure, series)}});
  }
  write_outputs(
      directory,
      std::array{NamedText{"series.html", make_page("CUDA streams over drivers", data, driver_check::series_script)}});
}

}  // namespace ltemimo

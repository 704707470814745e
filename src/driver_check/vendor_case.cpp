#include "driver_check/vendor_case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ltemimo::driver_check {
namespace {

constexpr const char* build_line = "nvcc -O2 -std=c++17 -arch=native reproducer.cu -o reproducer";

constexpr const char* streams_program =
#include "streams_reproducer.inc"
    ;
constexpr const char* controls_program =
#include "controls_reproducer.inc"
    ;
constexpr const char* calls_program =
#include "calls_reproducer.inc"
    ;

Case stand_in(const Case& where) { return where.work == Work::real ? where.with(Work::fixed) : where; }

/// A line of a code block, in which nothing from a recording can act as markup.
std::string verbatim(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return "    " + text + "\n";
}

std::string environment_of(const Recording& recording) {
  std::string text = verbatim("recorded_at = " + recording.recorded_at);
  if (!recording.program.empty()) text += verbatim("program = " + recording.program);
  for (const auto& [key, value] : recording.environment) text += verbatim(fmt::format("{} = {}", key, value));
  for (const auto& [key, values] : recording.card)
    text += verbatim(fmt::format("{} = {}", key, fmt::join(values, " ")));
  return text;
}

}  // namespace

std::string reproducer_source(const Symptom& symptom) {
  if (symptom.reproducer == Reproducer::none) return {};
  std::string text = fmt::format(
      "// Build: {}\n"
      "// Run:   ./reproducer\n"
      "// It prints REPRODUCED and exits with 1 if the symptom shows, and with 0 if it does not. See "
      "vendor-report.md.\n\n"
      "// The symptom: this figure is beyond this limit. With no figure: a hang, an error or a wrong result.\n"
      "constexpr const char* figure = {:?};\nconstexpr double limit = {:.4g};\nconstexpr bool more_is_worse = "
      "{};\n\n",
      build_line, symptom.figure, symptom.limit, symptom.more_is_worse);
  if (symptom.reproducer != Reproducer::streams)
    return text + (symptom.reproducer == Reproducer::calls ? calls_program : controls_program);
  const Case where = stand_in(*symptom.where);
  text += fmt::format(
      "// The case: {}\n"
      "constexpr int traffic = {};  // 0 is downlink, 1 uplink, 2 interleaved.\n"
      "constexpr int streams = {};  // In each direction.\n"
      "constexpr int kernel_us = {};  // 0 is empty kernels, and -1 none.\n"
      "constexpr bool graphs = {};\nconstexpr bool polling = {};\n"
      "constexpr int upload_bytes[] = {{{}, {}}};\nconstexpr int download_bytes[] = {{{}, {}}};\n\n",
      where.id(), static_cast<int>(where.traffic), where.streams, kernel_us(where.work),
      where.launch == LaunchMode::graph, where.completion == Completion::polling, upload_bytes.downlink,
      upload_bytes.uplink, download_bytes.downlink, download_bytes.uplink);
  return text + streams_program;
}

std::string vendor_report(const StreamReport& report, const Symptom& symptom, const Recording& recording,
                          const Recording* baseline) {
  std::string text = "# A regression in CUDA streams\n\n" + verbatim(report.summary);
  if (symptom.reproducer != Reproducer::none)
    text += fmt::format(
        "\n## To reproduce\n\n    {}\n    ./reproducer\n\nIt needs only the CUDA toolkit, and exits with 1 if the "
        "symptom shows.\n",
        build_line);
  if (symptom.reproducer == Reproducer::streams) {
    text +=
        "\nA job is an upload from pinned memory, four one-thread kernels (or none), a download and a host function "
        "(or polling).\n"
        "A TTI is one job in each direction that runs, and each direction has its own streams. The program times\n"
        "each direction alone and the two interleaved.\n";
    if (symptom.where->work == Work::real)
      text +=
          "\nThe symptom was found only with the simulator's own kernels. Fixed-length ones stand in for them here, so "
          "it\n"
          "may not show. `ltemimo streams check` runs the real ones.\n";
  }
  if (!report.changes.empty()) {
    text +=
        "\n## Measurements\n\nEach is the geometric mean of fresh processes. A case is "
        "traffic/work/streams/launch/completion.\n\n";
    for (const std::string& change : report.changes) text += verbatim(change);
  }
  text += "\n## Environment\n\n" + environment_of(recording);
  if (baseline != nullptr) text += "\n## Environment of the baseline\n\n" + environment_of(*baseline);
  return text;
}

}  // namespace ltemimo::driver_check

// A recording as JSON. docs/driver-regressions.md describes the format.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/format_versions.hpp"
#include "core/host/text.hpp"
#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {
namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "ltemimo-streams";

const std::map<StreamCause, std::string> fault_kinds{{StreamCause::hang, "hang"},
                                                     {StreamCause::crash, "crash"},
                                                     {StreamCause::wrong_callbacks, "wrong_callbacks"},
                                                     {StreamCause::wrong_results, "wrong_results"}};

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// An object with a line for each member, so that two recordings can be read side by side.
template <class Map, class Write>
std::string lines_of(const Map& members, const Write& write) {
  std::vector<std::string> lines;
  lines.reserve(members.size());
  for (const auto& [key, value] : members) lines.push_back(fmt::format("\n    {}: {}", dump(key), write(value)));
  return fmt::format("{{{}\n  }}", fmt::join(lines, ","));
}

std::string list_of(const std::vector<double>& values) { return fmt::format("[{:.4g}]", fmt::join(values, ",")); }

std::string line_of(const Series& series) {
  std::vector<std::string> members;
  for (const auto& [key, values] : series) members.push_back(fmt::format("{}:{}", dump(key), list_of(values)));
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

class Reader {
 public:
  explicit Reader(std::string source) : source_{std::move(source)} {}

  Recording read(const std::string& text) {
    const Json json = parse(text);
    if (!json.is_object() || !json.contains("format") || json["format"] != format_name)
      throw InputError{source_ + " is not a stream recording. Make one with: ltemimo streams record --out FILE.json"};
    if (const int version = whole(json, "format_version", 1, 1'000'000); version > format_versions::stream_recording) {
      throw InputError{fmt::format("{} has format version {}, and this ltemimo reads up to {}. Use a newer ltemimo.",
                                   source_, version, format_versions::stream_recording)};
    }
    Recording recording;
    recording.matrix = whole(json, "matrix", 1, 1'000'000);
    recording.processes = whole(json, "processes", 0, max_processes);
    take(json, "recorded_at", recording.recorded_at);
    take(json, "environment", recording.environment);
    take(json, "cases", recording.cases);
    take(json, "controls", recording.controls);
    take(json, "cold_start", recording.cold_start);
    take(json, "card", recording.card);
    const auto take_if_there = [&](const char* key, auto& value) {
      if (json.contains(key)) take(json, key, value);
    };
    take_if_there("host", recording.host);
    take_if_there("pooled", recording.pooled);
    take_if_there("program", recording.program);
    take_if_there("upkeep", recording.upkeep);
    take_if_there("tables", recording.tables);
    take_if_there("failed_calls", recording.failed_calls);
    if (json.contains("fault")) recording.fault = fault_of(json["fault"]);
    if (recording.matrix == matrix_number && recording.processes > 0) require_figures(recording);
    return recording;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError{fmt::format("{} is damaged: {}. Restore it, or record it again.", source_, problem)};
  }

  [[nodiscard]] Json parse(const std::string& text) const {
    try {
      // The library copies and compares nested values by recursion.
      return Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > 16) refuse("it is nested too deeply");
        return true;
      });
    } catch (const Json::exception& error) {
      throw InputError{fmt::format("{} is not a stream recording, or is damaged or cut short: {}", source_,
                                   to_valid_utf8(std::string{error.what()}.substr(0, 200)))};
    }
  }

  template <class T>
  void take(const Json& json, const char* key, T& value) const {
    if (!json.contains(key)) refuse(fmt::format("\"{}\" is missing", key));
    try {
      json[key].get_to(value);
    } catch (const Json::exception& error) {
      refuse(fmt::format("\"{}\" holds a value of the wrong type ({})", key, error.what()));
    }
  }

  [[nodiscard]] int whole(const Json& json, const char* key, int low, int high) const {
    double value = 0;
    take(json, key, value);
    if (value < low || value > high || value != std::floor(value)) refuse(fmt::format("\"{}\" is {}", key, value));
    return static_cast<int>(value);
  }

  [[nodiscard]] Fault fault_of(const Json& json) const {
    Fault fault;
    std::string kind;
    take(json, "kind", kind);
    take(json, "where", fault.where);
    take(json, "what", fault.what);
    const auto found = std::ranges::find_if(fault_kinds, [&](const auto& entry) { return entry.second == kind; });
    if (found == fault_kinds.end()) refuse("the fault's kind is " + in_quotes(kind));
    fault.cause = found->first;
    return fault;
  }

  void require_figures(const Recording& recording) const {
    const auto plausible = [](double value) { return value > 1e-9 && value < 1e15; };
    const auto require_rows = [&](const Series& series) {
      for (const auto& [name, values] : series) {
        if (values.empty() || std::ssize(values) > recording.processes || !std::ranges::all_of(values, plausible))
          refuse(fmt::format("{} should have 1 to {} positive numbers", in_quotes(name), recording.processes));
      }
    };
    require_rows(recording.cold_start);
    require_rows(recording.upkeep);
    for (const auto& entry : recording.tables) require_rows(entry.second);
    if (!recording.program.empty() && !recording.cases.empty()) refuse("it has both a program and cases");
    const auto require = [&](const Series& series, const Figure& figure, const std::string& owner) {
      const auto found = series.find(figure.key);
      if (found == series.end() || std::ssize(found->second) != recording.processes ||
          !std::ranges::all_of(found->second, plausible)) {
        refuse(fmt::format("{} of {} should be {} positive numbers", figure.key, owner, recording.processes));
      }
    };
    if (recording.setting("gpu").empty()) refuse("it names no GPU");
    for (const Figure& control : controls) require(recording.controls, control, "the controls");
    for (const Figure* figure : host_figures) {
      if (!recording.host.empty()) require(recording.host, *figure, "the host");
    }
    if (recording.host.contains(host_memory.key)) require(recording.host, host_memory, "the host");
    const std::vector<int>& counts = recording.pooled;
    if (!counts.empty() &&
        (std::ranges::min(counts) < 1 || std::reduce(counts.begin(), counts.end(), 0LL) != recording.processes))
      refuse("the pooled recordings do not add up to its processes");
    for (const Case& each : matrix()) {
      const auto found = recording.cases.find(each.id());
      if (found == recording.cases.end()) continue;
      for (const Figure* figure : time_figures) require(found->second, *figure, each.id());
      if (each.work == Work::long_fixed) require(found->second, overlap, each.id());
    }
  }

  std::string source_;
};

}  // namespace

std::string to_json(const Recording& recording) {
  std::string text = "{";
  const auto add = [&](const char* key, const auto& value) { text += fmt::format("\n  \"{}\": {},", key, value); };
  add("format", dump(format_name));
  add("format_version", format_versions::stream_recording);
  add("matrix", recording.matrix);
  add("recorded_at", dump(recording.recorded_at));
  add("processes", recording.processes);
  if (!recording.program.empty()) add("program", dump(recording.program));
  if (!recording.pooled.empty()) add("pooled", dump(recording.pooled));
  if (const std::optional<Fault>& fault = recording.fault)
    add("fault", dump({{"kind", fault_kinds.at(fault->cause)}, {"where", fault->where}, {"what", fault->what}}));
  add("environment", lines_of(recording.environment, dump));
  add("card", lines_of(recording.card, list_of));
  if (!recording.host.empty()) add("host", lines_of(recording.host, list_of));
  add("cold_start", lines_of(recording.cold_start, list_of));
  add("controls", lines_of(recording.controls, list_of));
  add("upkeep", lines_of(recording.upkeep, list_of));
  add("failed_calls", lines_of(recording.failed_calls, dump));
  add("tables", lines_of(recording.tables, [](const Series& table) { return lines_of(table, list_of); }));
  add("cases", lines_of(recording.cases, line_of));
  text.pop_back();
  return text + "\n}\n";
}

Recording parse_recording(const std::string& json, const std::string& source) { return Reader{source}.read(json); }

}  // namespace ltemimo::driver_check

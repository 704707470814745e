#include "driver_check/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/host/text.hpp"

namespace ltemimo::driver_check {
namespace {

void append(Series& series, const Series& more) {
  for (const auto& [key, values] : more) series[key].insert(series[key].end(), values.begin(), values.end());
}

}  // namespace

std::string Recording::setting(const std::string& key) const {
  const auto found = environment.find(key);
  return found == environment.end() ? "" : found->second;
}

const Series& Recording::table(const char* key) const {
  static const Series none;
  const auto found = tables.find(key);
  return found == tables.end() ? none : found->second;
}

const std::vector<double>* Recording::samples(const Case& where, const Figure& figure) const {
  const auto found = cases.find(where.id());
  return found == cases.end() ? nullptr : &found->second.at(figure.key);
}

void Recording::add(const Recording& other) {
  environment.insert(other.environment.begin(), other.environment.end());
  if (!fault) fault = other.fault;
  processes += other.processes;
  for (const auto& [id, series] : other.cases) append(cases[id], series);
  append(controls, other.controls);
  append(host, other.host);
  append(cold_start, other.cold_start);
  append(upkeep, other.upkeep);
  for (const auto& [key, table] : other.tables) append(tables[key], table);
  failed_calls.insert(other.failed_calls.begin(), other.failed_calls.end());
  append(card, other.card);
}

std::string lack_of_samples(const Recording& recording, const char* name) {
  if (recording.fault)
    return fmt::format("The {} is of a run that failed, at {}. {}", name, in_quotes(recording.fault->where),
                       recording.fault->what);
  const auto missing = [&](const Case& each) { return !recording.cases.contains(each.id()); };
  if (const auto count = std::ranges::count_if(matrix(), missing);
      count > 0 && recording.processes > 0 && recording.program.empty())
    return fmt::format("The {} lacks {} of the {} cases. Record it again.", name, count, matrix().size());
  if (recording.processes >= least_processes) return {};
  return fmt::format("The {} has {} processes, and a verdict needs {}. Record it with a longer time limit.", name,
                     recording.processes, least_processes);
}

bool is_of_same_card(const Recording& baseline, const Recording& recording) {
  return baseline.setting("card").find(recording.setting("card")) != std::string::npos;
}

bool is_of_another_card(const Recording& baseline, const Recording& recording) {
  return !baseline.setting("card").empty() && !is_of_same_card(baseline, recording);
}

std::string mismatch(const Recording& baseline, const Recording& recording) {
  const auto same_id = [](const auto& a, const auto& b) { return a.first == b.first; };
  const std::string gpu = baseline.setting("gpu");
  if (gpu != recording.setting("gpu") && !gpu.empty())
    return fmt::format("The baseline is of {}, and the recording of {}.", in_quotes(gpu),
                       in_quotes(recording.setting("gpu")));
  if (baseline.program.empty() != recording.program.empty()) {
    const auto subject = [](const Recording& each) {
      return each.program.empty() ? "ltemimo's own probes" : "the program " + in_quotes(each.program);
    };
    return fmt::format("The baseline is of {}, and the recording of {}.", subject(baseline), subject(recording));
  }
  if (baseline.matrix != recording.matrix || (baseline.processes > 0 && recording.processes > 0 &&
                                              !std::ranges::equal(baseline.cases, recording.cases, same_id)))
    return "The baseline ran another matrix of cases than the recording. Record it again.";
  return {};
}

}  // namespace ltemimo::driver_check

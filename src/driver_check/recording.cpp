#include "driver_check/recording.hpp"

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
  append(cold_start, other.cold_start);
  append(card, other.card);
}

}  // namespace ltemimo::driver_check

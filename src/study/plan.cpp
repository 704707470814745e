#include "study/plan.hpp"

#include <fmt/format.h>

#include <set>

#include "core/backend_name.hpp"
#include "io/text.hpp"

namespace ltemimo::study {

void check_study(const Study& study) {
  if (study.variants.empty() || study.variants.size() > max_variants)
    throw InputError{fmt::format("The study has {} variants. Give it 1 to {}.", study.variants.size(), max_variants),
                     "variant"};
  if (study.baseline < 0 || study.baseline >= std::ssize(study.variants))
    throw InputError{fmt::format("baseline is {}, which is no variant's number.", study.baseline), "baseline"};
  const int drops = study.variants.front().scenario.run.drops;
  std::set<std::string> names;
  for (const StudyVariant& variant : study.variants) {
    if (variant.name.empty() || !names.insert(variant.name).second)
      throw InputError{
          fmt::format("the variant {} has no name, or comes twice. Give each its own.", in_quotes(variant.name)),
          "variant"};
    if (variant.scenario.run.drops != drops)
      throw InputError{"run.drops differs between variants, which must share their drops. Give it once.", "drops"};
  }
  if (drops * std::ssize(study.variants) > max_runs)
    throw InputError{
        fmt::format("{} drops of {} variants are over {} runs. Use fewer.", drops, study.variants.size(), max_runs),
        "drops"};
  for (const std::string& metric : study.metrics) {
    if (find_metric(metric) != nullptr) continue;
    std::vector<std::string> known;
    for (const MetricKind& kind : metric_kinds()) known.push_back(kind.name);
    throw InputError{fmt::format("metrics has {}, which is not known. The nearest is {}.", in_quotes(metric),
                                 nearest(metric, known)),
                     "metrics"};
  }
}

Scenario one_drop_of(const Scenario& scenario) {
  Scenario resolved = resolve(scenario);
  resolved.name.clear();
  resolved.run.drops = 1;
  return resolved;
}

Plan::Plan(const Study& planned, Backend chosen) : study{planned}, backend{chosen} {
  check_study(study);
  drops = study.variants.front().scenario.run.drops;
  for (const StudyVariant& variant : study.variants) scenarios.push_back(one_drop_of(variant.scenario));
}

/// Kept runs store this text and are found by it, so other words need another version and a migration.
std::string Plan::means_of(int variant) const {
  const StudyVariant& own = study.variants[variant];
  std::string means = std::string{"format_version 1: "} + name_of(backend);
  if (own.downlink_scheduler) means += ", the downlink scheduler of " + to_valid_utf8(own.name);
  if (own.uplink_scheduler) means += ", the uplink scheduler of " + to_valid_utf8(own.name);
  if (own.downlink_scheduler || own.uplink_scheduler) means += ", version " + own.scheduler_version;
  return means;
}

bool Plan::may_reuse(int variant) const {
  const StudyVariant& own = study.variants[variant];
  return !own.scheduler_version.empty() || !(own.downlink_scheduler || own.uplink_scheduler);
}

std::string Plan::fingerprint() const {
  std::size_t hash = drops;
  for (int variant = 0; variant < variants(); ++variant)
    hash = std::hash<std::string>{}(fmt::format("{} {} {}", hash, means_of(variant), to_toml(scenarios[variant])));
  return fmt::format("{} {:x}", version(), hash);
}

}  // namespace ltemimo::study

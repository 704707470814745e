#include "study/plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/backend_name.hpp"
#include "core/host/text.hpp"
#include "output/output_directory.hpp"
#include "study/common_ground.hpp"
#include "study/model_id.hpp"

namespace ltemimo::study {
namespace {

void check_own_metrics(const StudyVariant& variant) {
  if (variant.metrics.size() > max_own_metrics)
    throw InputError{fmt::format("{} has over {} metrics of its own.", in_quotes(variant.name), max_own_metrics),
                     "metrics"};
  for (const OwnMetric& own : variant.metrics) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (own.of && !own.name.empty() && own.name.size() <= 64 && std::ranges::all_of(own.name, is_plain) &&
        !find_metric({}, own.name) && std::ranges::count(variant.metrics, own.name, &OwnMetric::name) == 1)
      continue;
    throw InputError{
        fmt::format(
            "The metric {} needs a function, and a name of its own with up to 64 letters, digits and underscores.",
            in_quotes(own.name)),
        "metrics"};
  }
}

bool has_scheduler(const StudyVariant& variant, Direction direction) {
  return direction == Direction::downlink ? variant.downlink_scheduler || variant.downlink_network_scheduler
                                          : variant.uplink_scheduler || variant.uplink_network_scheduler;
}

bool has_own_code(const StudyVariant& variant) {
  return has_scheduler(variant, Direction::downlink) || has_scheduler(variant, Direction::uplink) || variant.steer ||
         variant.channel || !variant.metrics.empty();
}

}  // namespace

void check_study(const Study& study) {
  if (study.variants.empty() || study.variants.size() > max_variants)
    throw InputError{fmt::format("The study has {} variants. Give it 1 to {}.", study.variants.size(), max_variants),
                     "variant"};
  if (study.baseline < 0 || study.baseline >= std::ssize(study.variants))
    throw InputError{fmt::format("baseline is {}, which is no variant's number.", study.baseline), "baseline"};
  const auto is_no_place = [](const std::array<double, 2>& corner) { return !std::isfinite(corner[0] + corner[1]); };
  if ((!study.focus_m.empty() && study.focus_m.size() < 3) || std::ranges::any_of(study.focus_m, is_no_place))
    throw InputError{"the focus is no polygon. Give at least 3 corners.", "focus_m"};
  const int drops = study.variants.front().scenario.run.drops;
  std::set<std::string> names;
  std::map<std::string, Better> better;
  for (const StudyVariant& variant : study.variants) {
    if (variant.name.empty() || !names.insert(variant.name).second)
      throw InputError{
          fmt::format("the variant {} has no name, or comes twice. Give each its own.", in_quotes(variant.name)),
          "variant"};
    check_own_metrics(variant);
    for (const OwnMetric& own : variant.metrics) {
      if (better.try_emplace(own.name, own.better).first->second != own.better)
        throw InputError{
            fmt::format("The variants disagree on whether more of the metric {} is better. Give it one way.",
                        in_quotes(own.name)),
            "metrics"};
    }
    if (variant.scenario.run.drops != drops)
      throw InputError{"run.drops differs between variants, which must share their drops. Give it once.", "drops"};
  }
  if (drops * std::ssize(study.variants) > max_runs)
    throw InputError{
        fmt::format("{} drops of {} variants are over {} runs. Use fewer.", drops, study.variants.size(), max_runs),
        "drops"};
  for (const std::string& metric : study.metrics) {
    if (find_metric(study, metric)) continue;
    std::vector<std::string> known;
    for (const MetricKind& kind : metric_kinds(study)) known.push_back(kind.name);
    throw InputError{fmt::format("metrics has {}, which is not known. The nearest is {}.", in_quotes(metric),
                                 nearest(metric, known)),
                     "metrics"};
  }
}

std::string density_csv(const UserSettings& users) {
  std::string text = "x_m,y_m,weight\n";
  for (const auto& [x_m, y_m, weight] : users.density) text += fmt::format("{},{},{}\n", x_m, y_m, weight);
  return text;
}

Plan::Plan(const Study& planned, Backend chosen) : study{planned}, backend{chosen} {
  check_study(study);
  drops = study.variants.front().scenario.run.drops;
  scenarios = on_common_ground(study);
  std::map<const DensityPoint*, std::string> file_of{{nullptr, ""}};
  for (Scenario& scenario : scenarios) {
    scenario = resolve(std::move(scenario));
    scenario.name.clear();
    scenario.run.drops = 1;
    const auto [file, is_new] = file_of.try_emplace(scenario.users.density.data());
    if (is_new) file->second = fmt::format("density-{}.csv", checksum(density_csv(scenario.users)));
    density_files.push_back(file->second);
  }
}

std::string Plan::scenario_text(int variant) const {
  Scenario scenario = scenarios[variant];
  scenario.users.density.clear();
  std::string text = to_toml(scenario);
  constexpr std::string_view table = "\n[users]\n";
  if (!density_files[variant].empty())
    text.insert(text.find(table) + table.size(), fmt::format("density_file = \"../{}\"\n", density_files[variant]));
  return text;
}

/// Kept runs store this text and are found by it, so other words need another version and a migration.
std::string Plan::means_of(int variant) const {
  const StudyVariant& own = study.variants[variant];
  std::string means = std::string{"format_version 1: "} + name_of(backend);
  if (has_scheduler(own, Direction::downlink)) means += ", the downlink scheduler of " + to_valid_utf8(own.name);
  if (has_scheduler(own, Direction::uplink)) means += ", the uplink scheduler of " + to_valid_utf8(own.name);
  if (own.steer) means += ", the steering of " + to_valid_utf8(own.name);
  if (own.channel) means += ", the channel of " + to_valid_utf8(own.name);
  for (const OwnMetric& metric : own.metrics)
    means += fmt::format(", the metric {} of {}", metric.name, to_valid_utf8(own.name));
  if (has_own_code(own)) means += ", version " + own.scheduler_version;
  if (!study.focus_m.empty()) means += fmt::format(", within {}", study.focus_m);
  return means;
}

bool Plan::may_reuse(int variant) const {
  const StudyVariant& own = study.variants[variant];
  return !own.scheduler_version.empty() || !has_own_code(own);
}

std::string Plan::fingerprint() const {
  std::size_t hash = drops;
  for (int variant = 0; variant < variants(); ++variant)
    hash = std::hash<std::string>{}(fmt::format("{} {} {}", hash, means_of(variant), scenario_text(variant)));
  return fmt::format("{} {:x}", origin_on(name_of(backend)), hash);
}

}  // namespace ltemimo::study

#include "study/paired_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/host/text.hpp"
#include "core/statistics.hpp"
#include "study/cell_changes.hpp"

namespace ltemimo::study {
namespace {

class Comparer {
 public:
  Comparer(const Plan& plan, const Records& records) : plan_{plan}, records_{records} {}

  [[nodiscard]] VariantResult result_of(int variant, std::span<const MetricKind> kinds) const {
    const StudyVariant& own = plan_.study.variants[variant];
    VariantResult result{own.name, own.settings};
    for (const MetricKind& kind : kinds) {
      if (MetricResult metric = compare(variant, kind.name); metric.mean.drops > 0)
        result.metrics.push_back(std::move(metric));
    }
    result.dl_user_mbps = pool(variant, &RunRecord::dl_user_mbps);
    result.ul_user_mbps = pool(variant, &RunRecord::ul_user_mbps);
    return result;
  }

  void rank(const MetricKind& kind, std::vector<VariantResult>& variants) const {
    std::vector<MetricResult*> entrants;
    for (VariantResult& variant : variants) {
      const auto own = std::ranges::find(variant.metrics, kind.name, &MetricResult::metric);
      if (own != variant.metrics.end()) entrants.push_back(&*own);
    }
    std::vector<int> shared_drops;
    for (int drop = 0; drop < plan_.drops; ++drop) {
      if (std::ranges::all_of(entrants, [&](const MetricResult* each) { return each->by_drop[drop].has_value(); }))
        shared_drops.push_back(drop);
    }
    if (kind.better == Better::neither || entrants.empty() || shared_drops.empty()) return;
    const auto lead_of = [&](const MetricResult* one, const MetricResult* other) {
      std::vector<double> leads;
      leads.reserve(shared_drops.size());
      for (const int drop : shared_drops)
        leads.push_back((kind.better == Better::higher ? 1 : -1) * (*one->by_drop[drop] - *other->by_drop[drop]));
      return mean_over(leads);
    };
    const MetricResult* leader = *std::ranges::max_element(
        entrants, {}, [&](const MetricResult* each) { return lead_of(each, entrants.front()).value; });
    for (MetricResult* each : entrants) {
      const DropMean gap = lead_of(leader, each);
      each->standing = each == leader                              ? Standing::ahead
                       : gap.value > gap.margin.value_or(HUGE_VAL) ? Standing::behind
                                                                   : Standing::within_chance;
    }
  }

  [[nodiscard]] bool equals_baseline(int variant) const {
    for (int drop = 0; drop < plan_.drops; ++drop) {
      const auto& own = at(variant, drop);
      const auto& baseline = at(plan_.study.baseline, drop);
      if (!own || !baseline || own->metrics != baseline->metrics) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] const std::optional<RunRecord>& at(int variant, int drop) const {
    return records_[drop * plan_.variants() + variant];
  }

  [[nodiscard]] std::optional<double> value(int variant, int drop, const std::string& metric) const {
    const std::optional<RunRecord>& record = at(variant, drop);
    return record && record->metrics.contains(metric) ? std::optional{record->metrics.at(metric)} : std::nullopt;
  }

  [[nodiscard]] MetricResult compare(int variant, const std::string& metric) const {
    std::vector<double> values;
    std::vector<double> baselines;
    std::vector<double> differences;
    std::vector<std::optional<double>> by_drop;
    for (int drop = 0; drop < plan_.drops; ++drop) {
      const std::optional<double> own = value(variant, drop, metric);
      const std::optional<double> baseline = value(plan_.study.baseline, drop, metric);
      by_drop.push_back(own);
      if (own) values.push_back(*own);
      if (!own || !baseline) continue;
      baselines.push_back(*baseline);
      differences.push_back(*own - *baseline);
    }
    MetricResult result{metric, mean_over(values), mean_over(differences)};
    result.by_drop = std::move(by_drop);
    if (const double base = mean_over(baselines).value; base != 0 && !metric.ends_with("_db"))
      result.difference_pct = 100 * result.difference.value / std::abs(base);
    return result;
  }

  /// Drops have equal numbers of users, so their percentiles pool as the users would, to within one percentile.
  [[nodiscard]] std::vector<double> pool(int variant, std::vector<double> RunRecord::*curve) const {
    std::vector<double> values;
    for (int drop = 0; drop < plan_.drops; ++drop) {
      if (const auto& record = at(variant, drop)) std::ranges::copy((*record).*curve, std::back_inserter(values));
    }
    return values.empty() ? values : percentiles(std::move(values));
  }

  const Plan& plan_;
  const Records& records_;
};

/// Warnings that differ only in their figures and their cells count as one, in the words of the first run that had it.
std::vector<std::string> warnings_of_runs(const Plan& plan, const Records& records) {
  struct Kind {
    std::string start;
    std::string text;
    int first_variant;
    std::map<int, std::string> variants{};  // With the first text of each.
    bool varies = false;
  };
  std::vector<Kind> kinds;
  for (int run = 0; run < plan.runs(); ++run) {
    const std::optional<RunRecord>& record = records[run];
    if (!record) continue;
    for (const std::string& warning : record->warnings) {
      std::string start = warning.substr(0, warning.find(" cells: "));
      std::erase_if(start, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
      auto kind = std::ranges::find(kinds, start, &Kind::start);
      if (kind == kinds.end()) kind = kinds.insert(kind, {start, warning, plan.variant_of(run)});
      kind->variants.try_emplace(plan.variant_of(run), warning);
      kind->varies = kind->varies || warning != kind->text;
    }
  }
  std::vector<std::string> warnings;
  for (const Kind& kind : kinds) {
    const auto name_of = [&](int variant) { return in_quotes(plan.study.variants[variant].name); };
    if (std::ssize(kind.variants) == plan.variants() && !kind.varies) {
      warnings.push_back(kind.text);
      continue;
    }
    if (kind.varies && plan.variants() == 2) {  // Before and after.
      for (const auto& [variant, text] : kind.variants)
        warnings.push_back(fmt::format("{}: {}", name_of(variant), text));
      continue;
    }
    std::vector<std::string> others;
    for (const auto& [variant, text] : kind.variants) {
      if (variant != kind.first_variant) others.push_back(name_of(variant));
    }
    constexpr std::size_t most_named = 8;
    if (others.size() > most_named) others = {fmt::format("{} other variants", others.size())};
    warnings.push_back(fmt::format("{}: {}{}", name_of(kind.first_variant), kind.text,
                                   others.empty() ? ""
                                                  : fmt::format(" Likewise in {}{}.", fmt::join(others, ", "),
                                                                kind.varies ? ", with other figures" : "")));
  }
  return warnings;
}

}  // namespace

DropMean mean_over(const std::vector<double>& drops) {
  if (drops.size() < 2) return {static_cast<int>(drops.size()), drops.empty() ? 0 : drops.front()};
  const Estimate mean = estimate_mean(drops);
  const auto count = static_cast<int>(drops.size());
  return {count, mean.value, student_t(0.025, count - 1) * std::sqrt(mean.variance)};
}

void compare_variants(const Plan& plan, const Records& records, StudyResults& results) {
  const Comparer comparer{plan, records};
  const std::vector<MetricKind> kinds = metric_kinds(plan.study);
  std::vector<std::string> unmoved;
  for (int variant = 0; variant < plan.variants(); ++variant) {
    results.variants.push_back(comparer.result_of(variant, kinds));
    if (variant != plan.study.baseline) results.variants.back().cells = compare_cells(plan, records, variant);
    if (variant != plan.study.baseline && comparer.equals_baseline(variant))
      unmoved.push_back(in_quotes(results.variants.back().name));
  }
  for (const MetricKind& kind : kinds) comparer.rank(kind, results.variants);
  for (const std::string& metric : leading_metrics(plan.study, results)) {
    const auto lacks_it = [&](const VariantResult& variant) { return find_result(variant, metric) == nullptr; };
    std::vector<std::string> lacking;
    for (const VariantResult& variant : results.variants) {
      if (!variant.metrics.empty() && lacks_it(variant)) lacking.push_back(in_quotes(variant.name));
    }
    if (lacking.empty()) continue;
    if (!std::ranges::all_of(results.variants, lacks_it)) {
      if (!plan.study.focus_m.empty())
        results.warnings.push_back(
            fmt::format("The focus has no cell or user with {} in {}.", metric, fmt::join(lacking, ", ")));
      continue;
    }
    results.warnings.push_back(fmt::format(
        "No run has {}. It needs simulated time in its direction, and packets or handover if it is about those.{}",
        metric, plan.study.focus_m.empty() ? "" : " Some metrics cannot be had within a focus."));
  }
  if (!unmoved.empty()) {
    results.warnings.push_back(
        fmt::format("The baseline's results are exactly those of {}.", fmt::join(unmoved, ", ")));
  }
  std::set<std::string> origins;
  for (const std::optional<RunRecord>& record : records) {
    if (record) origins.insert(record->origin);
  }
  if (origins.size() > 1)
    results.warnings.push_back(
        fmt::format("The runs come from {}, which may differ in their rounding.", fmt::join(origins, " and ")));
  std::ranges::copy(warnings_of_runs(plan, records), std::back_inserter(results.warnings));
}

const MetricResult* find_result(const VariantResult& variant, const std::string& metric) {
  const auto found = std::ranges::find(variant.metrics, metric, &MetricResult::metric);
  return found == variant.metrics.end() ? nullptr : &*found;
}

std::vector<std::string> leading_metrics(const Study& study, const StudyResults& results) {
  if (study.metrics != Study{}.metrics) return study.metrics;
  const auto is_measured = [&](const std::string& metric) {
    return std::ranges::any_of(results.variants,
                               [&](const VariantResult& variant) { return find_result(variant, metric) != nullptr; });
  };
  std::vector<std::string> metrics;
  for (const std::string side : {"dl_", "ul_"}) {
    if (is_measured(side + "perceived_mbps")) {
      metrics.insert(metrics.end(), {side + "perceived_mbps", side + "edge_perceived_mbps"});
      if (study.focus_m.empty()) metrics.push_back(side + "p95_delay_ms");
    } else if (is_measured(side + "cell_mbps") || is_measured(side + "edge_mbps")) {
      const char* first = is_measured(side + "cell_mbps") ? "cell_mbps" : "median_mbps";
      metrics.insert(metrics.end(), {side + first, side + "edge_mbps"});
    }
  }
  if (metrics.empty()) metrics = {"median_geometry_db", "edge_geometry_db"};
  metrics.insert(metrics.end(), {"out_of_coverage_fraction", "target_fraction"});
  const std::vector<MetricKind> kinds = metric_kinds(study);
  for (const MetricKind& own : std::span{kinds}.subspan(metric_kinds().size())) metrics.push_back(own.name);
  return metrics;
}

std::vector<std::string> notes_of(const Study& study) {
  std::vector<std::string> notes = study.variants[study.baseline].scenario.notes;
  std::set<std::string> given{notes.begin(), notes.end()};
  for (const StudyVariant& variant : study.variants) {
    for (const std::string& note : variant.scenario.notes) {
      if (given.insert(note).second) notes.push_back(fmt::format("{}: {}", in_quotes(variant.name), note));
    }
  }
  return notes;
}

}  // namespace ltemimo::study

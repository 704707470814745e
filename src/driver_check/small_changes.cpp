// The tests for changes that the thresholds and their allowances would miss.

#include <algorithm>
#include <cmath>

#include "driver_check/comparison.hpp"

namespace ltemimo::driver_check {
namespace {

/// The time per TTI of a case in one direction, less its share of the enqueue calls, during which their stream is idle.
double card_us(const Recording& recording, const Case& where) {
  std::vector<double> samples = *recording.samples(where, tti_time);
  std::ranges::transform(samples, *recording.samples(where, enqueue_median), samples.begin(),
                         [&](double tti_us, double enqueue_us) { return tti_us - enqueue_us / where.streams; });
  return quantile(samples, 0.5);
}

}  // namespace

/// The card paces some cases, so they do not drift with the host, and can show a small change. On a fast host those
/// are all polled ones of fixed length. On any host they are the long ones, and the polled graphs in one direction.
void Comparison::find_slowdown_of_all(const Recording& baseline, const Recording& recording) {
  const auto is_polled = [](const Change& each) { return each.is_polled(tti_time); };
  const auto is_fixed = [&](const Change& each) { return is_polled(each) && each.where->work == Work::fixed; };
  const auto is_light = [&](const Change& each) {
    return is_fixed(each) && each.where->launch == LaunchMode::graph && each.where->traffic != Traffic::interleaved;
  };
  const auto is_light_or_long = [&](const Change& each) {
    return is_light(each) || (each.figure == &tti_time && each.where->work == Work::long_fixed);
  };
  const bool raised = thresholds_.relative_pct > StreamThresholds{}.relative_pct;
  const double least = std::max(1 + thresholds_.relative_pct / 100 / (raised ? 1 : 4), 1 + 3 * least_deviation);
  const double typical_us =
      median_of(&Change::before, [](const Change& each) { return each.figure == &latency_median; });
  const auto try_six = [&](const auto& is_steady) {
    const double steady = median_of(&Change::factor, is_steady);
    // A median of six cases has about the error of one, and as one test needs no share of the false alarms.
    const double margin = std::sqrt(steady / median_of(&Change::least_factor, is_steady));
    if (steady / margin <= least || typical_us * (steady - 1) <= thresholds_.absolute_us) return;
    for (Change& change : changes_) {
      if (!is_steady(change) || change.factor < steady) continue;
      change.regressed = true;
      change.evidence = Evidence::all_cases;
    }
  };
  // Late callbacks and a slower host each slow some of those, but neither slows the card's part of the light ones.
  std::vector<double> on_card;
  for (const Change& change : changes_) {
    if (is_light(change)) on_card.push_back(card_us(recording, *change.where) / card_us(baseline, *change.where));
  }
  if (quantile(on_card, 0.5) <= least) return;
  try_six(is_fixed);
  try_six(is_light_or_long);
}

/// A query that programs make by the million can slow tenfold within the absolute threshold. And a call of 100 us
/// differs between processes by more than a stall adds, while its best time does not.
void Comparison::find_cheap_and_costly_calls(const Recording& baseline, const Recording& recording) {
  const double relative = 1 + thresholds_.relative_pct / 100;
  const double absolute_us = std::max(thresholds_.absolute_us, StreamThresholds{}.absolute_us);
  for (Change& change : changes_) {
    if (change.figure != &call_time || change.regressed || change.factor <= relative) continue;
    const bool has_tripled = change.least_factor > 3 * change.drift &&
                             change.before * (change.least_factor - 1) > thresholds_.absolute_us / 5;
    const double best_us = std::ranges::min(samples_of(recording, change));
    const double usual_us = quantile(samples_of(baseline, change), 0.5);
    const bool is_plain = change.subject.find(',') == std::string::npos;
    change.regressed = has_tripled || (is_plain && best_us > change.drift * usual_us + 3 * absolute_us);
    if (change.regressed) change.least_factor = std::max(change.least_factor, best_us / usual_us);
  }
}

}  // namespace ltemimo::driver_check

// The tests for changes that the thresholds and their allowances would miss.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "driver_check/comparison.hpp"

namespace ltemimo::driver_check {
namespace {

bool are_compared(const Recording& baseline, const Recording& recording, const Case& where) {
  return where.work != Work::real || have_same_kernels(baseline, recording);
}

/// The least factor by which a case's figure has grown against that of any twin. Each ratio is taken within a process,
/// whose cases share the state of its host.
double lead_over_twins(const Recording& baseline, const Recording& recording, const Change& change) {
  constexpr double standard_errors = 2;  // It must lead every twin, so a wider bound for each would hide too much.
  double lead = HUGE_VAL;
  for (const Case& twin : matrix()) {
    if (!twin.is_twin_of(*change.where) || !are_compared(baseline, recording, twin)) continue;
    const auto ratio_in = [&](const Recording& from) {
      std::vector<double> ratios = samples_of(from, change);
      std::ranges::transform(ratios, *from.samples(twin, *change.figure), ratios.begin(), std::divides{});
      return mean_logarithm(ratios);
    };
    const Estimate growth = ratio_in(recording) - ratio_in(baseline);
    lead = std::min(lead, std::exp(growth.value - standard_errors * std::sqrt(growth.variance)));
  }
  return lead;
}

/// How far each case has grown beyond the median of its twins, as a logarithm. Whatever else the host does only adds
/// time, so each recording counts by the better half of its processes.
class Leads {
 public:
  Leads(const Recording& baseline, const Recording& recording, double host_factor) {
    std::vector<Case> cases = matrix();
    std::erase_if(cases, [&](const Case& each) { return !are_compared(baseline, recording, each); });
    std::vector<std::vector<double>> of_figures(cases.size());
    for (const Figure* figure : {&tti_time, &enqueue_median, &latency_median}) {
      std::vector<double> growth;
      growth.reserve(cases.size());
      for (const Case& each : cases)
        growth.push_back(better_half(*recording.samples(each, *figure)) -
                         better_half(*baseline.samples(each, *figure)));
      for (std::size_t i = 0; i < cases.size(); ++i) {
        std::vector<double> of_twins;
        for (std::size_t j = 0; j < cases.size(); ++j) {
          if (cases[j].is_twin_of(cases[i])) of_twins.push_back(growth[j]);
        }
        of_figures[i].push_back(growth[i] - quantile(of_twins, 0.5));
      }
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      of_pace_[cases[i].id()] = of_figures[i].front();
      of_most_[cases[i].id()] = quantile(of_figures[i], 0.5);
    }
    // Where callbacks come late, many cases lead or lag, and then none stands out. Fewer processes scatter more.
    const double few = std::sqrt(std::max(8.0 / std::min(baseline.processes, recording.processes), 1.0));
    // Cases that wait for the host's threads to wake do not follow its speed as their twins do.
    const double host = std::max(std::abs(std::log(host_factor)) - 0.1, 0.0);
    least_of_pace_ = few * std::max(std::log(1.38), 2.5 * scatter(of_pace_)) + host;
    least_of_most_ = few * std::max(std::log(1.34), 2.5 * scatter(of_most_)) + host;
  }

  /// As a factor, if it stands out in its time per TTI or in two of its three figures. Otherwise 1.
  [[nodiscard]] double of(const Case& where) const {
    const double pace = of_pace_.at(where.id());
    const double most = of_most_.at(where.id());
    return std::exp(std::max(pace > least_of_pace_ ? pace : 0, most > least_of_most_ ? most : 0));
  }

 private:
  static double better_half(std::vector<double> samples) {
    std::ranges::sort(samples);
    samples.resize((samples.size() + 1) / 2);
    return mean_logarithm(samples).value;
  }

  static double scatter(const std::map<std::string, double>& leads) {
    std::vector<double> sizes;
    sizes.reserve(leads.size());
    for (const auto& lead : leads) sizes.push_back(std::abs(lead.second));
    return quantile(sizes, 0.95);
  }

  std::map<std::string, double> of_pace_;
  std::map<std::string, double> of_most_;
  double least_of_pace_;
  double least_of_most_;
};

}  // namespace

void Comparison::find_lone_cases(const Recording& baseline, const Recording& recording) {
  // Lone cases of healthy recordings lead all their twins by up to 1.13x, so a lower threshold does not count here.
  const double least_lead = 1 + std::max(thresholds_.relative_pct, StreamThresholds{}.relative_pct) / 100;
  const Leads leads{baseline, recording, host_factor_};
  for (Change& change : changes_) {
    const bool is_latency = change.figure == &latency_median;
    if ((change.figure != &tti_time && change.figure != &enqueue_median && !is_latency) ||
        !beyond_thresholds(change, change.factor, false))
      continue;
    const double lead =
        std::max(leads.of(*change.where), is_latency ? 1 : lead_over_twins(baseline, recording, change));
    if (lead <= least_lead) continue;
    change.least_factor = std::max(change.least_factor, std::min(lead, change.factor));
    change.regressed = true;
    change.evidence = Evidence::lone_case;
  }
}

/// The card paces some cases, so they do not drift with the host, and can show a small change. On a fast host those
/// are all polled ones of fixed length. On any host they are the long ones, and the polled graphs in one direction.
void Comparison::find_slowdown_of_all() {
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
  // Late callbacks and a slower host each slow some of those, but neither slows the light ones.
  if (median_of(&Change::factor, is_light) <= std::sqrt(least)) return;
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

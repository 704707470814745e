// The tests for one case that has slowed while its twins have not.

#include <algorithm>
#include <cmath>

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

using Samples = std::vector<double>;  // [process]

Samples minus(Samples a, const Samples& b) {
  std::ranges::transform(a, b, a.begin(), std::minus{});
  return a;
}

/// The lesser of the factors by which the quickest process and the slowest have slowed. One in twenty at each end is
/// left out, so that a long recording's outliers do not count.
double growth_of_both_ends(Samples before, Samples after) {
  const auto ends = [](Samples& samples) {
    std::ranges::sort(samples);
    const std::size_t outliers = samples.size() / 20;
    return std::pair{samples[outliers], samples[samples.size() - 1 - outliers]};
  };
  const auto [quick_before, slow_before] = ends(before);
  const auto [quick_after, slow_after] = ends(after);
  return std::min(quick_after / quick_before, slow_after / slow_before);
}

/// From each sample before to each after. Their median is the shift of Hodges and Lehmann.
std::vector<double> differences(const Samples& before, const Samples& after) {
  const auto thinned = [](Samples samples) {
    constexpr std::size_t most = 32;
    if (samples.size() <= most) return samples;
    Samples few;
    while (few.size() < most) few.push_back(quantile(samples, (static_cast<double>(few.size()) + 0.5) / most));
    return few;
  };
  std::vector<double> all;
  const Samples earlier = thinned(before);
  for (const double later : thinned(after)) {
    for (const double each : earlier) all.push_back(later - each);
  }
  return all;
}

/// How far one figure of each case has grown beyond its twins', as logarithms. The cases of a process share the state
/// of its host, so each is first set against its twins there.
class FigureLeads {
 public:
  struct Lead {
    double typical;  ///< Over the median twin.
    double mostly;   ///< The same in 7 of 10 pairs of processes. Some cases have two speeds, in shares that drift.
  };

  FigureLeads(const Recording& baseline, const Recording& recording, const Figure& figure, std::span<const Case> cases,
              const std::vector<std::vector<std::size_t>>& twins) {
    for (const Case& each : cases) {
      before_.push_back(logarithms(*baseline.samples(each, figure)));
      after_.push_back(logarithms(*recording.samples(each, figure)));
      const double usual = (quantile(before_.back(), 0.5) + quantile(after_.back(), 0.5)) / 2;
      for (Samples* samples : {&before_.back(), &after_.back()})
        *samples = minus(*samples, Samples(samples->size(), usual));
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::vector<double> all = differences(over_median(before_, i, twins[i]), over_median(after_, i, twins[i]));
      leads_.push_back({quantile(all, 0.5), quantile(all, 0.3)});
    }
  }

  [[nodiscard]] const Lead& of(std::size_t index) const { return leads_[index]; }

  /// Over the twin that has grown most.
  [[nodiscard]] double over_all(std::size_t index, std::span<const std::size_t> twins) const {
    double least = HUGE_VAL;
    for (const std::size_t twin : twins) {
      least = std::min(
          least, quantile(differences(minus(before_[index], before_[twin]), minus(after_[index], after_[twin])), 0.5));
    }
    return least;
  }

 private:
  static Samples logarithms(Samples samples) {
    for (double& sample : samples) sample = std::log(sample);
    return samples;
  }

  static Samples over_median(const std::vector<Samples>& all, std::size_t index, std::span<const std::size_t> twins) {
    Samples own = all[index];
    Samples others(twins.size());
    for (std::size_t process = 0; process < own.size(); ++process) {
      std::ranges::transform(twins, others.begin(), [&](std::size_t twin) { return all[twin][process]; });
      own[process] -= quantile(others, 0.5);
    }
    return own;
  }

  std::vector<Samples> before_;  // [case], over what is usual for it, like the next.
  std::vector<Samples> after_;
  std::vector<Lead> leads_;
};

/// Finds the cases that stand out from their twins, and from how far all the others lead or lag theirs.
class Leads {
 public:
  Leads(const Recording& baseline, const Recording& recording, double host_factor) : cases_{matrix()} {
    std::erase_if(cases_, [&](const Case& each) { return !are_compared(baseline, recording, each); });
    for (const Case& each : cases_) {
      std::vector<std::size_t>& own = twins_.emplace_back();
      for (std::size_t other = 0; other < cases_.size(); ++other) {
        if (cases_[other].is_twin_of(each)) own.push_back(other);
      }
    }
    for (const Figure* figure : {&tti_time, &enqueue_median, &latency_median})
      figures_.emplace_back(baseline, recording, *figure, cases_, twins_);
    // Fewer processes scatter more.
    const double few = std::sqrt(std::max(8.0 / std::min(baseline.processes, recording.processes), 1.0));
    // Cases that wait for the host's threads to wake do not follow its speed as their twins do.
    const double host = std::max(std::abs(std::log(host_factor)) - 0.1, 0.0) / 2;
    for (const View view : {pace, most}) {
      std::vector<double> sizes;
      for (std::size_t i = 0; i < cases_.size(); ++i)
        sizes.push_back(std::abs(in(view, [i](const FigureLeads& each) { return each.of(i).typical; })));
      // Where callbacks come late, many cases lead or lag, and then none stands out.
      margins_[view] = few * std::max(2.5 * quantile(sizes, 0.95), least_typical) - least_typical + host;
    }
    margins_[pace] += std::log(1.03);
  }

  /// As a factor, if it stands out in its time per TTI or in two of its three figures. Otherwise 1.
  [[nodiscard]] double of(const Case& where) const {
    const auto i = static_cast<std::size_t>(std::ranges::find(cases_, where) - cases_.begin());
    double lead = 0;
    for (const View view : {pace, most}) {
      const double typical = in(view, [i](const FigureLeads& each) { return each.of(i).typical; });
      if (typical > least_typical + margins_[view] &&
          in(view, [i](const FigureLeads& each) { return each.of(i).mostly; }) > std::log(1.13) + margins_[view] &&
          in(view, [&](const FigureLeads& each) { return each.over_all(i, twins_[i]); }) >
              std::log(1.1) + margins_[view])
        lead = std::max(lead, typical);
    }
    return std::exp(lead);
  }

 private:
  enum View { pace, most };
  static inline const double least_typical = std::log(1.25);

  template <class Get>
  [[nodiscard]] double in(View view, const Get& get) const {
    return view == pace ? get(figures_[0]) : quantile({get(figures_[0]), get(figures_[1]), get(figures_[2])}, 0.5);
  }

  std::vector<Case> cases_;
  std::vector<std::vector<std::size_t>> twins_;  // [case]
  std::vector<FigureLeads> figures_;
  std::array<double, 2> margins_{};  // [view]: what doubt adds to every bar.
};

}  // namespace

void Comparison::find_lone_cases(const Recording& baseline, const Recording& recording) {
  // Lone cases of healthy recordings lead all their twins by up to 1.13x, so a lower threshold does not count here.
  const double least_lead = 1 + std::max(thresholds_.relative_pct, StreamThresholds{}.relative_pct) / 100;
  std::optional<Leads> leads;
  for (Change& change : changes_) {
    const bool is_latency = change.figure == &latency_median;
    if (change.figure != &tti_time && change.figure != &enqueue_median && !is_latency) continue;
    // On one stream, a job waits for the callbacks' thread. That sleeps between jobs in some processes and not in
    // others, which gives the case two speeds. Their shares drift, most of all between machines. A slower driver moves
    // both speeds.
    const bool has_two_speeds = change.where->streams == 1;
    if (!beyond_thresholds(change, change.factor, has_two_speeds && is_of_another_card(baseline, recording))) continue;
    if (has_two_speeds &&
        growth_of_both_ends(samples_of(baseline, change), samples_of(recording, change)) <= least_lead)
      continue;
    if (!leads) leads.emplace(baseline, recording, host_factor_);
    const double lead =
        std::max(leads->of(*change.where), is_latency ? 1 : lead_over_twins(baseline, recording, change));
    if (lead <= least_lead) continue;
    change.least_factor = std::max(change.least_factor, std::min(lead, change.factor));
    change.regressed = true;
    change.evidence = Evidence::lone_case;
  }
}

}  // namespace ltemimo::driver_check

#include "driver_check/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace ltemimo::driver_check {
namespace {

Estimate mean_logarithm(std::vector<double> samples) {
  for (double& sample : samples) sample = std::log(sample);
  return estimate_mean(samples, least_deviation);
}

/// One thread of the driver runs all callbacks. If it is the limit, a TTI waits for those of its own jobs, and a job
/// for those of all that are in flight. It can also hold up the enqueue calls: typically by one, and at worst by all.
int awaited_callbacks(const Case& where, const Figure& figure) {
  if (where.completion != Completion::callback || &figure == &overlap) return 0;
  if (&figure == &enqueue_median) return 1;
  return &figure == &tti_time ? where.all_streams() / where.streams : where.all_streams();
}

/// How many are three times slower than the baseline's slowest, in a tenth of the cases.
int count_rogue_processes(const Recording& baseline, const Recording& recording, double callback_us) {
  int rogues = 0;
  for (int process = 0; process < recording.processes; ++process) {
    const auto is_rogue_in = [&](const Figure& figure) {
      const auto slower = [&](const Case& each) {
        return recording.samples(each, figure)->at(process) - callback_us * awaited_callbacks(each, figure) >
               3 * std::ranges::max(*baseline.samples(each, figure));
      };
      return 10 * std::ranges::count_if(matrix(), slower) >= std::ssize(matrix());
    };
    if (is_rogue_in(tti_time) || is_rogue_in(enqueue_tail)) ++rogues;
  }
  return rogues;
}

}  // namespace

double geometric_mean(const std::vector<double>& samples) { return std::exp(mean_logarithm(samples).value); }

std::string Change::text() const {
  return fmt::format("{}: {} went from {:.1f} to {:.1f} {}, which is {:.1f}x worse (at least {:.1f}x)",
                     where ? where->id() : "control", figure->words, before, after, figure->unit, factor, least_factor);
}

Comparison::Comparison(const Recording& baseline, const Recording& recording, const StreamThresholds& thresholds)
    : thresholds_{thresholds}, rogue_processes_{count_rogue_processes(baseline, recording, thresholds.callback_us)} {
  for (const Figure& control : controls) changes_.push_back({&control, std::nullopt});
  for (const Case& each : matrix()) {
    for (const Figure* figure : time_figures) changes_.push_back({figure, each});
    if (each.work == Work::long_fixed) changes_.push_back({&overlap, each});
  }
  for (Change& change : changes_) {
    const auto estimate = [&](const Recording& from) {
      return mean_logarithm(change.where ? *from.samples(*change.where, *change.figure)
                                         : from.controls.at(change.figure->key));
    };
    const Estimate before = estimate(baseline);
    const Estimate after = estimate(recording);
    const Estimate worsening = change.figure->more_is_worse ? after - before : before - after;
    change.before = std::exp(before.value);
    change.after = std::exp(after.value);
    change.factor = std::exp(worsening.value);
    change.least_factor = std::exp(worsening.lower_bound(false_alarm_rate / static_cast<double>(size())));
    change.regressed = beyond_thresholds(change, change.least_factor);
    change.within_wake_up = !change.regressed && beyond_thresholds(change, change.least_factor, false);
  }
}

bool Comparison::beyond_thresholds(const Change& change, double factor, bool allow_wake_up) const {
  const Figure& figure = *change.figure;
  const bool tail = figure.kind == Kind::tail;
  double absolute = figure.least_change > 0 ? figure.least_change : thresholds_.absolute_us * (tail ? 10 : 1);
  if (allow_wake_up && change.where) absolute += thresholds_.callback_us * awaited_callbacks(*change.where, figure);
  return factor > 1 + thresholds_.relative_pct / 100 * (tail ? 5 : 1) &&
         change.before * (figure.more_is_worse ? factor - 1 : 1 - 1 / factor) > absolute;
}

std::vector<Change> Comparison::regressions() const {
  std::vector<Change> found;
  std::ranges::copy_if(changes_, std::back_inserter(found), &Change::regressed);
  const auto worst = std::ranges::max_element(found, {}, &Change::least_factor);
  if (worst != found.end() && worst->where && awaited_callbacks(*worst->where, *worst->figure) > 0)
    std::ranges::copy_if(changes_, std::back_inserter(found), &Change::within_wake_up);
  std::ranges::stable_sort(found, std::greater{}, &Change::least_factor);
  return found;
}

std::string Comparison::late_callbacks() const {
  const Change& worst = std::ranges::max(
      changes_, {}, [](const Change& change) { return change.within_wake_up ? change.least_factor : 0; });
  return worst.within_wake_up ? worst.text() : "";
}

std::optional<double> Comparison::factor(const Case& where, const Figure& figure) const {
  const auto found = std::ranges::find_if(
      changes_, [&](const Change& change) { return change.where == where && change.figure == &figure; });
  return found == changes_.end() ? std::nullopt : std::optional{found->factor};
}

std::string Comparison::doubt() const {
  // One alone may have met a busy moment of the host.
  if (rogue_processes_ > 1)
    return fmt::format("{} processes were far slower than any of the baseline, and the others were not.",
                       rogue_processes_);
  std::vector<double> margins;
  std::vector<double> cleared;
  for (const Change& change : changes_) {
    // Where callbacks barely keep up, the latencies of healthy processes differ tenfold.
    if (change.figure->kind == Kind::tail || change.figure->kind == Kind::latency) continue;
    if (beyond_thresholds(change, change.factor / 3)) return change.text() + ", but the processes disagree.";
    if (change.figure != &tti_time) continue;
    margins.push_back(change.factor / change.least_factor);
    cleared.push_back(beyond_thresholds(change, change.factor / (1 + thresholds_.relative_pct / 100)) ? 1 : 0);
  }
  if (quantile(cleared, 0.5) > 0) return "Most cases look slower than the thresholds allow, but none is proven to be.";
  if (const double margin = quantile(margins, 0.5); margin > 3)
    return fmt::format("The processes disagree so much that a typical case could be {:.1f}x slower unseen.", margin);
  return {};
}

}  // namespace ltemimo::driver_check

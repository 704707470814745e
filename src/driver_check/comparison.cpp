#include "driver_check/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ltemimo::driver_check {
namespace {

// Processes that follow each other share their host's state, so their spread understates that between recordings.
/// How much slower a healthy host can make the enqueue calls, in another hour or on another machine of one kind.
constexpr double host_drift = 1.25;
/// How far a single figure moves beside that.
constexpr double figure_drift = 1.06;
constexpr double tail_drift = 1.5;
/// Two cards of one model have differed by 12% in their random access.
constexpr double card_drift = 1.15;
/// A program's first calls of a kind load code and fill caches, and are too few to even out. They also sway a mean.
constexpr double rare_call_drift = 2;

/// Where things happen to lie in memory moves a call by up to this.
constexpr double call_drift_us = 1;
/// A call that takes this long enters the kernel or walks through memory. Beside the drift of the others, it has cost
/// up to 1.5 times as much on another machine of one kind.
constexpr double costly_call_us = 10;
constexpr double costly_call_drift = 1.5;

bool is_rare_call(const Recording& baseline, const Change& change) {
  const Series& counts = baseline.table(call_count);
  return change.figure == &call_time && counts.contains(change.subject) &&
         std::ranges::max(counts.at(change.subject)) < 20;
}

double own_drift(const Recording& baseline, const Recording& recording, const Change& change) {
  if (change.figure == &mean_call_time || is_rare_call(baseline, change)) return rare_call_drift;
  if (change.figure == &call_time && change.before > costly_call_us && !is_of_same_card(baseline, recording))
    return costly_call_drift;
  return change.figure->kind == Kind::tail ? tail_drift : change.figure->kind == Kind::card ? card_drift : figure_drift;
}

/// How many times the relative threshold counts for a figure that healthy recordings differ widely in.
double leeway(const Figure& figure) {
  return figure.kind == Kind::tail || figure.kind == Kind::start || figure.kind == Kind::waiting ||
                 figure.kind == Kind::growth
             ? 5
             : 1;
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
  const bool same_kernels = have_same_kernels(baseline, recording);
  int rogues = 0;
  for (int process = 0; process < recording.processes && recording.program.empty(); ++process) {
    const auto is_rogue_in = [&](const Figure& figure) {
      const auto slower = [&](const Case& each) {
        return (same_kernels || each.work != Work::real) &&
               recording.samples(each, figure)->at(process) - callback_us * awaited_callbacks(each, figure) >
                   3 * std::ranges::max(*baseline.samples(each, figure));
      };
      return 10 * std::ranges::count_if(matrix(), slower) >= std::ssize(matrix());
    };
    if (is_rogue_in(tti_time) || is_rogue_in(enqueue_tail)) ++rogues;
  }
  return rogues;
}

/// How much worse than a pooled baseline's mean the worst of its recordings is.
double worst_of_pool(const Recording& baseline, const Change& change) {
  const std::vector<double>& samples = samples_of(baseline, change);
  double worst = 1;
  const auto weigh = [&](std::ptrdiff_t first, std::ptrdiff_t count) {
    const double ratio = geometric_mean({samples.begin() + first, samples.begin() + first + count}) / change.before;
    worst = std::max(worst, change.figure->more_is_worse ? ratio : 1 / ratio);
  };
  if (std::ssize(samples) == baseline.processes) {
    for (std::ptrdiff_t first = 0; const int processes : baseline.pooled)
      weigh(std::exchange(first, first + processes), processes);
  } else if (!baseline.pooled.empty()) {
    // Some recording lacks the figure, so the others may start anywhere.
    const int shortest = std::ranges::min(baseline.pooled);
    for (std::ptrdiff_t first = 0; first + shortest <= std::ssize(samples); ++first) weigh(first, shortest);
  }
  return worst;
}

}  // namespace

Estimate mean_logarithm(std::vector<double> samples) {
  for (double& sample : samples) sample = std::log(sample);
  return estimate_mean(samples, least_deviation);
}

std::vector<Change> judged_figures(const Recording& recording) {
  std::vector<Change> all;
  const auto add = [&](const Change& change) {
    if (find_samples(recording, change) != nullptr) all.push_back(change);
  };
  for (const Figure& control : controls) add({&control, std::nullopt});
  for (const Case& each : matrix()) {
    for (const Figure* figure : time_figures) add({figure, each});
    if (each.work == Work::long_fixed) add({&overlap, each});
  }
  const auto add_rows = [&](const Figure& figure) {
    for (const auto& row : recording.table(figure.key)) add({&figure, std::nullopt, row.first});
  };
  if (recording.program.empty()) {
    for (const Figure& figure : cold_start_figures) add({&figure, std::nullopt});
    for (const Figure& figure : upkeep_figures) add({&figure, std::nullopt});
  } else {
    for (const Figure* figure : {&program_time, &start_delay, &program_overlap}) add({figure, std::nullopt});
    add_rows(kernel_time);
    add_rows(mean_call_time);
  }
  add_rows(call_time);
  return all;
}

const std::vector<double>& samples_of(const Recording& recording, const Change& change) {
  return *find_samples(recording, change);
}

const std::vector<double>* find_samples(const Recording& recording, const Change& change) {
  if (change.where) return recording.samples(*change.where, *change.figure);
  const auto find = [](const Series& series, const std::string& key) {
    const auto found = series.find(key);
    return found == series.end() || found->second.size() < least_processes ? nullptr : &found->second;
  };
  if (const auto table = recording.tables.find(change.figure->key); table != recording.tables.end())
    return find(table->second, change.subject);
  for (const Series* series : {&recording.controls, &recording.cold_start, &recording.upkeep}) {
    if (const std::vector<double>* found = find(*series, change.figure->key)) return found;
  }
  return nullptr;
}

bool have_same_kernels(const Recording& baseline, const Recording& recording) {
  return baseline.setting("model") == recording.setting("model");
}

double geometric_mean(const std::vector<double>& samples) { return std::exp(mean_logarithm(samples).value); }

std::string Change::group() const {
  if (where) return where->id();
  if (!subject.empty()) return subject;
  return figure->is_control() ? "controls" : "process";
}

std::string Change::text() const {
  return fmt::format("{}: {} went from {:.1f} to {:.1f} {}, which is {:.2f}x worse (at least {:.2f}x)", group(),
                     figure->words, before, after, figure->unit, factor, least_factor);
}

Comparison::Comparison(const Recording& baseline, const Recording& recording, const StreamThresholds& thresholds)
    : thresholds_{thresholds},
      changes_{judged_figures(recording)},
      rogue_processes_{count_rogue_processes(baseline, recording, thresholds.callback_us)} {
  std::erase_if(changes_, [&](const Change& change) { return find_samples(baseline, change) == nullptr; });
  if (!have_same_kernels(baseline, recording))
    std::erase_if(changes_, [](const Change& change) { return change.where && change.where->work == Work::real; });
  for (Change& change : changes_) {
    const Estimate before = mean_logarithm(samples_of(baseline, change));
    const Estimate after = mean_logarithm(samples_of(recording, change));
    const Estimate worsening = change.figure->more_is_worse ? after - before : before - after;
    change.before = std::exp(before.value);
    change.after = std::exp(after.value);
    change.factor = std::exp(worsening.value);
    change.least_factor = std::exp(worsening.lower_bound(false_alarm_rate / static_cast<double>(size())));
    // With few samples that interval is vast. Two sets that lie far apart prove half of the gap between them.
    if (!change.where && change.figure->more_is_worse) {
      const double gap =
          std::ranges::min(samples_of(recording, change)) / std::ranges::max(samples_of(baseline, change));
      change.least_factor = std::max(change.least_factor, gap / 2);
    }
  }
  allow_for_drift(baseline, recording);
  for (Change& change : changes_) {
    change.regressed = beyond_thresholds(change, change.least_factor);
    change.within_wake_up = !change.regressed && beyond_thresholds(change, change.least_factor, false);
    if (change.where || !change.figure->more_is_worse) continue;
    const double worst_before = std::ranges::max(samples_of(baseline, change));
    for (const double sample : samples_of(recording, change))
      change.slow_processes += sample > 3 * worst_before && beyond_thresholds(change, sample / worst_before) ? 1 : 0;
  }
  const auto has_no_case_regressed = [&] {
    return recording.program.empty() &&
           std::ranges::none_of(changes_, [](const Change& each) { return each.regressed && each.where; });
  };
  if (has_no_case_regressed()) find_lone_cases(baseline, recording);
  if (has_no_case_regressed()) find_slowdown_of_all(baseline, recording);
  if (recording.program.empty()) find_cheap_and_costly_calls(baseline, recording);
}

/// The enqueue calls of the polled cases wait for nothing but the host, so their change is taken for its drift. So is
/// that of a program's typical call.
void Comparison::allow_for_drift(const Recording& baseline, const Recording& recording) {
  const auto shows_host = [&](const Change& each) {
    return baseline.program.empty() ? each.is_polled(enqueue_median) : each.figure == &call_time;
  };
  host_factor_ = median_of(&Change::factor, shows_host);
  const double host = std::clamp(host_factor_, 1.0, host_drift);
  for (Change& change : changes_) {
    const bool on_card = change.figure->kind == Kind::card || change.figure->kind == Kind::kernel;
    change.drift =
        own_drift(baseline, recording, change) * std::max(on_card ? 1 : host, worst_of_pool(baseline, change));
  }
}

double Comparison::median_of(double Change::*member, const std::function<bool(const Change&)>& counts) const {
  std::vector<double> values;
  for (const Change& change : changes_) {
    if (counts(change)) values.push_back(change.*member);
  }
  return quantile(values, 0.5);
}

bool Comparison::beyond_thresholds(const Change& change, double factor, bool allow_wake_up) const {
  const Figure& figure = *change.figure;
  const bool tail = figure.kind == Kind::tail;
  double absolute = figure.least_change > 0 ? figure.least_change : thresholds_.absolute_us * (tail ? 10 : 1);
  if (figure.kind == Kind::call) absolute = std::max(absolute, call_drift_us);
  if (allow_wake_up && change.where) absolute += thresholds_.callback_us * awaited_callbacks(*change.where, figure);
  return factor > change.drift && factor > 1 + thresholds_.relative_pct / 100 * leeway(figure) &&
         change.before * (figure.more_is_worse ? factor - 1 : 1 - 1 / factor) > absolute;
}

std::vector<Change> Comparison::regressions() const {
  std::vector<Change> found;
  std::ranges::copy_if(changes_, std::back_inserter(found), &Change::regressed);
  const auto worst = std::ranges::max_element(found, {}, &Change::least_factor);
  if (worst != found.end() && worst->evidence == Evidence::own && worst->where &&
      awaited_callbacks(*worst->where, *worst->figure) > 0)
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

bool Comparison::covers(Kind kind) const {
  return std::ranges::any_of(changes_, [kind](const Change& change) { return change.figure->kind == kind; });
}

std::string Comparison::doubt() const {
  // One alone may have met a busy moment of the host.
  if (rogue_processes_ > 1)
    return fmt::format("{} processes were far slower than any of the baseline, and the others were not.",
                       rogue_processes_);
  std::vector<double> margins;
  std::vector<double> cleared;
  for (const Change& change : changes_) {
    if (change.slow_processes > 1)
      return fmt::format("{}: the {} is over three times the baseline's worst in {} processes, and not in the others.",
                         change.group(), change.figure->words, change.slow_processes);
    // Where callbacks barely keep up, the latencies of healthy processes differ tenfold.
    if (leeway(*change.figure) > 1 || change.figure->kind == Kind::latency) continue;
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

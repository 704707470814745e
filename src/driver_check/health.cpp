#include "driver_check/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "driver_check/comparison.hpp"

namespace ltemimo::driver_check {
namespace {

/// For each process. Empty if the recording lacks one of the three cases.
std::vector<double> sum_of_directions_us(const Recording& recording, const Case& where) {
  const auto* downlink = recording.samples(where.with(Traffic::downlink), tti_time);
  const auto* uplink = recording.samples(where.with(Traffic::uplink), tti_time);
  if (downlink == nullptr || uplink == nullptr || recording.samples(where, tti_time) == nullptr) return {};
  std::vector<double> sum(downlink->size());
  std::ranges::transform(*downlink, *uplink, sum.begin(), std::plus{});
  return sum;
}

/// One rule, in one case.
struct Trial {
  Breach breach;
  std::vector<double> excess;  // The logarithm of how far each process is beyond the limit.
};

/// Within each process, which cancels what makes a whole process slow.
std::vector<double> log_ratios(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios(a.size());
  std::ranges::transform(a, b, ratios.begin(), [](double x, double y) { return std::log(x / y); });
  return ratios;
}

std::vector<Trial> try_rules(const Recording& recording) {
  std::vector<Trial> trials;
  for (const Case& each : matrix()) {
    if (each.work == Work::long_fixed) {
      const std::vector<double>& measured = *recording.samples(each, overlap);
      const double limit = (1 + each.all_streams()) / 2.0;  // Halfway from serial to ideal.
      trials.push_back({{StreamCause::lost_overlap, each, geometric_mean(measured), limit, false},
                        log_ratios(std::vector(measured.size(), limit), measured)});
    } else if (const auto cost = interleaving_cost(recording, each); cost && each.traffic == Traffic::interleaved) {
      const std::vector<double> sum_us = sum_of_directions_us(recording, each);
      std::vector<double> allowed_us = sum_us;
      for (double& us : allowed_us) us = interleaving_allowance * us + interleaving_slack_us;
      trials.push_back(
          {{StreamCause::interleaving, each, *cost, geometric_mean(allowed_us) / geometric_mean(sum_us), false},
           log_ratios(*recording.samples(each, tti_time), allowed_us)});
    }
  }
  return trials;
}

/// Whether a process breaks a rule in this case and in a third of all, as it would if a fault struck only some.
bool has_rogue_process(const std::vector<Trial>& trials, const Trial& trial) {
  const auto same_rule = [&](const Trial& other) { return other.breach.rule == trial.breach.rule; };
  for (std::size_t process = 0; process < trial.excess.size(); ++process) {
    const auto broken = [&](const Trial& other) { return same_rule(other) && other.excess[process] > 0; };
    if (broken(trial) && 3 * std::ranges::count_if(trials, broken) >= std::ranges::count_if(trials, same_rule))
      return true;
  }
  return false;
}

}  // namespace

std::string Breach::text() const {
  if (rule == StreamCause::interleaving)
    return fmt::format("{}: a TTI takes {:.1f}x the sum of its directions; the limit is {:.1f}x", where.id(), measured,
                       limit);
  return fmt::format("{}: {:.1f} kernels run at once on {} streams; the limit is {:.1f}", where.id(), measured,
                     where.all_streams(), limit);
}

std::optional<double> interleaving_cost(const Recording& recording, const Case& where) {
  const std::vector<double> sum = sum_of_directions_us(recording, where);
  if (sum.empty()) return std::nullopt;
  return geometric_mean(*recording.samples(where, tti_time)) / geometric_mean(sum);
}

std::vector<Breach> find_breaches(const Recording& recording) {
  const std::vector<Trial> trials = try_rules(recording);
  std::vector<Breach> breaches;
  for (const Trial& trial : trials) {
    const Estimate excess = estimate_mean(trial.excess, least_deviation);
    if (excess.value <= 0 && !has_rogue_process(trials, trial)) continue;
    breaches.push_back(trial.breach);
    breaches.back().proven = excess.lower_bound(false_alarm_rate / static_cast<double>(trials.size())) > 0;
  }
  std::ranges::stable_sort(breaches, std::greater{}, &Breach::severity);
  return breaches;
}

bool launches_block(const Recording& recording, const Case& where) {
  const auto* with_long = recording.samples(where, enqueue_median);
  const auto* with_empty = recording.samples(where.with(Work::empty), enqueue_median);
  return where.work == Work::long_fixed && with_long != nullptr && with_empty != nullptr &&
         geometric_mean(*with_long) - geometric_mean(*with_empty) >= 2 * kernel_us(Work::long_fixed);
}

}  // namespace ltemimo::driver_check

#include "detector/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "detector/comparison.hpp"

namespace ltemimo::detector {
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

/// Of ln(a / b) within each process, which cancels what makes a whole process slow.
Estimate mean_excess(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> excess(a.size());
  std::ranges::transform(a, b, excess.begin(), [](double x, double y) { return std::log(x / y); });
  return estimate_mean(excess, least_deviation);
}

}  // namespace

std::string Breach::text() const {
  if (rule == Cause::interleaving)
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
  std::vector<std::pair<Breach, Estimate>> tests;
  for (const Case& each : matrix()) {
    if (!recording.cases.contains(each.id())) continue;
    if (each.work == Work::long_fixed) {
      const std::vector<double>& measured = *recording.samples(each, overlap);
      const double limit = (1 + each.all_streams()) / 2.0;  // Halfway from serial to ideal.
      tests.emplace_back(Breach{Cause::lost_overlap, each, geometric_mean(measured), limit, false},
                         mean_excess(std::vector(measured.size(), limit), measured));
    } else if (const auto cost = interleaving_cost(recording, each); cost && each.traffic == Traffic::interleaved) {
      std::vector<double> allowed_us = sum_of_directions_us(recording, each);
      for (double& us : allowed_us) us = interleaving_allowance * us + interleaving_slack_us;
      const Estimate excess = mean_excess(*recording.samples(each, tti_time), allowed_us);
      tests.emplace_back(Breach{Cause::interleaving, each, *cost, *cost / std::exp(excess.value), false}, excess);
    }
  }
  std::vector<Breach> breaches;
  for (auto& [breach, excess] : tests) {
    breach.proven = excess.lower_bound(false_alarm_rate / static_cast<double>(tests.size())) > 0;
    if (excess.value > 0) breaches.push_back(breach);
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

}  // namespace ltemimo::detector

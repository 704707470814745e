#include "driver_check/disturbance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/host/text.hpp"

namespace ltemimo::driver_check {
namespace {

class Suspects {
 public:
  Suspects(StreamCause cause, const Recording& recording, const Recording* baseline, const Comparison* comparison)
      : cause_{cause}, recording_{recording}, baseline_{comparison == nullptr ? nullptr : baseline} {
    if (comparison == nullptr) return;
    regressions_ = comparison->regressions();
    host_factor_ = comparison->host_factor();
  }

  /// Another process takes the card in slices of milliseconds, which can cause anything. One that was there for the
  /// baseline too may be an idle context, unless the card's own work has slowed.
  [[nodiscard]] std::string shared_card() const {
    const double others = card_reading(recording_, "other_processes", 1);
    // The driver starts faster while any process holds the GPU.
    if (cause_ == StreamCause::slow_start && others < card_reading(*baseline_, "other_processes", 0.5))
      return "The start is slower, but other processes kept the GPU awake for the baseline. Record it without them.";
    const bool as_before = baseline_ != nullptr && others <= card_reading(*baseline_, "other_processes", 1);
    if (others == 0 || (as_before && slowest_arithmetic() == nullptr)) return {};
    return fmt::format("The GPU is shared: up to {} other processes used it. Stop them, and check again.", others);
  }

  [[nodiscard]] std::string throttled_card() const {
    if (baseline_ == nullptr) return {};  // The rules hold at any clock.
    constexpr const char* advice = "Look at its clocks, cooling and power limit, and at who else uses it.";
    for (const char* key : {"sm_clock_mhz", "memory_clock_mhz"}) {
      const double before = card_reading(*baseline_, key, 0.5);
      const double now = card_reading(recording_, key, 0.5);
      if (now > 0 && before > 1.03 * now && accounts_for_all(before / now))
        return fmt::format("The GPU is throttled: {} went from {} to {}. {}", key, before, now, advice);
    }
    if (const Change* slow = slowest_arithmetic(); slow != nullptr && accounts_for_all(slow->factor))
      return fmt::format("The GPU is throttled or shared: its {} went from {:.0f} to {:.0f} us. {}",
                         slow->figure->words, slow->before, slow->after, advice);
    // Clocks that are cut in bursts may be back when they are read. The hardware's brake halves them, or more.
    if (was_throttled(recording_) && !was_throttled(*baseline_) && accounts_for_all(2))
      return fmt::format("The GPU is throttled, for NVML's reasons {}. {}",
                         card_reading(recording_, "throttle_reasons", 1), advice);
    return {};
  }

  [[nodiscard]] std::string slower_host() const {
    if (cause_ == StreamCause::slower_card || cause_ == StreamCause::blocking_launches) return {};
    // Half again as long is more than a clock that counts in ticks can make of it.
    if (const double stretch = host_mean(recording_, host_stretch); stretch > 1.5)
      return fmt::format("The host is busy: a thread had only {:.0f}% of its core. Stop other work, and check again.",
                         100 / stretch);
    if (baseline_ == nullptr || cause_ == StreamCause::slow_kernels) return {};
    constexpr const char* advice = "Record the baseline on this host.";
    // A probe keeps one core busy, the driver's callbacks a second, and the GPU's interrupts a third.
    // A program may need any number.
    if (const int cores = cores_of(recording_);
        cores > 0 && cores < cores_of(*baseline_) &&
        (cores < 3 || (!recording_.program.empty() && accounts_for_all(1.0 * cores_of(*baseline_) / cores))))
      return fmt::format("The host is slower: it has {} cores, and the baseline's had {}. {}", cores,
                         cores_of(*baseline_), advice);
    if (baseline_->host.empty() || recording_.host.empty()) {
      if (baseline_->setting("cpu").find(recording_.setting("cpu")) != std::string::npos || !accounts_for_all(2))
        return {};
      return fmt::format("The host may be slower: its processor is {}, and the baseline's was {}. {}",
                         in_quotes(recording_.setting("cpu")), in_quotes(baseline_->setting("cpu")), advice);
    }
    for (const Figure* figure : {&host_sorting, &host_system_call, &host_memory}) {
      if (!baseline_->host.contains(figure->key) || !recording_.host.contains(figure->key)) continue;
      const Estimate growth =
          mean_logarithm(recording_.host.at(figure->key)) - mean_logarithm(baseline_->host.at(figure->key));
      if (growth.lower_bound(false_alarm_rate) > std::log(1.05) && accounts_for_all(std::exp(growth.value)))
        return fmt::format("The host is slower: its {} went from {:.0f} to {:.0f} {}. {}", figure->words,
                           host_mean(*baseline_, *figure), host_mean(recording_, *figure), figure->unit, advice);
    }
    // A driver can slow every enqueue call too, but healthy machines of one kind have differed in those by half.
    if (is_of_another_card(*baseline_, recording_) && host_factor_ > 1.1 && host_factor_ < 2 &&
        accounts_for_all(host_factor_))
      return fmt::format("The host may be slower: the card is not the baseline's, and calls take {:.1f}x as long. {}",
                         host_factor_, advice);
    return {};
  }

 private:
  static double host_mean(const Recording& recording, const Figure& figure) {
    return recording.host.empty() ? 0 : geometric_mean(recording.host.at(figure.key));
  }
  static int cores_of(const Recording& recording) { return std::atoi(recording.setting("cpu_cores").c_str()); }

  [[nodiscard]] const Change* slowest_arithmetic() const {
    const auto found = std::ranges::find_if(regressions_, [](const Change& change) {
      return std::ranges::any_of(arithmetic_controls, [&](const Figure& each) { return change.figure == &each; });
    });
    return found == regressions_.end() ? nullptr : &*found;
  }

  /// Whether something that slowed by `factor` has moved half as much as the worst figure, on a logarithmic scale.
  /// Where a stream's callbacks stop keeping up, its latency leaps, so a latency counts only if nothing else moved.
  [[nodiscard]] bool accounts_for_all(double factor) const {
    const auto worst = std::ranges::find_if(regressions_, [](const Change& change) {
      return change.figure->kind != Kind::latency && change.figure->kind != Kind::tail;
    });
    if (regressions_.empty()) return false;
    const bool leads = worst != regressions_.end() && cause_ != StreamCause::stalls;
    return factor * factor >= (leads ? *worst : regressions_.front()).least_factor;
  }

  StreamCause cause_;
  const Recording& recording_;
  const Recording* baseline_;
  std::vector<Change> regressions_;  // The worst first.
  double host_factor_ = 1;
};

}  // namespace

double card_reading(const Recording& recording, const char* key, double fraction) {
  const auto found = recording.card.find(key);
  return found == recording.card.end() ? 0 : quantile(found->second, fraction);
}

bool was_throttled(const Recording& recording) {
  return card_reading(recording, "throttle_reasons", 1) >=
         4;  // The first two are idleness and the clocks that were asked for.
}

std::optional<Disturbance> find_disturbance(StreamCause cause, const Recording& recording, const Recording* baseline,
                                            const Comparison* comparison) {
  if (cause == StreamCause::busy_waiting) return std::nullopt;
  const Suspects suspects{cause, recording, baseline, comparison};
  for (const Disturbance& each : {Disturbance{StreamCause::shared_card, suspects.shared_card()},
                                  {StreamCause::slower_card, suspects.throttled_card()},
                                  {StreamCause::slower_host, suspects.slower_host()}}) {
    if (!each.sentence.empty()) return each;
  }
  return std::nullopt;
}

}  // namespace ltemimo::driver_check

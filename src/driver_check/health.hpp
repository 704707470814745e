#pragma once

// The rules of timing that hold on any healthy driver, so that they need no baseline.

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// Interleaving may take this many times the sum of its directions, plus `interleaving_slack_us`.
inline constexpr double interleaving_allowance = 1.5;
inline constexpr double interleaving_slack_us = 10;

/// A case that breaks a rule: on the average of the processes, or in one that breaks it in many cases.
struct Breach {
  StreamCause rule;  ///< Interleaving, or lost overlap.
  Case where;
  double measured;  ///< The time per TTI as a multiple of the directions' sum, or the overlap.
  double limit;     ///< Likewise.
  bool proven;      ///< The confidence interval lies beyond the limit.

  [[nodiscard]] double severity() const { return rule == StreamCause::interleaving ? measured : limit / measured; }
  [[nodiscard]] std::string text() const;
};

/// Of a recording of three processes or more. The worst first.
[[nodiscard]] std::vector<Breach> find_breaches(const Recording& recording);

/// An interleaved case's time per TTI over the sum of its directions'. Nothing if one of the three is missing.
[[nodiscard]] std::optional<double> interleaving_cost(const Recording& recording, const Case& where);

/// Whether it takes longer to enqueue this case's long kernels than empty ones, by half their length or more.
[[nodiscard]] bool launches_block(const Recording& recording, const Case& where);

}  // namespace ltemimo::driver_check

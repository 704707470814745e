#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// The chance that any of a family of bounds is wrong. Each bound gets an equal share of it (Bonferroni).
inline constexpr double false_alarm_rate = 0.05;

/// Of a figure's logarithm between processes. Samples that happen to agree better than this prove nothing more.
inline constexpr double least_deviation = 0.01;

[[nodiscard]] double geometric_mean(const std::vector<double>& samples);

/// One figure in two recordings.
struct Change {
  const Figure* figure;
  std::optional<Case> where;  ///< A control has none.
  double before = 0;          ///< A geometric mean, like the next.
  double after = 0;
  double factor = 1;        ///< Above 1 is worse, whichever way the figure runs.
  double least_factor = 1;  ///< Its lower confidence bound.
  bool regressed = false;
  bool within_wake_up = false;  ///< It would have regressed, but for the allowance for callbacks.

  [[nodiscard]] std::string text() const;
};

/// Every judged figure of two recordings of the whole matrix, each of three processes or more.
class Comparison {
 public:
  Comparison(const Recording& baseline, const Recording& recording, const StreamThresholds& thresholds);

  /// The worst first. If that one waits for callbacks, those within their allowance count too, as evidence of the
  /// cause.
  [[nodiscard]] std::vector<Change> regressions() const;

  /// Nothing if the matrix has no such case.
  [[nodiscard]] std::optional<double> factor(const Case& where, const Figure& figure) const;

  /// Why the lack of a regression is no pass; empty if it is one.
  [[nodiscard]] std::string doubt() const;

  /// The worst figure that only the allowance for callbacks excuses; empty if there is none.
  [[nodiscard]] std::string late_callbacks() const;

  [[nodiscard]] std::size_t size() const { return changes_.size(); }

 private:
  [[nodiscard]] bool beyond_thresholds(const Change& change, double factor, bool allow_wake_up = true) const;

  StreamThresholds thresholds_;
  std::vector<Change> changes_;
  int rogue_processes_;
};

}  // namespace ltemimo::driver_check

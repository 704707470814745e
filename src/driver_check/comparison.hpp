#pragma once

#include "core/statistics.hpp"
#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// The chance that any of a family of bounds is wrong. Each bound gets an equal share of it (Bonferroni).
inline constexpr double false_alarm_rate = 0.05;

/// Of a figure's logarithm between processes. Samples that happen to agree better than this prove nothing more.
inline constexpr double least_deviation = 0.01;

[[nodiscard]] double geometric_mean(const std::vector<double>& samples);

/// Why a figure counts as regressed.
enum class Evidence {
  own,        ///< It has passed the thresholds.
  lone_case,  ///< It has left its twins behind, which callbacks that come late would not do.
  all_cases,  ///< It has passed the lower threshold of a slowdown of all cases.
};

/// One figure in two recordings.
struct Change {
  const Figure* figure;
  std::optional<Case> where;  ///< Only a figure of the matrix has one.
  std::string subject{};      ///< Only a table's figure has one: its call or kernel.
  double before = 0;          ///< A geometric mean, like the next.
  double after = 0;
  double factor = 1;        ///< Above 1 is worse, whichever way the figure runs.
  double least_factor = 1;  ///< Its lower confidence bound.
  double drift = 1;         ///< The factor that healthy recordings may differ by.
  int slow_processes = 0;   ///< Outside the matrix: those that are far worse than any of the baseline.
  bool regressed = false;
  bool within_wake_up = false;  ///< It would have regressed, but for the allowance for callbacks.

  Evidence evidence = Evidence::own;

  [[nodiscard]] bool is_polled(const Figure& which) const {
    return figure == &which && where->completion == Completion::polling;
  }

  /// Its case, its subject, or the kind of figure that has neither.
  [[nodiscard]] std::string group() const;
  [[nodiscard]] std::string text() const;
};

/// Those that the recording has enough samples of, with nothing filled in.
[[nodiscard]] std::vector<Change> judged_figures(const Recording& recording);

/// Of a figure that the recording has.
[[nodiscard]] const std::vector<double>& samples_of(const Recording& recording, const Change& change);
/// Null unless there are enough to judge.
[[nodiscard]] const std::vector<double>* find_samples(const Recording& recording, const Change& change);

/// Of the logarithms of positive samples.
[[nodiscard]] Estimate mean_logarithm(std::vector<double> samples);

/// Whether the simulator's own kernels are the same in both, so that only the driver can have changed their times.
[[nodiscard]] bool have_same_kernels(const Recording& baseline, const Recording& recording);

/// Every judged figure that two recordings have in common. Neither lacks samples.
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

  /// Whether both recordings have a figure of this kind.
  [[nodiscard]] bool covers(Kind kind) const;

  /// How much slower the calls that wait only for the host have become.
  [[nodiscard]] double host_factor() const { return host_factor_; }

  [[nodiscard]] std::size_t size() const { return changes_.size(); }

 private:
  [[nodiscard]] bool beyond_thresholds(const Change& change, double factor, bool allow_wake_up = true) const;

  /// Of one member of the changes that `counts`.
  [[nodiscard]] double median_of(double Change::*member, const std::function<bool(const Change&)>& counts) const;

  void allow_for_drift(const Recording& baseline, const Recording& recording);

  /// It is in lone_cases.cpp, and the next two are in small_changes.cpp.
  void find_lone_cases(const Recording& baseline, const Recording& recording);
  void find_slowdown_of_all(const Recording& baseline, const Recording& recording);
  void find_cheap_and_costly_calls(const Recording& baseline, const Recording& recording);

  StreamThresholds thresholds_;
  std::vector<Change> changes_;
  int rogue_processes_;
  double host_factor_ = 1;
};

}  // namespace ltemimo::driver_check

#pragma once

#include <span>
#include <vector>

namespace ltemimo {

/// Interpolated between the two nearest ranks; 0 of no values.
[[nodiscard]] double quantile(std::vector<double> values, double fraction);
[[nodiscard]] double sorted_quantile(std::span<const double> values, double fraction);

/// Percentiles 0 to 100.
[[nodiscard]] std::vector<double> percentiles(std::vector<double> values);

/// Where a falling function passes `value`.
template <class Function>
double solve_falling(const Function& function, double value, double low, double high) {
  for (int halving = 0; halving < 24; ++halving) {
    const double middle = (low + high) / 2;
    (function(middle) > value ? low : high) = middle;
  }
  return high;
}

/// That the standard normal distribution exceeds `score`, and the inverse.
[[nodiscard]] double normal_tail(double score);
[[nodiscard]] double normal_score(double tail);

/// The t that Student's distribution exceeds with probability `tail`, which is under 1/2.
[[nodiscard]] double student_t(double tail, int degrees_of_freedom);

/// A mean of independent normal samples, or the difference of two.
struct Estimate {
  double value = 0;
  double variance = 0;  ///< The square of its standard error.
  double degrees_of_freedom = 0;

  /// The truth lies below this with probability `tail`.
  [[nodiscard]] double lower_bound(double tail) const;
};

/// Of two samples or more, whose standard deviation is taken to be at least `least_deviation`.
[[nodiscard]] Estimate estimate_mean(std::span<const double> samples, double least_deviation = 0);

/// Welch's: the variances need not be equal.
[[nodiscard]] Estimate operator-(const Estimate& a, const Estimate& b);

}  // namespace ltemimo

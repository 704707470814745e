#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ltemimo {
namespace {

/// P(|T| < sqrt(n) tan(theta)) for n degrees of freedom. With s and c the sine and cosine, it is a finite sum:
///   even n: s (1 + 1/2 c^2 + 1*3/(2*4) c^4 + ...), odd n: 2/pi (theta + s (c + 2/3 c^3 + ...)), each up to c^(n-2).
double central_probability(double theta, int n) {
  const double c = std::cos(theta);
  double sum = 0;
  double term = n % 2 == 0 ? 1 : c;
  for (int power = n % 2; power <= n - 2; power += 2) {
    sum += term;
    term *= c * c * (power + 1) / (power + 2);
  }
  return n % 2 == 0 ? std::sin(theta) * sum : 2 / std::numbers::pi * (theta + std::sin(theta) * sum);
}

}  // namespace

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return sorted_quantile(values, fraction);
}

double sorted_quantile(std::span<const double> values, double fraction) {
  if (values.empty()) return 0;
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], position - std::floor(position));
}

std::vector<double> percentiles(std::vector<double> values) {
  std::ranges::sort(values);
  std::vector<double> curve(101);
  for (int percent = 0; percent <= 100; ++percent) curve[percent] = sorted_quantile(values, percent / 100.0);
  return curve;
}

double normal_tail(double score) { return std::erfc(score / std::numbers::sqrt2) / 2; }

double normal_score(double tail) { return solve_falling(normal_tail, tail, -8, 8); }

double student_t(double tail, int degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = std::midpoint(low, high);
    (central_probability(middle, degrees_of_freedom) < 1 - 2 * tail ? low : high) = middle;
  }
  return std::sqrt(degrees_of_freedom) * std::tan(high);
}

double Estimate::lower_bound(double tail) const {
  // Rounding the degrees down errs towards a wider interval.
  return value - student_t(tail, std::max(static_cast<int>(degrees_of_freedom + 1e-9), 1)) * std::sqrt(variance);
}

Estimate estimate_mean(std::span<const double> samples, double least_deviation) {
  const auto n = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / n;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return {mean, std::max(squares / (n - 1), least_deviation * least_deviation) / n, n - 1};
}

Estimate operator-(const Estimate& a, const Estimate& b) {
  const double variance = a.variance + b.variance;
  // Welch and Satterthwaite.
  const double spread = a.variance * a.variance / a.degrees_of_freedom + b.variance * b.variance / b.degrees_of_freedom;
  return {a.value - b.value, variance, spread > 0 ? variance * variance / spread : 1};
}

}  // namespace ltemimo

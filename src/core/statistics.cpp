#include "core/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace ltemimo {
namespace {

namespace policies = boost::math::policies;
/// It stays in double precision, since a large drop asks for millions of tails, and passes a NaN on.
using Normal = boost::math::normal_distribution<
    double, policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>>>;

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

double normal_tail(double score) { return cdf(complement(Normal{}, score)); }

double normal_score(double tail) { return boost::math::quantile(complement(Normal{}, tail)); }

double student_t(double tail, int degrees_of_freedom) {
  return boost::math::quantile(complement(boost::math::students_t{static_cast<double>(degrees_of_freedom)}, tail));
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

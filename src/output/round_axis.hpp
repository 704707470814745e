#pragma once

#include <algorithm>
#include <cmath>

namespace ltemimo {

/// About five steps of a round size, which cover some values.
struct RoundAxis {
  RoundAxis(double least, double most) {
    const double rough_step = std::max(most - least, 0.01) / 5;
    const double decade = std::pow(10, std::floor(std::log10(rough_step)));
    step = decade * (rough_step > 5 * decade ? 10 : rough_step > 2 * decade ? 5 : 2);
    low = step * std::floor(least / step);
    steps = std::max(static_cast<int>(std::ceil((most - low) / step - 1e-9)), 1);
  }

  [[nodiscard]] double tick(int i) const { return low + i * step; }
  /// How far along it a value lies, 0 to 1.
  [[nodiscard]] double share(double value) const { return (value - low) / (steps * step); }

  double low;
  double step;
  int steps;
};

}  // namespace ltemimo

#include "channel/gaussian_field.hpp"

#include <algorithm>
#include <array>
#include "core/interpolate.hpp"
#include "core/pack.hpp"

namespace ltemimo {

/// The last thousandth of the power, far finer than any user's movement, is held.
GaussianField::GaussianField(double correlation_distance_m, RandomStream random, const GroundFrame& frame)
    : GaussianField{correlation_distance_m, random, frame,
                    [](double above) { return std::sqrt(std::pow(std::max(above, 1e-3), -2) - 1); }} {}

GaussianField GaussianField::smooth(double correlation_distance_m, RandomStream random, const GroundFrame& frame) {
  return {correlation_distance_m, random, frame, [](double above) { return 2 * std::sqrt(-std::log(above)); }};
}

GaussianField::GaussianField(double correlation_distance_m, RandomStream random, const GroundFrame& frame,
                             double (*wave_number)(double above)) {
  for (int wave = 0; wave < waves; ++wave) {
    // One wave comes from each slice of equal power.
    const double rad_per_m = wave_number((wave + random.uniform()) / waves) / correlation_distance_m;
    const Point on_ground = Point::polar(rad_per_m / (2 * std::numbers::pi), random.uniform(0, 360));
    const Point turns_per_m = on_ground.turned(-frame.turn_deg);
    turns_per_m_x_[wave] = static_cast<float>(turns_per_m.x);
    turns_per_m_y_[wave] = static_cast<float>(turns_per_m.y);
    phase_turns_[wave] = static_cast<float>(std::fmod(random.uniform() + on_ground.dot(frame.origin_m), 1));
  }
}

double GaussianField::at(Point place) const {
  const float x = fold(place.x);
  const float y = fold(place.y);
  float total = 0;
  vectorised([&] {
    using L = Lanes<Pack>;
    Pack sum = 0;
    for (int i = 0; i < waves; i += L::count) {
      sum += wave<Pack>(L::load(turns_per_m_x_ + i), L::load(turns_per_m_y_ + i), L::load(phase_turns_ + i), x, y);
    }
    total = lane_sum(sum);
  });
  return total * std::sqrt(2.0 / waves);
}

double level_of_share(double share) {
  // Over t = sqrt(-2 ln q), the level beyond which the tail q lies is nearly a straight line.
  constexpr int steps_per_unit = 64;
  static const auto levels = [] {
    std::array<float, 8 * steps_per_unit> table{};
    for (std::size_t i = 1; i < table.size(); ++i) {
      const double t = static_cast<double>(i) / steps_per_unit;
      double level = 0;
      for (int halving = 0; halving < 32; ++halving)
        level += std::ldexp(std::erfc(level / std::numbers::sqrt2) / 2 > std::exp(-t * t / 2) ? 4 : -4, -halving);
      table[i] = static_cast<float>(level);
    }
    return table;
  }();
  constexpr double out_of_reach = 1e6;
  const double tail = std::min(share, 1 - share);
  const double level = tail <= 0 ? out_of_reach
                                 : interpolate(levels.data(), levels.size(),
                                               static_cast<float>(std::sqrt(-2 * std::log(tail)) * steps_per_unit));
  return share < 0.5 ? -level : level;
}

}  // namespace ltemimo

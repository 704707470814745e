#include "channel/gaussian_field.hpp"

#include "core/pack.hpp"

namespace ltemimo {

GaussianField::GaussianField(double correlation_distance_m, RandomStream random) {
  for (int wave = 0; wave < waves; ++wave) {
    // The spectrum of exp(-r / d) has the share 1 - 1 / sqrt(1 + (k d)^2) of its power below wave number k. One wave
    // comes from each slice of equal power. The last thousandth, far finer than any user's movement, is held.
    const double above = std::max((wave + random.uniform()) / waves, 1e-3);
    const double wave_number = std::sqrt(1 / (above * above) - 1) / correlation_distance_m;
    const Point turns_per_m = Point::polar(wave_number / (2 * std::numbers::pi), random.uniform(0, 360));
    turns_per_m_x_[wave] = static_cast<float>(turns_per_m.x);
    turns_per_m_y_[wave] = static_cast<float>(turns_per_m.y);
    phase_turns_[wave] = static_cast<float>(random.uniform());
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

}  // namespace ltemimo

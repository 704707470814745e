#include "network/gaussian_field.hpp"

#include <algorithm>
#include "core/pack.hpp"
#include "core/statistics.hpp"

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
  float value = 0;
  vectorised([&] { value = at<float, Pack>(fold(place.x), fold(place.y)); });
  return value;
}

double GaussianField::uniform_at(Point place) const { return normal_tail(-at(place)); }

FieldLevels::FieldLevels() {
  for (int i = 1; i < entries; ++i)
    levels_[i] = static_cast<float>(normal_score(std::exp(-std::pow(1.0 * i / steps_per_unit, 2) / 2)));
}

const FieldLevels& field_levels() {
  static const FieldLevels levels;
  return levels;
}

}  // namespace ltemimo

#pragma once

#include "channel/deployment.hpp"
#include "core/random.hpp"

namespace ltemimo {

/// A random field over the plane with mean 0, variance 1 and autocorrelation exp(-distance / correlation distance).
/// It is a sum of plane waves, so it has a value everywhere and needs no map.
class GaussianField {
 public:
  GaussianField() = default;
  GaussianField(double correlation_distance_m, RandomStream random);

  [[nodiscard]] double at(Point place) const;

 private:
  static constexpr int waves = 64;

  float turns_per_m_x_[waves]{};
  float turns_per_m_y_[waves]{};
  float phase_turns_[waves]{};
};

}  // namespace ltemimo

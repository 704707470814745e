#pragma once

#include "network/gaussian_field.hpp"
#include "scenario/model_defaults.hpp"

namespace ltemimo {

/// What an indoor user's building adds to a link, TR 38.901 §7.4.3.1.
struct Building {
  enum class Wall { low_loss, high_loss, fixed };
  Wall wall = Wall::fixed;
  double depth_m = 0;
  double deviation_db = 0;

  [[nodiscard]] double loss_db(double frequency_ghz) const;
};

/// TR 38.901 §7.4.3.2, from a field's value.
template <class Real>
LTEMIMO_HOST_DEVICE Real car_loss_db(Real normal) {
  return normal * 5.0F + 9.0F;
}

/// The buildings and cars that users are in, as fields over the ground (TR 38.901 §7.6.3.3).
struct Shelter {
  Shelter(DropSeed seed, const GroundFrame& frame);

  [[nodiscard]] Building building(Point place, Walls walls, double high_loss_fraction) const;

  GaussianField wall;
  GaussianField deviation;
  GaussianField depth;
  GaussianField car_loss;
  GaussianField cars;  ///< Where a map has them.
};

}  // namespace ltemimo

#pragma once

#include "core/lanes.hpp"
#include "core/units.hpp"

namespace ltemimo {

/// One site, and users of one height at a distance in each lane.
template <class Real>
struct LinkGeometry {
  Real distance_m{0};  ///< Horizontal.
  float site_height_m = 0;
  float user_height_m = 0;
};

/// log10, as the models' tables write it. It is held above 0.
template <class Real>
LTEMIMO_HOST_DEVICE Real lg(Real value) {
  return binary_log(at_least(value, Real{1e-30F})) * (0.1F / log2_per_db);
}

/// Its inverse, held within single precision.
template <class Real>
LTEMIMO_HOST_DEVICE Real ten_to(Real exponent) {
  return binary_exp(at_most(at_least(exponent, Real{-30}), Real{30}) * (10 * log2_per_db));
}

}  // namespace ltemimo

#pragma once

// The chance of line of sight, from TR 38.901 Table 7.4.2-1 and its forerunners in M.2135, and the soft state.

#include "propagation/models/link_geometry.hpp"

namespace ltemimo {

enum class LosLaw { never, uma, umi, rma, open_office, mixed_office, m2135_inh };

namespace los_law {

/// 1 up to `start_m`.
template <class Real>
LTEMIMO_HOST_DEVICE Real falling(Real distance_m, float start_m, float decay_m) {
  return binary_exp(at_least(at_least(distance_m - start_m, Real{0}) * (-1 / (ln_2 * decay_m)), Real{-100}));
}

template <class Real>
LTEMIMO_HOST_DEVICE Real urban(Real distance_m, float decay_m) {
  const Real decay = falling(distance_m, 0, decay_m);
  return select(distance_m > 18.0F, (Real{1} - decay) * 18.0F / at_least(distance_m, Real{18}) + decay, Real{1});
}

/// C(d, hUT): how much likelier a high user of UMa is to see over the roofs.
template <class Real>
LTEMIMO_HOST_DEVICE Real height_advantage(const LinkGeometry<Real>& link) {
  if (link.user_height_m <= 13) return Real{0};
  const float height = (link.user_height_m - 13) / 10;
  const Real hundreds = link.distance_m * 0.01F;
  return select(
      link.distance_m > 18.0F,
      hundreds * hundreds * hundreds * falling(link.distance_m, 0, 150) * (1.25F * height * square_root(height)),
      Real{0});
}

template <class Real>
LTEMIMO_HOST_DEVICE Real probability(LosLaw law, const LinkGeometry<Real>& link) {
  const Real d = link.distance_m;
  switch (law) {
    case LosLaw::uma:
      return at_most(urban(d, 63) * (height_advantage(link) + 1.0F), Real{1});
    case LosLaw::umi:
      return urban(d, 36);
    case LosLaw::rma:
      return falling(d, 10, 1000);
    case LosLaw::open_office:
      return select(d > 49.0F, falling(d, 49, 211.7F) * 0.54F, falling(d, 5, 70.8F));
    case LosLaw::mixed_office:
      return select(d < 6.5F, falling(d, 1.2F, 4.7F), falling(d, 6.5F, 32.6F) * 0.32F);
    case LosLaw::m2135_inh:
      return select(d < 37.0F, falling(d, 18, 27), Real{0.5F});
    default:
      return Real{0};
  }
}

}  // namespace los_law

/// The weight of the channel in line of sight, in power: the square of the soft state of TR 38.901 §7.6.3.3. The other
/// state has the rest. `margin` is the site's field plus the level of the chance of sight.
template <class Real>
LTEMIMO_HOST_DEVICE Real soft_line_of_sight(Real margin, float steepness) {
  constexpr float past_rounding = 1.000001F;  // So that a state that is certain is whole.
  const Real state =
      at_most(at_least(angle_rad(margin * steepness, Real{1}) * (2 / two_pi * past_rounding) + 0.5F, Real{0}), Real{1});
  return state * state;
}

}  // namespace ltemimo

#pragma once

#include "propagation/models/departure_zenith.hpp"
#include "propagation/models/line_of_sight.hpp"
#include "propagation/models/path_loss.hpp"

namespace ltemimo {

/// A model's closed-form laws, for any geometry. Outside their range they are held or extrapolated, and stay finite.
struct ModelLaws {
  PathLossLaw path_loss;
  LosLaw line_of_sight;
  ZenithLaw zenith;
  float lowest_user_m;  ///< A user's height is held between this and the next.
  float highest_user_m;
  float nearest_m;        ///< The path loss stops here.
  bool high_environment;  ///< hE may be above 1 m.

  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE LinkGeometry<Real> held(LinkGeometry<Real> link) const {
    link.user_height_m = at_most(at_least(link.user_height_m, lowest_user_m), highest_user_m);
    return link;
  }

  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real los_probability(const LinkGeometry<Real>& link) const {
    return los_law::probability(line_of_sight, held(link));
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE bool environment_varies(float user_height_m) const {
    return high_environment && user_height_m > 13;
  }

  /// The effective height of the environment, hE in note 1 of TR 38.901 Table 7.4.1-1. `uniform` is from 0 to 1.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real environment_height_m(const LinkGeometry<Real>& link, Real uniform) const {
    // One of 12, 15, ..., hUT - 1.5.
    const float choices = floorf((held(link).user_height_m - 1.5F - 12) / 3) + 1;
    if (!environment_varies(link.user_height_m) || choices <= 0) return Real{1};
    const Real low = Real{1} / (los_law::height_advantage(held(link)) + 1.0F);
    const Real choice =
        at_most((Real{1} - uniform) * choices / at_least(Real{1} - low, Real{1e-30F}), Real{choices - 0.5F});
    const Real height_m = nearest_integer(choice - 0.5F) * 3.0F + 12.0F;
    return select(uniform > low, select(height_m < link.site_height_m, height_m, Real{1}), Real{1});
  }

  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real path_loss_db(bool los, const LinkGeometry<Real>& link, float frequency_ghz,
                                                      Real environment_m) const {
    constexpr float lowest_site_m = 1.5F;  // Above the environment, or the breakpoint would be negative.
    return PathLoss<Real>{los,
                          at_least(link.distance_m, Real{nearest_m}),
                          link.site_height_m - link.user_height_m,
                          at_least(link.site_height_m, lowest_site_m),
                          held(link).user_height_m,
                          environment_m,
                          frequency_ghz}
        .db(path_loss);
  }
};

}  // namespace ltemimo

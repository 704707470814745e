#pragma once

// The spread and the offset of a link's departure zenith: TR 38.901 Tables 7.5-7 to 7.5-10, and their forerunners in
// TR 36.873.

#include "propagation/models/link_geometry.hpp"

namespace ltemimo {

enum class ZenithLaw { planar, uma, umi, rma, inh, tr36873_uma, tr36873_umi };

template <class Real>
struct DepartureZenith {
  Real mean_lg_spread{0};
  float sigma_lg_spread = 0;
  Real offset_deg{0};
};

template <class Real>
LTEMIMO_HOST_DEVICE DepartureZenith<Real> departure_zenith(ZenithLaw law, const LinkGeometry<Real>& link, bool los,
                                                           bool through_wall, float ghz) {
  const float above_street_m = link.user_height_m - 1.5F;
  // A low user counts as far from the site's height only in line of sight.
  const float rise_m = link.user_height_m - link.site_height_m;
  const float above_site_m = at_least(rise_m, los ? -rise_m : 0.0F);
  const auto mean = [&](float floor, float per_km, float constant) {
    return at_least(link.distance_m * (per_km / 1000) + constant, Real{floor});
  };
  const auto power_law_deg = [&](float nearest_m, float slope, float constant) {
    return ten_to(lg(at_least(link.distance_m, Real{nearest_m})) * slope + constant);
  };
  switch (law) {
    case ZenithLaw::uma:
    case ZenithLaw::tr36873_uma: {
      if (los) return {mean(-0.5F, -2.1F, 0.75F - 0.01F * above_street_m), 0.4F, Real{0}};
      const float lg_f = lg(ghz);
      return {mean(-0.5F, -2.1F, 0.9F - 0.01F * above_street_m), 0.49F,
              law == ZenithLaw::uma
                  ? Real{7.66F * lg_f - 5.96F} -
                        power_law_deg(25, 0.208F * lg_f - 0.782F, 2.03F - 0.13F * lg_f - 0.07F * above_street_m)
                  : -power_law_deg(10, -0.62F, 1.93F - 0.07F * above_street_m)};
    }
    case ZenithLaw::umi:
      if (los) return {mean(-0.21F, -14.8F, 0.83F + 0.01F * above_site_m), 0.35F, Real{0}};
      return {mean(-0.5F, -3.1F, 0.2F + 0.01F * above_site_m), 0.35F, -power_law_deg(10, -1.5F, 3.3F)};
    case ZenithLaw::tr36873_umi:
      if (los) return {mean(-0.5F, -2.1F, 0.75F + 0.01F * above_site_m), 0.4F, Real{0}};
      return {mean(-0.5F, -2.1F, 0.9F + 0.01F * above_site_m), 0.6F, -power_law_deg(10, -0.55F, 1.6F)};
    case ZenithLaw::rma:
      if (los && !through_wall) return {mean(-1, -0.17F, 0.22F - 0.01F * above_street_m), 0.34F, Real{0}};
      return {mean(-1, -0.19F, 0.28F - 0.01F * above_street_m), 0.3F,
              (angle_rad(Real{31.5F}, link.distance_m) - angle_rad(Real{33.5F}, link.distance_m)) * (360 / two_pi)};
    case ZenithLaw::inh:
      if (!los) return {Real{1.08F}, 0.36F, Real{0}};
      return {Real{2.228F - 1.43F * lg(1 + ghz)}, 0.3F + 0.13F * lg(1 + ghz), Real{0}};
    default:
      return {};
  }
}

}  // namespace ltemimo

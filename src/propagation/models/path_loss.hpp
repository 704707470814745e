#pragma once

// The laws of path loss, in dB.

#include "propagation/models/link_geometry.hpp"

namespace ltemimo {

enum class PathLossLaw {
  uma,  ///< TR 38.901 Table 7.4.1-1, like the next three.
  umi,
  rma,
  inh,
  tr36873_uma,
  tr36873_umi,
  m2135_inh,
  m2135_umi,
  m2135_uma,
  m2135_rma,
  macro_case,  ///< Cases 1 and 3 of TR 25.814 and TR 36.814.
  hata_urban,
  hata_large_city,
  hata_suburban,
  hata_open,
  cost231,
  cost231_metropolitan,
};

LTEMIMO_HOST_DEVICE float wavelengths_per_m(float ghz) { return ghz * static_cast<float>(1e9 / light_speed_m_per_s); }

/// 2 pi hBS hUT / lambda, beyond which the rural laws steepen.
LTEMIMO_HOST_DEVICE float rural_breakpoint_m(float site_m, float user_m, float ghz) {
  return two_pi * site_m * user_m * wavelengths_per_m(ghz);
}

/// A path that is already held within its model's range.
template <class Real>
struct PathLoss {
  bool los;
  Real d2_m;  ///< Horizontal.
  float rise_m;
  float site_m;
  float user_m;
  Real environment_m;  ///< hE
  float ghz;

  Real d3_m = square_root(d2_m * d2_m + rise_m * rise_m);
  Real lg_d2 = lg(d2_m);
  Real lg_d3 = lg(d3_m);
  float lg_ghz = lg(ghz);

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real db(PathLossLaw law) const {
    switch (law) {
      case PathLossLaw::uma:
        return either(urban_los(28, 22), lg_d3 * 39.08F + (13.54F + 20 * lg_ghz - 0.6F * (user_m - 1.5F)));
      case PathLossLaw::umi:
        return either(urban_los(32.4F, 21), lg_d3 * 35.3F + (22.4F + 21.3F * lg_ghz - 0.3F * (user_m - 1.5F)));
      case PathLossLaw::rma:
        return either(rural_los(d3_m, lg_d3), macro_nlos(lg_d3, rural_buildings_m, user_m));
      case PathLossLaw::inh: {
        const Real held = at_least(lg_d3, Real{0});
        return either(held * 17.3F + (32.4F + 20 * lg_ghz), held * 38.3F + (17.3F + 24.9F * lg_ghz));
      }
      case PathLossLaw::tr36873_uma:
        return either(urban_los(28, 22), macro_nlos(lg_d3, urban_buildings_m, 1.5F) - 0.6F * (user_m - 1.5F));
      case PathLossLaw::tr36873_umi:
        return either(urban_los(28, 22), micro_nlos(lg_d3) - 0.3F * (user_m - 1.5F));
      case PathLossLaw::m2135_inh:
        return (los ? lg_d2 * 16.9F + 32.8F : lg_d2 * 43.3F + 11.5F) + 20 * lg_ghz;
      case PathLossLaw::m2135_umi:
        return los ? m2135_urban_los() : micro_nlos(lg_d2);
      case PathLossLaw::m2135_uma:
        return los ? m2135_urban_los() : macro_nlos(lg_d2, urban_buildings_m, user_m);
      case PathLossLaw::m2135_rma:
        return los ? rural_los(d2_m, lg_d2) : macro_nlos(lg_d2, rural_buildings_m, user_m);
      case PathLossLaw::macro_case:
        // It is defined at 0.9 and 2 GHz alone. Other carriers take the line through those two in log f.
        return (lg_d2 - 3.0F) * 37.6F + (120.9F + (128.1F - 120.9F) * lg(ghz / 0.9F) / lg(2 / 0.9F));
      default:
        return hata(law);
    }
  }

  static constexpr float street_m = 20;
  static constexpr float urban_buildings_m = 20;
  static constexpr float rural_buildings_m = 5;

  /// In the 3D models a blocked path never loses less than a clear one.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real either(Real los_db, Real nlos_db) const {
    return los ? los_db : at_least(los_db, nlos_db);
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real urban_breakpoint_m() const {
    return (Real{site_m} - environment_m) * (Real{user_m} - environment_m) * (4 * wavelengths_per_m(ghz));
  }

  /// The two slopes of the 3D models, which meet at the breakpoint.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real urban_los(float intercept_db, float near_slope) const {
    const Real breakpoint_m = urban_breakpoint_m();
    const Real far_db = lg_d3 * 40.0F - lg(breakpoint_m * breakpoint_m + rise_m * rise_m) * ((40 - near_slope) / 2);
    return select(d2_m > breakpoint_m, far_db, lg_d3 * near_slope) + (intercept_db + 20 * lg_ghz);
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real m2135_urban_los() const {
    return select(d2_m > urban_breakpoint_m(),
                  lg_d2 * 40.0F + (7.8F - 18 * lg((site_m - 1) * (user_m - 1)) + 2 * lg_ghz),
                  lg_d2 * 22.0F + (28 + 20 * lg_ghz));
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real rural_los(Real d_m, Real lg_d) const {
    const float lg_buildings = lg(rural_buildings_m);
    const float height_term = ten_to(1.72F * lg_buildings);
    const float base_db = 20 * lg(20 * two_pi * ghz / 3) - at_most(0.044F * height_term, 14.77F);
    const float slope = 20 + at_most(0.03F * height_term, 10.0F);
    const float breakpoint_m = rural_breakpoint_m(site_m, user_m, ghz);
    const float lg_breakpoint = lg(breakpoint_m);
    const Real far_db = (lg_d - lg_breakpoint) * 40.0F + (slope * lg_breakpoint + 0.002F * lg_buildings * breakpoint_m);
    return select(d2_m > Real{breakpoint_m}, far_db, lg_d * slope + d_m * (0.002F * lg_buildings)) + base_db;
  }

  /// Hata's a(hUT) in a large city: the gain of a higher user.
  [[nodiscard]] LTEMIMO_HOST_DEVICE static float large_city_gain_db(float height_m) {
    const float lg_height = lg(11.75F * height_m);
    return 3.2F * lg_height * lg_height - 4.97F;
  }

  /// Over the roofs. It holds for sites from 10 m up, and would fall without limit below that.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real macro_nlos(Real lg_d, float buildings_m, float height_m) const {
    const float held_m = at_least(site_m, 10.0F);
    const float lg_site = lg(held_m);
    const float roofs = buildings_m / held_m;
    return (lg_d - 3.0F) * (43.42F - 3.1F * lg_site) +
           (161.04F - 7.1F * lg(street_m) + 7.5F * lg(buildings_m) - (24.37F - 3.7F * roofs * roofs) * lg_site +
            20 * lg_ghz - large_city_gain_db(height_m));
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real micro_nlos(Real lg_d) const { return lg_d * 36.7F + (22.7F + 26 * lg_ghz); }

  /// Hata's laws, and COST-231's of the same form. Well short of their least distance of 1 km, they would lose less
  /// than free space does.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real hata(PathLossLaw law) const {
    const float lg_mhz = lg_ghz + 3;
    const bool cost231 = law == PathLossLaw::cost231 || law == PathLossLaw::cost231_metropolitan;
    const bool large_city = law == PathLossLaw::hata_large_city || law == PathLossLaw::cost231_metropolitan;
    float relief_db =
        large_city ? large_city_gain_db(user_m) : (1.1F * lg_mhz - 0.7F) * user_m - (1.56F * lg_mhz - 0.8F);
    if (law == PathLossLaw::hata_suburban) relief_db += 2 * (lg_mhz - lg(28.0F)) * (lg_mhz - lg(28.0F)) + 5.4F;
    if (law == PathLossLaw::hata_open) relief_db += 4.78F * lg_mhz * lg_mhz - 18.33F * lg_mhz + 40.94F;
    if (law == PathLossLaw::cost231_metropolitan) relief_db -= 3;
    const float lg_site = lg(site_m);
    const float at_1_km_db =
        (cost231 ? 46.3F + 33.9F * lg_mhz : 69.55F + 26.16F * lg_mhz) - 13.82F * lg_site - relief_db;
    return at_least((lg_d2 - 3.0F) * (44.9F - 6.55F * lg_site) + at_1_km_db,
                    (lg_d3 + lg(2 * two_pi * wavelengths_per_m(ghz))) * 20.0F);
  }
};

}  // namespace ltemimo

#include "channel/path_loss.hpp"

#include <algorithm>

#include "core/units.hpp"

namespace ltemimo::path_loss {
namespace {

double lg(double x) { return std::log10(x); }

double urban_breakpoint_m(const Path& p) {
  return 4 * (p.site_m - p.environment_m) * (p.user_m - p.environment_m) / wavelength_m(p.ghz);
}

/// The two slopes of the 3D models, which meet at the breakpoint.
double urban_los(const Path& p, double intercept_db, double near_slope) {
  const double breakpoint_m = urban_breakpoint_m(p);
  const double base_db = intercept_db + 20 * lg(p.ghz);
  if (p.d2_m <= breakpoint_m) return base_db + near_slope * lg(p.d3_m);
  const double squared_rise = p.d3_m * p.d3_m - p.d2_m * p.d2_m;
  return base_db + 40 * lg(p.d3_m) - (40 - near_slope) / 2 * lg(breakpoint_m * breakpoint_m + squared_rise);
}

double m2135_urban_los(const Path& p) {
  if (p.d2_m <= urban_breakpoint_m(p)) return 28 + 22 * lg(p.d2_m) + 20 * lg(p.ghz);
  return 7.8 + 40 * lg(p.d2_m) - 18 * lg((p.site_m - 1) * (p.user_m - 1)) + 2 * lg(p.ghz);
}

constexpr double street_m = 20;
constexpr double urban_buildings_m = 20;
constexpr double rural_buildings_m = 5;

double rural_los(const Path& p, double d_m) {
  const double height_term = std::pow(rural_buildings_m, 1.72);
  const auto near = [&](double m) {
    return 20 * lg(40 * std::numbers::pi * m * p.ghz / 3) + std::min(0.03 * height_term, 10.0) * lg(m) -
           std::min(0.044 * height_term, 14.77) + 0.002 * m * lg(rural_buildings_m);
  };
  const double breakpoint_m = rural_breakpoint_m(p.site_m, p.user_m, p.ghz);
  return p.d2_m <= breakpoint_m ? near(d_m) : near(breakpoint_m) + 40 * lg(d_m / breakpoint_m);
}

/// Hata's a(hUT), the gain of a higher user.
double large_city_gain_db(double user_m) { return 3.2 * std::pow(lg(11.75 * user_m), 2) - 4.97; }
double medium_city_gain_db(const Path& p) {
  const double lg_mhz = lg(1000 * p.ghz);
  return (1.1 * lg_mhz - 0.7) * p.user_m - (1.56 * lg_mhz - 0.8);
}

/// Over the roofs. It holds for sites from 10 m up, and would fall without limit below that.
double macro_nlos(const Path& p, double d_m, double buildings_m, double user_m) {
  const double site_m = std::max(p.site_m, 10.0);
  return 161.04 - 7.1 * lg(street_m) + 7.5 * lg(buildings_m) -
         (24.37 - 3.7 * std::pow(buildings_m / site_m, 2)) * lg(site_m) + (43.42 - 3.1 * lg(site_m)) * (lg(d_m) - 3) +
         20 * lg(p.ghz) - large_city_gain_db(user_m);
}

double micro_nlos(const Path& p, double d_m) { return 22.7 + 36.7 * lg(d_m) + 26 * lg(p.ghz); }

/// In the 3D models a blocked path never loses less than a clear one.
double either(const Path& p, double los_db, double nlos_db) { return p.los ? los_db : std::max(los_db, nlos_db); }

/// Well short of their least distance of 1 km, these laws would lose less than free space does.
double hata_form(const Path& p, double constant_db, double frequency_slope) {
  const double loss_db = constant_db + frequency_slope * lg(1000 * p.ghz) - 13.82 * lg(p.site_m) +
                         (44.9 - 6.55 * lg(p.site_m)) * lg(p.d2_m / 1000);
  return std::max(loss_db, 20 * lg(4 * std::numbers::pi * p.d3_m / wavelength_m(p.ghz)));
}

double hata(const Path& p, double relief_db) { return hata_form(p, 69.55 - relief_db, 26.16); }

}  // namespace

double rural_breakpoint_m(double site_m, double user_m, double ghz) {
  return 2 * std::numbers::pi * site_m * user_m / wavelength_m(ghz);
}

double uma(const Path& p) {
  return either(p, urban_los(p, 28, 22), 13.54 + 39.08 * lg(p.d3_m) + 20 * lg(p.ghz) - 0.6 * (p.user_m - 1.5));
}
double umi(const Path& p) {
  return either(p, urban_los(p, 32.4, 21), 22.4 + 35.3 * lg(p.d3_m) + 21.3 * lg(p.ghz) - 0.3 * (p.user_m - 1.5));
}
double rma(const Path& p) {
  return either(p, rural_los(p, p.d3_m), macro_nlos(p, p.d3_m, rural_buildings_m, p.user_m));
}
double inh(const Path& p) {
  const double lg_d3 = lg(std::max(p.d3_m, 1.0));
  return either(p, 32.4 + 17.3 * lg_d3 + 20 * lg(p.ghz), 17.3 + 38.3 * lg_d3 + 24.9 * lg(p.ghz));
}

double tr36873_uma(const Path& p) {
  return either(p, urban_los(p, 28, 22), macro_nlos(p, p.d3_m, urban_buildings_m, 1.5) - 0.6 * (p.user_m - 1.5));
}
double tr36873_umi(const Path& p) {
  return either(p, urban_los(p, 28, 22), micro_nlos(p, p.d3_m) - 0.3 * (p.user_m - 1.5));
}

double m2135_inh(const Path& p) {
  return (p.los ? 32.8 + 16.9 * lg(p.d2_m) : 11.5 + 43.3 * lg(p.d2_m)) + 20 * lg(p.ghz);
}
double m2135_umi(const Path& p) { return p.los ? m2135_urban_los(p) : micro_nlos(p, p.d2_m); }
double m2135_uma(const Path& p) {
  return p.los ? m2135_urban_los(p) : macro_nlos(p, p.d2_m, urban_buildings_m, p.user_m);
}
double m2135_rma(const Path& p) {
  return p.los ? rural_los(p, p.d2_m) : macro_nlos(p, p.d2_m, rural_buildings_m, p.user_m);
}

double macro_case(const Path& p) {
  // It is defined at 0.9 and 2 GHz alone. Other carriers take the line through those two in log f.
  return std::lerp(120.9, 128.1, lg(p.ghz / 0.9) / lg(2 / 0.9)) + 37.6 * lg(p.d2_m / 1000);
}

double hata_urban(const Path& p) { return hata(p, medium_city_gain_db(p)); }
double hata_large_city(const Path& p) { return hata(p, large_city_gain_db(p.user_m)); }
double hata_suburban(const Path& p) {
  return hata(p, medium_city_gain_db(p) + 2 * std::pow(lg(1000 * p.ghz / 28), 2) + 5.4);
}
double hata_open(const Path& p) {
  const double lg_mhz = lg(1000 * p.ghz);
  return hata(p, medium_city_gain_db(p) + 4.78 * lg_mhz * lg_mhz - 18.33 * lg_mhz + 40.94);
}
double cost231(const Path& p) { return hata_form(p, 46.3 - medium_city_gain_db(p), 33.9); }
double cost231_metropolitan(const Path& p) { return hata_form(p, 46.3 - large_city_gain_db(p.user_m) + 3, 33.9); }

}  // namespace ltemimo::path_loss

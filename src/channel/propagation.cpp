#include "channel/propagation.hpp"

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace ltemimo {
namespace {

double lg(double x) { return std::log10(x); }

double held_user_height_m(const LinkGeometry& geometry) {
  return std::clamp(geometry.user_height_m, min_user_height_m, max_user_height_m);
}

/// C(d, hUT): how much likelier a high user of UMa is to see over the roofs.
double height_advantage(const LinkGeometry& geometry) {
  const double d = geometry.distance_m;
  const double h = held_user_height_m(geometry);
  if (h <= 13 || d <= 18) return 0;
  return std::pow((h - 13) / 10, 1.5) * 1.25 * std::pow(d / 100, 3) * std::exp(-d / 150);
}

}  // namespace

double los_probability(ChannelModel model, const LinkGeometry& geometry) {
  if (geometry.distance_m <= 18) return 1;
  const bool macro = model == ChannelModel::uma;
  const double decay = std::exp(-geometry.distance_m / (macro ? 63 : 36));
  return (18 / geometry.distance_m * (1 - decay) + decay) * (1 + (macro ? height_advantage(geometry) : 0));
}

double draw_environment_height_m(ChannelModel model, const LinkGeometry& geometry, RandomStream& random) {
  if (model != ChannelModel::uma || random.uniform() < 1 / (1 + height_advantage(geometry))) return 1;
  // One of 12, 15, ..., hUT - 1.5.
  const int choices = static_cast<int>(std::floor((held_user_height_m(geometry) - 1.5 - 12) / 3)) + 1;
  const double height_m = choices > 0 ? 12 + 3 * random.below(choices) : 1;
  return height_m < geometry.site_height_m ? height_m : 1;
}

double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                    double environment_height_m) {
  const double d2 = std::max(geometry.distance_m, min_model_distance_m);
  const double site_m = std::max(geometry.site_height_m, min_user_height_m);
  const double user_m = held_user_height_m(geometry);
  const double rise_m = geometry.site_height_m - geometry.user_height_m;
  const double lg_d3 = lg(d2 * d2 + rise_m * rise_m) / 2;
  const double lg_f = lg(frequency_ghz);
  const double breakpoint_m =
      4 * (site_m - environment_height_m) * (user_m - environment_height_m) / wavelength_m(frequency_ghz);

  const bool macro = model == ChannelModel::uma;
  double los_db = (macro ? 28 : 32.4) + 20 * lg_f;
  if (d2 <= breakpoint_m) {
    los_db += (macro ? 22 : 21) * lg_d3;
  } else {
    los_db += 40 * lg_d3 - (macro ? 9 : 9.5) * lg(breakpoint_m * breakpoint_m + rise_m * rise_m);
  }
  if (los) return los_db;
  return std::max(los_db, macro ? 13.54 + 39.08 * lg_d3 + 20 * lg_f - 0.6 * (user_m - 1.5)
                                : 22.4 + 35.3 * lg_d3 + 21.3 * lg_f - 0.3 * (user_m - 1.5));
}

double Building::loss_db(double frequency_ghz) const {
  const double window_db = high_loss ? 23 + 0.3 * frequency_ghz : 2 + 0.2 * frequency_ghz;
  const double window_share = high_loss ? 0.7 : 0.3;
  const double concrete_db = 5 + 4 * frequency_ghz;
  const double wall_db = 5 - to_db(window_share * to_linear(-window_db) + (1 - window_share) * to_linear(-concrete_db));
  return wall_db + 0.5 * depth_m + deviation_db;
}

Building draw_building(double high_loss_fraction, RandomStream& random) {
  const bool high_loss = random.uniform() < high_loss_fraction;
  const double depth_m = std::min({random.uniform(0, 25), random.uniform(0, 25)});
  return {high_loss, depth_m, (high_loss ? 6.5 : 4.4) * random.normal()};
}

DepartureZenith departure_zenith(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz) {
  const double d = geometry.distance_m;
  const double km = d / 1000;
  const double user_m = held_user_height_m(geometry);
  if (model == ChannelModel::uma) {
    const double mean = std::max(-0.5, -2.1 * km - 0.01 * (user_m - 1.5) + (los ? 0.75 : 0.9));
    if (los) return {mean, 0.4, 0};
    const double lg_f = lg(frequency_ghz);
    const double exponent = (0.208 * lg_f - 0.782) * lg(std::max(25.0, d)) - 0.13 * lg_f + 2.03 - 0.07 * (user_m - 1.5);
    return {mean, 0.49, 7.66 * lg_f - 5.96 - std::pow(10, exponent)};
  }
  const double above_m = user_m - geometry.site_height_m;
  if (los) return {std::max(-0.21, -14.8 * km + 0.01 * std::abs(above_m) + 0.83), 0.35, 0};
  return {std::max(-0.5, -3.1 * km + 0.01 * std::max(above_m, 0.0) + 0.2), 0.35,
          -std::pow(10, -1.5 * lg(std::max(10.0, d)) + 3.3)};
}

}  // namespace ltemimo

#pragma once

// The closed-form laws of TR 38.901 §7.4 and §7.5. Outside their range they are held or extrapolated, and stay finite.

#include <ltemimo/scenario.hpp>

#include "core/random.hpp"

namespace ltemimo {

inline constexpr double min_model_distance_m = 10;
inline constexpr double max_model_distance_m = 5000;
inline constexpr double min_user_height_m = 1.5;
inline constexpr double max_user_height_m = 22.5;

struct LinkGeometry {
  double distance_m = 0;  ///< Horizontal.
  double site_height_m = 0;
  double user_height_m = 0;
};

/// Table 7.4.2-1. For an indoor user, `geometry` ends at the wall.
[[nodiscard]] double los_probability(ChannelModel model, const LinkGeometry& geometry);

/// The effective height of the environment, hE in note 1 of Table 7.4.1-1.
[[nodiscard]] double draw_environment_height_m(ChannelModel model, const LinkGeometry& geometry, RandomStream& random);

/// Table 7.4.1-1.
[[nodiscard]] double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                                  double environment_height_m);

/// What an indoor user's building adds to every link, §7.4.3.1.
struct Building {
  bool high_loss = false;
  double depth_m = 0;
  double deviation_db = 0;

  [[nodiscard]] double loss_db(double frequency_ghz) const;
};

[[nodiscard]] Building draw_building(double high_loss_fraction, RandomStream& random);

/// The zenith of departure, Tables 7.5-7 and 7.5-8.
struct DepartureZenith {
  double mean_lg_spread = 0;
  double sigma_lg_spread = 0;
  double offset_deg = 0;
};

[[nodiscard]] DepartureZenith departure_zenith(ChannelModel model, bool los, const LinkGeometry& geometry,
                                               double frequency_ghz);

}  // namespace ltemimo

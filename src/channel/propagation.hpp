#pragma once

// A model's closed-form laws, for any geometry. Outside their range they are held or extrapolated, and stay finite.

#include "channel/model_tables.hpp"
#include "core/random.hpp"

namespace ltemimo {

[[nodiscard]] double los_probability(ChannelModel model, const LinkGeometry& geometry);

/// The effective height of the environment, hE in note 1 of TR 38.901 Table 7.4.1-1.
[[nodiscard]] double draw_environment_height_m(ChannelModel model, const LinkGeometry& geometry, RandomStream& random);

[[nodiscard]] double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                                  double environment_height_m);

/// What an indoor user's building adds to a link, TR 38.901 §7.4.3.1.
struct Building {
  enum class Wall { low_loss, high_loss, fixed };

  Wall wall = Wall::fixed;
  double depth_m = 0;
  double deviation_db = 0;

  [[nodiscard]] double loss_db(double frequency_ghz) const;
};

/// Takes as many numbers from `random` for any `walls`.
[[nodiscard]] Building draw_building(Walls walls, double high_loss_fraction, RandomStream& random);

/// The model must have zeniths.
[[nodiscard]] DepartureZenith departure_zenith(ChannelModel model, zenith_law::Link link);

}  // namespace ltemimo

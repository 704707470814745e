#pragma once

// A model's closed-form laws, for any geometry. Outside their range they are held or extrapolated, and stay finite.

#include "channel/model_tables.hpp"

namespace ltemimo {

[[nodiscard]] double los_probability(ChannelModel model, const LinkGeometry& geometry);

/// The effective height of the environment, hE in note 1 of TR 38.901 Table 7.4.1-1.
/// `uniform` is from 0 to 1.
[[nodiscard]] double environment_height_m(ChannelModel model, const LinkGeometry& geometry, double uniform);

[[nodiscard]] double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                                  double environment_m);

/// The model must have zeniths.
[[nodiscard]] DepartureZenith departure_zenith(ChannelModel model, zenith_law::Link link);

}  // namespace ltemimo

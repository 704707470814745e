#pragma once

// What the calibrations of TR 38.901 §7.8 measure on one link.

#include "fading/carrier_channel.hpp"

namespace ltemimo::calibration {

/// Power-weighted over the rays, without antennas, like the next.
[[nodiscard]] double delay_spread_s(const Multipath& rays);

/// The RMS deviation of the wrapped angles, under the rotation that makes it least. `turns` is one of the rays' arrays.
[[nodiscard]] double angle_spread_deg(const Multipath& rays, const float* turns);

/// The eigenvalues of H H^H, the larger first, on every eighth PRB of the downlink at time 0. H has the antennas' gains
/// and not the path's. The user has two antennas, and the cell's ports fill `port_rows` rows.
[[nodiscard]] std::vector<std::array<double, 2>> eigenvalues(const Scenario& scenario, const ServingLink& link,
                                                             int port_rows);

}  // namespace ltemimo::calibration

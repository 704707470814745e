#pragma once

// Where rays meet antennas.

#include "channel/antenna.hpp"
#include "channel/clusters.hpp"

namespace ltemimo {

/// The mean power gain from a cell's port 0 to a vertical and to a horizontal antenna of 0 dBi, path gain apart.
struct PolarisedGain {
  double vertical = 0;
  double horizontal = 0;
};

/// The same of a port's field, whose two components each reach the other antenna through `cross_power`.
[[nodiscard]] PolarisedGain polarised_gain(double theta, double phi, double cross_power);

/// Applies the cell's pattern to every ray. The result is the RSRP of TR 36.873 §8.1, averaged over the rays' phases.
PolarisedGain couple_at_cell(const Multipath& rays, const CellAntenna& antenna, LinkRays& link);

/// The same as if all the power went along the direct path.
[[nodiscard]] PolarisedGain direct_gain(const SitePath& path, const CellAntenna& antenna, double cross_power);

/// Applies the user's motion and antenna spacing to every ray.
void couple_at_user(const Multipath& rays, const Terminal& terminal, PerDirection<double> frequency_ghz,
                    PathRays& path);

/// Replaces the Doppler shifts by the rates that hold for a way in any direction.
void couple_to_any_way(const Multipath& rays, PathRays& path);

/// Gives each ray a random sign at this cell, so that it fades independently of the others that share the rays.
void part_from_site(int taps, RandomStream random, LinkRays& link);

}  // namespace ltemimo

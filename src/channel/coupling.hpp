#pragma once

// Where rays meet antennas.

#include "channel/clusters.hpp"
#include "channel/mean_gain.hpp"

namespace ltemimo {

using PolarisedGain = Polarised<float>;

/// Applies the cell's pattern to every ray. The result is the RSRP of TR 36.873 §8.1, averaged over the rays' phases.
PolarisedGain couple_at_cell(const Multipath& rays, const CellAntenna& antenna, LinkRays& link);

/// The same from the clusters alone, which is a place's mean gain. A user's rays are scaled to it.
[[nodiscard]] PolarisedGain gain_through(const Clusters& clusters, const ClusterLaw& law, const SitePath& path,
                                         const CellAntenna& antenna);

/// The same as if all the power went along the direct path.
[[nodiscard]] PolarisedGain direct_gain(const SitePath& path, const CellAntenna& antenna, float cross_power);

/// Applies the user's motion and antenna spacing to every ray.
void couple_at_user(const Multipath& rays, const Terminal& terminal, PerDirection<double> frequency_ghz,
                    PathRays& path);

/// Replaces the Doppler shifts by the rates that hold for a way in any direction.
void couple_to_any_way(const Multipath& rays, PathRays& path);

/// Gives each ray a random sign at this cell, so that it fades independently of the others that share the rays.
void part_from_site(int taps, RandomStream random, LinkRays& link);

}  // namespace ltemimo

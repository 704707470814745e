#pragma once

#include "core/pack.hpp"
#include "fading/rays.hpp"
#include "propagation/clusters.hpp"
#include "propagation/large_scale.hpp"

namespace ltemimo {

/// All that one user's rays are drawn round.
using UserClusters = Clusters<float, Pack, true>;

/// Those of the path's nearer state.
[[nodiscard]] UserClusters find_clusters(const Propagation& stage, const SitePath& path);

/// A path's rays before any antenna: TR 38.901 §7.5, steps 8 to 10. Arrays of rays are indexed by `ray_index`.
/// Departure is the site's end and arrival the user's, in both directions.
struct Multipath {
  int taps;
  float delay_s[max_taps];
  float amplitude[max_rays];  ///< Their squares sum to 1, less the clusters that were too weak to keep.
  float aod_turns[max_rays];
  float zod_turns[max_rays];
  float aoa_turns[max_rays];
  float zoa_turns[max_rays];
  float cross_amplitude[max_rays];
  PerDirection<std::uint32_t[max_rays]> phases;  ///< As in `PathRays`.
};

/// `random` gives the rays within the clusters.
void draw_multipath(const LargeScale& layer, const SitePath& path, PerDirection<double> frequency_ghz,
                    RandomStream random, Multipath& rays);

}  // namespace ltemimo

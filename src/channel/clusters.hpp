#pragma once

#include "channel/large_scale.hpp"
#include "channel/rays.hpp"

namespace ltemimo {

/// A path's clusters: TR 38.901 §7.5, steps 5 to 7. They belong to the place, and not to the user.
struct Clusters {
  Spreads spreads;
  float direct_share;         ///< The power of the LOS ray.
  float power[max_clusters];  ///< The rest. Those beyond the model's count have none.
  float delay_s[max_clusters];
  float aod_turns[max_clusters];
  float zod_turns[max_clusters];
  float aoa_turns[max_clusters];  ///< Only `with_arrivals`, like the next.
  float zoa_turns[max_clusters];
};

[[nodiscard]] Clusters find_clusters(const LargeScale& layer, const SitePath& path, bool with_arrivals);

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

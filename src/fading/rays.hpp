#pragma once

// Rays as the fading stage reads them: factorised into what a site's cells share and what each cell adds.

#include <cstdint>

#include "core/per_direction.hpp"

namespace ltemimo {

/// A tap is a cluster, a sub-cluster or the LOS ray: rays of one delay. Unused rays and taps have no power.
inline constexpr int max_taps = 24;
inline constexpr int rays_per_tap = 20;
inline constexpr int max_rays = max_taps * rays_per_tap;

/// Taps lie side by side in blocks, so that SIMD lanes and neighbouring CUDA threads each sum a tap of their own.
inline constexpr int taps_per_block = 8;

LTEMIMO_HOST_DEVICE constexpr int ray_index(int tap, int ray) {
  return (tap / taps_per_block * rays_per_tap + ray) * taps_per_block + tap % taps_per_block;
}

/// The leading part of a ray array that holds `taps` taps.
LTEMIMO_HOST_DEVICE constexpr int used_rays(int taps) {
  return divide_up(taps, taps_per_block) * taps_per_block * rays_per_tap;
}

/// Between a site and a user.
struct alignas(32) PathRays {
  /// Phase gained in each TTI; 2^32 is one turn. A changing channel uses the two for `east_rates` and `north_rates`.
  PerDirection<std::uint32_t[max_rays]> doppler;
  /// The polarisation matrix's four phases in 256ths of a turn, from the top byte down: theta-theta, theta-phi,
  /// phi-theta, phi-phi, the user's end first.
  PerDirection<std::uint32_t[max_rays]> phases;
  float cross_amplitude[max_rays];  ///< sqrt(1 / XPR)
  float user_step_turns[max_rays];  ///< From one of the user's antenna positions to the next.
  float delay_turns_per_prb[max_taps];
  int taps;
};

/// A changing channel counts a user's way in steps of this share of a wavelength.
inline constexpr double steps_per_wavelength = 4096;

/// The phase that each ray gains in one step east, and north.
template <class Rays>
LTEMIMO_HOST_DEVICE auto& east_rates(Rays& path) {
  return path.doppler.downlink;
}
template <class Rays>
LTEMIMO_HOST_DEVICE auto& north_rates(Rays& path) {
  return path.doppler.uplink;
}

/// At one cell of the site.
struct alignas(32) LinkRays {
  /// The field of port 0 times the ray's amplitude. The other polarisation's is (phi, -theta).
  float theta[max_rays];
  float phi[max_rays];
  float column_step_turns[max_rays];  ///< From one of the cell's columns to the next.
};

}  // namespace ltemimo

#pragma once

// The delay profiles and antenna correlations of TS 36.101 B.2 and TS 36.104 B.5.

#include <ltemimo/scenario.hpp>
#include <span>

#include "core/per_direction.hpp"

namespace ltemimo {

struct Tap {
  double delay_ns;
  double power_db;
};

// TS 36.101 Tables B.2.1-2 to B.2.1-4
inline constexpr Tap epa_taps[]{{0, 0}, {30, -1}, {70, -2}, {90, -3}, {110, -8}, {190, -17.2}, {410, -20.8}};
inline constexpr Tap eva_taps[]{{0, 0},      {30, -1.5}, {150, -1.4}, {310, -3.6},  {370, -0.6},
                                {710, -9.1}, {1090, -7}, {1730, -12}, {2510, -16.9}};
inline constexpr Tap etu_taps[]{{0, -1},  {50, -1},   {120, -1},  {200, 0},  {230, 0},
                                {500, 0}, {1600, -3}, {2300, -5}, {5000, -7}};

/// For a `fading` that is a delay line.
constexpr std::span<const Tap> delay_profile(Fading fading) {
  using Taps = std::span<const Tap>;
  return fading == Fading::epa ? Taps{epa_taps} : fading == Fading::eva ? Taps{eva_taps} : Taps{etu_taps};
}

// The correlation of the outermost antennas, for each `Correlation`. The uplink has no medium A, and takes medium.
inline constexpr PerDirection<std::array<double, 4>> cell_correlation{{0, 0.3, 0.3, 0.9}, {0, 0.9, 0.9, 0.9}};
inline constexpr PerDirection<std::array<double, 4>> user_correlation{{0, 0.9, 0.3874, 0.9}, {0, 0.3, 0.3, 0.9}};

}  // namespace ltemimo

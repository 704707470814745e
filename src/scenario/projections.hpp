#pragma once

// The EPSG codes whose units are known here.

#include <algorithm>
#include <array>

namespace ltemimo {

/// WGS 84, and the national datums that lie within metres of it.
[[nodiscard]] inline bool epsg_is_degrees(int code) {
  return std::ranges::count(std::array{4167, 4171, 4258, 4269, 4283, 4326, 4617, 4674, 6668, 7844}, code) > 0;
}

/// Its metres are longer than those on the ground, by the secant of the latitude.
[[nodiscard]] inline bool epsg_is_mercator(int code) { return code == 3395 || code == 3785 || code == 3857; }

/// UTM on WGS 84 and ETRS89, and some national grids.
[[nodiscard]] inline bool epsg_is_metres(int code) {
  return (code > 32600 && code <= 32660) || (code > 32700 && code <= 32760) || (code >= 25828 && code <= 25837) ||
         std::ranges::count(std::array{2056, 2154, 2180, 3006, 3035, 3067, 27700, 28992, 31370}, code) > 0;
}

}  // namespace ltemimo

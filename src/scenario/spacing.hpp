#pragma once

#include <span>
#include <vector>

#include "core/point.hpp"

namespace ltemimo {

/// Sorted, and each only once.
[[nodiscard]] std::vector<Point> distinct(std::vector<Point> places);

/// [place]: the mean distance to its nearest `neighbours`, or to as many as there are; 0 for a lone one.
/// The places must be as `distinct` gives them.
[[nodiscard]] std::vector<double> spacings_m(std::span<const Point> places, int neighbours);

}  // namespace ltemimo

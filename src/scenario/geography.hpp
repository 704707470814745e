#pragma once

// Where the layout's plane lies on Earth.

#include <cstdint>
#include <ltemimo/scenario.hpp>

#include "core/point.hpp"

namespace ltemimo {

/// Azimuthal equidistant on WGS 84, round the origin, which the layout must have. Lengths are true to 0.005% within
/// 100 km of it, and to 0.5% at 1,000 km. Degrees are {longitude, latitude}.
[[nodiscard]] Point to_metres(const LayoutSettings& layout, Point degrees);
[[nodiscard]] Point to_degrees(const LayoutSettings& layout, Point metres);

// A list in degrees has its origin among its sites, so one more site moves every x and y. The next two do not follow.

/// Names the spot of ground at `place`, to about a centimetre.
[[nodiscard]] std::uint64_t place_key(const LayoutSettings& layout, Point place);

/// The layout's plane within one that is fixed to the ground.
struct GroundFrame {
  Point origin_m{};
  double turn_deg = 0;  ///< Of its axes, anticlockwise.

  [[nodiscard]] Point to_ground(Point place) const { return origin_m + place.turned(turn_deg); }
  [[nodiscard]] Point to_layout(Point on_ground) const { return (on_ground - origin_m).turned(-turn_deg); }
};

[[nodiscard]] GroundFrame ground_frame(const LayoutSettings& layout);

}  // namespace ltemimo

#include "scenario/geography.hpp"

#include <GeographicLib/AzimuthalEquidistant.hpp>

#include "core/random.hpp"

namespace ltemimo {
namespace {

/// Rounds at a point that no list's decimals lie on, so that the last bits of a projection cannot tip it.
double settled(double value) { return std::floor(value + 1 / std::numbers::pi); }

}  // namespace

Point to_metres(const LayoutSettings& layout, Point degrees) {
  Point metres;
  GeographicLib::AzimuthalEquidistant{}.Forward(layout.origin_latitude_deg.value(), layout.origin_longitude_deg.value(),
                                                degrees.y, degrees.x, metres.x, metres.y);
  return metres;
}

Point to_degrees(const LayoutSettings& layout, Point metres) {
  Point degrees;
  GeographicLib::AzimuthalEquidistant{}.Reverse(layout.origin_latitude_deg.value(), layout.origin_longitude_deg.value(),
                                                metres.x, metres.y, degrees.y, degrees.x);
  return degrees;
}

std::uint64_t place_key(const LayoutSettings& layout, Point place) {
  const Point steps = layout.origin_latitude_deg ? 1e7 * to_degrees(layout, place) : 100 * place;
  return key_of(std::llround(settled(steps.x)), std::llround(settled(steps.y)));
}

GroundFrame ground_frame(const LayoutSettings& layout) {
  if (!layout.origin_latitude_deg) return {};
  const LayoutSettings fixed{.origin_latitude_deg = settled(*layout.origin_latitude_deg),
                             .origin_longitude_deg = settled(layout.origin_longitude_deg.value())};
  const auto on_ground = [&](Point place) { return to_metres(fixed, to_degrees(layout, place)); };
  const Point origin = on_ground({});
  return {origin, (on_ground({1000, 0}) - origin).angle_deg()};
}

}  // namespace ltemimo

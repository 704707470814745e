#pragma once

#include <cmath>
#include <compare>

#include "core/units.hpp"

namespace ltemimo {

/// A place or a displacement on the ground, in metres east and north.
struct Point {
  double x = 0;
  double y = 0;

  /// `angle_deg` runs anticlockwise from east.
  static Point polar(double length_m, double angle_deg) {
    return {length_m * std::cos(to_rad(angle_deg)), length_m * std::sin(to_rad(angle_deg))};
  }
  [[nodiscard]] double squared_length() const { return x * x + y * y; }
  [[nodiscard]] double length() const { return std::sqrt(squared_length()); }
  [[nodiscard]] double angle_deg() const { return to_deg(std::atan2(y, x)); }
  [[nodiscard]] double dot(Point other) const { return x * other.x + y * other.y; }
  /// Positive if `other` lies to the left.
  [[nodiscard]] double cross(Point other) const { return x * other.y - y * other.x; }
  [[nodiscard]] Point turned(double anticlockwise_deg) const {
    if (anticlockwise_deg == 0) return *this;
    const Point axis = polar(1, anticlockwise_deg);
    return {x * axis.x - y * axis.y, x * axis.y + y * axis.x};
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the comparison with 0 in it for a pointer's.
  friend auto operator<=>(const Point&, const Point&) = default;
  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
};

}  // namespace ltemimo

#pragma once

#include <cmath>
#include <ltemimo/network.hpp>
#include <ltemimo/scenario.hpp>
#include <vector>

#include "channel/measured_pattern.hpp"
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

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
};

/// Cells on one mast. They share their LOS state, large-scale parameters and clusters towards each user.
struct Site {
  Point position;
  double height_m = 0;
  bool small = false;
  std::vector<int> cells{};
};

/// The base stations of a scenario, which are the same in every drop.
struct Deployment {
  std::vector<Site> sites;  ///< Those of the grid come first.
  std::vector<Cell> cells;
  std::vector<Point> wrap_shifts;  ///< To the six copies of a wrapped grid.
  std::vector<MeasuredPattern> patterns{};

  /// From the nearest image of a site to `place`.
  [[nodiscard]] Point offset(const Site& site, Point place) const;

  /// The copy of `place` that lies among the sites themselves, if it is in the grid or a copy next to it.
  [[nodiscard]] Point wrap(Point place) const;
};

/// Takes a resolved scenario.
[[nodiscard]] Deployment deploy(const Scenario& scenario);

}  // namespace ltemimo

#pragma once

#include <ltemimo/network.hpp>
#include <ltemimo/scenario.hpp>
#include <vector>

#include "core/point.hpp"
#include "network/measured_pattern.hpp"

namespace ltemimo {

/// Cells on one mast. They share their LOS state, large-scale parameters and clusters towards each user.
struct Site {
  Point position;
  double height_m = 0;
  bool small = false;
  std::vector<int> cells{};
  std::uint64_t key = 0;  ///< What its random draws go by: its place, or its number in the grid.
};

/// The base stations of a scenario, which are the same in every drop.
struct Deployment {
  std::vector<Site> sites;  ///< Those of the grid come first.
  std::vector<Cell> cells;
  std::vector<Point> wrap_shifts;  ///< To the six copies of a wrapped grid.
  std::vector<MeasuredPattern> patterns{};
  std::vector<std::uint64_t> cell_keys{};  ///< [cell]: by its site's key and its azimuth.

  /// From the nearest image of a site to `place`.
  [[nodiscard]] Point offset(Point site, Point place) const;
  [[nodiscard]] Point offset(const Site& site, Point place) const { return offset(site.position, place); }

  /// The copy of `place` that lies among the sites themselves, if it is in the grid or a copy next to it.
  [[nodiscard]] Point wrap(Point place) const;
};

/// Takes a resolved scenario.
[[nodiscard]] Deployment deploy(const Scenario& scenario);

}  // namespace ltemimo

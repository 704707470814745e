#pragma once

// What makes rows into sites. These take rows in metres.

#include "input/sites/site_rows.hpp"
#include "network/deployment.hpp"

namespace ltemimo {

/// The median of each coordinate over the distinct places, so that a repeated row does not move it.
[[nodiscard]] Point middle_of(std::vector<Point> places);

struct Grouping {
  int moved = 0;  ///< Rows.
  double furthest_m = 0;
  std::vector<int> strays;  ///< The lines that lie too far from the site that they name.
};

/// Moves the rows of one site to one place: those that name it, and unnamed sectors that lie side by side.
/// With `estimated` places, no row is too far.
Grouping group_into_sites(std::vector<SiteRow>& rows, bool estimated);

/// Takes out each row with an earlier one's place, height and azimuth, and gives the lines of both.
/// @throws InputError if their radios differ.
std::vector<std::pair<int, int>> merge_repeats(const SiteSource& source, std::vector<SiteRow>& rows);

}  // namespace ltemimo

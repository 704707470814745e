#pragma once

#include "io/site_header.hpp"

namespace ltemimo {

/// What one row says. In a list in degrees, `x_m` holds the longitude and `y_m` the latitude.
struct SiteRow {
  int line;
  CellSpec cell;
};

struct SiteRows {
  std::vector<SiteRow> kept;  ///< Never empty.
  int filtered_out = 0;
  int repeats = 0;  ///< Of an earlier row's place, height and azimuth.
};

/// @throws InputError naming the line, the column and the value.
[[nodiscard]] SiteRows read_rows(const SiteFile& file, std::string_view text, const SiteHeader& header);

}  // namespace ltemimo

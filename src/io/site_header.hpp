#pragma once

#include <ltemimo/errors.hpp>
#include <ltemimo/files.hpp>

#include "io/csv.hpp"

namespace ltemimo {

/// Where a site list's header is, and what its columns mean.
struct SiteHeader {
  char delimiter = ',';
  CsvRow row;
  bool degrees = false;                          ///< Places are `latitude` and `longitude`, not `x_m` and `y_m`.
  std::map<std::string, std::size_t> column_of;  ///< By meaning: a key of `[[cell]]`, `latitude` or `longitude`.
  std::map<std::size_t, std::vector<std::string>> filter;  ///< The values to keep, by column.
};

/// The header is the first row that names both coordinates, under any of the delimiters.
/// @throws InputError
[[nodiscard]] SiteHeader find_header(const SiteFile& file, std::string_view text);

[[nodiscard]] InputError error_at(const SiteFile& file, int line, const std::string& problem);

}  // namespace ltemimo

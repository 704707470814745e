#pragma once

#include <ltemimo/errors.hpp>
#include <ltemimo/files.hpp>

#include "input/tables/csv.hpp"

namespace ltemimo {

/// Names a row in messages: by its line, or in GeoJSON by the number of its feature.
struct SiteSource {
  const SiteFile& file;
  bool features = false;

  [[nodiscard]] std::string row(int line) const;
  [[nodiscard]] std::string message(int line, const std::string& text) const;
  [[nodiscard]] InputError error(int line, const std::string& problem) const {
    return InputError{message(line, problem)};
  }
};

/// The columns of a register such as OpenCelliD, whose rows are cells at estimated places.
struct CellIdColumns {
  std::size_t radio;
  std::size_t country;
  std::size_t network;
  std::size_t cell;
};

/// Where a site list's header is, and what its columns mean.
struct SiteHeader {
  char delimiter = ',';
  CsvRow row;
  bool degrees = false;                                      ///< Places are not `x_m` and `y_m`.
  std::map<std::string, std::size_t> column_of{};            ///< By one of `column_meanings`.
  std::map<std::size_t, std::vector<std::string>> filter{};  ///< The values to keep, by column.
  std::optional<CellIdColumns> cell_ids{};
};

/// The header is the first row that names a place, under any of the delimiters.
/// @throws InputError
[[nodiscard]] SiteHeader find_header(const SiteSource& source, std::string_view text);

/// For a row that is known to be the header. @throws InputError
[[nodiscard]] SiteHeader read_header(const SiteSource& source, const CsvRow& row, char delimiter);

}  // namespace ltemimo

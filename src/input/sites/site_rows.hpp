#pragma once

#include "input/sites/site_header.hpp"
#include "input/tables/decimal_marks.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {

/// What one row says. In a list in degrees, `x_m` holds the longitude and `y_m` the latitude.
struct SiteRow {
  int line;
  CellSpec cell;
  std::string site;              ///< Empty if the list does not say.
  bool omnidirectional = false;  ///< It says so, in place of an azimuth.
};

struct SiteRows {
  std::vector<SiteRow> kept;                         ///< Never empty.
  std::vector<int> filtered_out;                     ///< Lines.
  std::vector<std::pair<int, std::string>> skipped;  ///< Lines, and why.
};

/// Each call throws `InputError` naming the line, the column and the value. Both arguments must outlive it.
class SiteRowReader {
 public:
  SiteRowReader(const SiteSource& source, const SiteHeader& header) : source_{source}, header_{header} {}

  void read(const CsvRow& row);
  [[nodiscard]] SiteRows finish() &&;

 private:
  [[noreturn]] void refuse(const std::string& problem) const;
  [[noreturn]] void refuse_value(std::size_t column, const std::string& remedy) const;
  void check_shape() const;
  [[nodiscard]] std::string field(std::size_t column) const;
  /// Empty if there is no such column.
  [[nodiscard]] std::string text_of(const std::string& meaning) const;
  [[nodiscard]] std::string utf8_field(std::size_t column) const;
  [[nodiscard]] bool passes_filter() const;
  [[nodiscard]] std::optional<std::string> reason_to_skip() const;
  void read_degrees(CellSpec& cell);
  void read_other_units(CellSpec& cell);
  [[nodiscard]] std::string base_station() const;
  template <class T>
  void read_field(const std::string& meaning, T& value, const Rule& rule);

  const SiteSource& source_;
  const SiteHeader& header_;
  const CsvRow* row_ = nullptr;
  DecimalMarks marks_;
  SiteRows rows_;
};

}  // namespace ltemimo

#pragma once

// CSV tables whose columns are found by their titles, under any of the usual delimiters.

#include <cmath>
#include <filesystem>
#include <ltemimo/errors.hpp>

#include "input/tables/csv.hpp"
#include "input/tables/decimal_marks.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {

class TableRow {
 public:
  TableRow(const std::filesystem::path& path, const CsvRow& header, const CsvRow& row, DecimalMarks& marks)
      : path_{path}, header_{header}, row_{row}, marks_{marks} {}

  [[nodiscard]] InputError error(const std::string& problem) const;
  [[nodiscard]] InputError wrong(const char* title, const std::string& wanted) const;

  [[nodiscard]] bool has(const char* title) const;
  /// Empty if the table has no such column.
  [[nodiscard]] std::string text(const char* title) const;
  [[nodiscard]] int choice(const char* title, Names names) const;

  template <class T = int>
  [[nodiscard]] std::optional<T> optional(const char* title, const Rule& rule) const {
    const std::optional<double> value = read(title, rule);
    if (!value) return std::nullopt;
    if (std::is_integral_v<T> && *value != std::floor(*value)) throw wrong(title, "a whole number");
    return static_cast<T>(*value);
  }

  template <class T = int>
  [[nodiscard]] T number(const char* title, const Rule& rule) const {
    if (const std::optional<T> value = optional<T>(title, rule)) return *value;
    throw wrong(title, rule.describe());
  }

 private:
  [[nodiscard]] std::optional<double> read(const char* title, const Rule& rule) const;

  const std::filesystem::path& path_;
  const CsvRow& header_;
  const CsvRow& row_;
  DecimalMarks& marks_;
};

struct TableFormat {
  std::vector<std::vector<const char*>> columns;  ///< The header is the first row that has one title of each.
  int most_rows;
  const char* manual;                                      ///< The page that lists the columns.
  std::string (*title_of)(std::string_view) = plain_name;  ///< What a title in the file counts as.
};

/// @throws InputError naming the file and line, also if there are no rows.
void for_each_table_row(const std::filesystem::path& path, const TableFormat& format,
                        const std::function<void(const TableRow&)>& use);

}  // namespace ltemimo

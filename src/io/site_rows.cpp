#include "io/site_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "io/decimal_marks.hpp"
#include "io/text.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

class RowReader {
 public:
  RowReader(const SiteFile& file, const SiteHeader& header) : file_{file}, header_{header} {}

  void read(const CsvRow& row) {
    if (row.line <= header_.row.line || row.fields == header_.row.fields) return;
    row_ = &row;
    check_shape(row);
    if (!std::ranges::all_of(header_.filter,
                             [&](const auto& rule) { return matches(field(rule.first), rule.second); })) {
      ++rows_.filtered_out;
      return;
    }
    const CellSpec cell = read_cell();
    const auto bearing = cell.azimuth_deg ? std::optional{std::fmod(*cell.azimuth_deg + 360, 360)} : std::nullopt;
    if (const auto [entry, is_new] = seen_.try_emplace({cell.x_m, cell.y_m, cell.height_m, bearing}, rows_.kept.size());
        !is_new) {
      ++rows_.repeats;
      const auto radio = [](const CellSpec& c) {
        return std::tie(c.power_dbm, c.tilt_deg, c.mechanical_tilt_deg, c.ports, c.rx_antennas, c.small);
      };
      if (const SiteRow& earlier = rows_.kept[entry->second]; radio(earlier.cell) != radio(cell)) {
        refuse(
            fmt::format("the row has the place, height and azimuth of line {}, but another power, tilt or antenna "
                        "count. Remove one, or keep one carrier with [layout.filter].",
                        earlier.line));
      }
      return;
    }
    if (lower_case(cell.name) == "total")
      refuse(
          fmt::format("the row is called {}, so it looks like a sum of the others. Remove it.", in_quotes(cell.name)));
    if (rows_.kept.size() == max_cells)
      refuse(fmt::format("the list has more than {} rows. Narrow it with [layout.filter].", max_cells));
    rows_.kept.push_back({row.line, cell});
  }

  SiteRows finish() && {
    marks_.check(file_.path, header_.delimiter);
    if (!rows_.kept.empty()) return std::move(rows_);
    std::vector<std::string> wanted;
    for (const auto& [title, values] : file_.filter)
      wanted.push_back(fmt::format("{} = {}", title, fmt::join(values, " or ")));
    throw error_at(file_, header_.row.line,
                   rows_.filtered_out == 0 ? "no rows follow the header. Add a row for each site."
                                           : fmt::format("none of the {} rows has {}. Change [layout.filter].",
                                                         rows_.filtered_out, fmt::join(wanted, " and ")));
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const { throw error_at(file_, row_->line, problem); }

  void check_shape(const CsvRow& row) const {
    const std::size_t columns = header_.row.fields.size();
    if (row.fields.size() > columns) {
      refuse(fmt::format(
          "the row has {} fields and the header {}. Quote any text or decimal comma that holds the delimiter.",
          row.fields.size(), columns));
    }
    if (row.unterminated && row.written_fields < columns) {
      refuse(fmt::format(
          "the file ends after {} of this row's {} fields, so it looks cut off. Save it again, or end the line.",
          row.written_fields, columns));
    }
    for (const std::string& text : row.fields) {
      if (text.find('\n') != std::string::npos &&
          std::ranges::count(text, header_.delimiter) + 1 >= std::ssize(header_.row.fields)) {
        refuse(
            fmt::format("the quoted text {} runs on over other rows. Close its quote, or remove it.", in_quotes(text)));
      }
    }
  }

  [[nodiscard]] std::string field(std::size_t column) const {
    return column < row_->fields.size() ? row_->fields[column] : "";
  }

  static bool matches(const std::string& text, const std::vector<std::string>& values) {
    const std::optional<double> number = parse_number(text);
    return std::ranges::any_of(values, [&](const std::string& value) {
      return lower_case(value) == lower_case(text) || (number && number == parse_number(value));
    });
  }

  CellSpec read_cell() {
    CellSpec cell;
    visit_entry(cell, [&](const char* key, auto& value, const Rule& rule) { read_field(key, value, rule); });
    read_field("longitude", cell.x_m, rules::longitude_deg);
    read_field("latitude", cell.y_m, rules::latitude_deg);
    return cell;
  }

  template <class T>
  void read_field(const std::string& meaning, T& value, const Rule& rule) {
    const auto column = header_.column_of.find(meaning);
    if (column == header_.column_of.end()) return;
    const std::string text = field(column->second);
    const auto refuse_value = [&](const std::string& remedy) {
      refuse(fmt::format("{} is {}. {}.", header_.row.fields[column->second], text.empty() ? "empty" : in_quotes(text),
                         remedy));
    };
    if constexpr (std::is_same_v<T, std::string>) {
      if (to_valid_utf8(text) != text) refuse_value("Save the file as UTF-8");
      value = text;
    } else if constexpr (std::is_same_v<T, bool>) {
      const std::string word = lower_case(text);
      value = word == "1" || word == "true";
      if (!value && !word.empty() && word != "0" && word != "false") refuse_value("Use 1, 0, true or false");
    } else if (!is_optional<T> || !text.empty()) {
      const std::optional<double> number = parse_number(text);
      if (!number || !rule.allows(*number)) {
        refuse_value(fmt::format("Use {}{}, or {}", rule.describe(),
                                 number || text.empty() ? "" : " with no unit or thousands separator",
                                 is_optional<T> ? "leave it empty" : "remove the row"));
      } else {
        marks_.see(text, row_->line, rule.high > 1000);
        value = static_cast<std::conditional_t<std::is_same_v<T, std::optional<int>>, int, double>>(*number);
      }
    }
  }

  const SiteFile& file_;
  const SiteHeader& header_;
  const CsvRow* row_ = nullptr;
  DecimalMarks marks_;
  std::map<std::tuple<double, double, std::optional<double>, std::optional<double>>, std::size_t>
      seen_;  // In `rows_.kept`.
  SiteRows rows_;
};

}  // namespace

SiteRows read_rows(const SiteFile& file, std::string_view text, const SiteHeader& header) {
  RowReader reader{file, header};
  const std::optional<int> open_quote = for_each_row(text, header.delimiter, [&](const CsvRow& row) {
    reader.read(row);
    return true;
  });
  if (open_quote) throw error_at(file, *open_quote, "a quote opens here and never closes. Close it, or remove it.");
  return std::move(reader).finish();
}

}  // namespace ltemimo

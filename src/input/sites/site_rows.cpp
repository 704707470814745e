#include "input/sites/site_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/host/text.hpp"
#include "input/tables/places.hpp"

namespace ltemimo {
namespace {

/// What spreadsheets and databases write for no value.
bool is_placeholder(const std::string& text) {
  constexpr std::string_view words[]{"", "-", "#n/a", "n/a", "na", "#nv", "nan", "null", "none"};
  return std::ranges::count(words, lower_case(text)) > 0;
}

bool says_omnidirectional(const std::string& azimuth) { return lower_case(azimuth).starts_with("omni"); }

/// As a spreadsheet shortens a long number in a narrow column: 6.86E+06.
bool is_rounded(const std::string& text) { return text.find("E+") <= 7 && parse_number(text).has_value(); }
constexpr const char* rounding_remedy = "A spreadsheet has rounded it. Save the column with all its digits";

}  // namespace

void SiteRowReader::refuse(const std::string& problem) const { throw source_.error(row_->line, problem); }

void SiteRowReader::refuse_value(std::size_t column, const std::string& remedy) const {
  const std::string text = field(column);
  refuse(fmt::format("{} is {}. {}.", to_valid_utf8(header_.row.fields[column]),
                     text.empty() ? "empty" : in_quotes(text), remedy));
}

std::string SiteRowReader::field(std::size_t column) const {
  return column < row_->fields.size() ? row_->fields[column] : "";
}

std::string SiteRowReader::utf8_field(std::size_t column) const {
  std::string text = field(column);
  if (std::ranges::any_of(text, [](unsigned char c) { return c > 127; }) && to_valid_utf8(text) != text)
    refuse_value(column, R"(Save the file as UTF-8, or name its encoding, such as layout.encoding = "windows-1252")");
  return text;
}

std::string SiteRowReader::text_of(const std::string& meaning) const {
  const auto column = header_.column_of.find(meaning);
  return column == header_.column_of.end() ? "" : utf8_field(column->second);
}

template <class T>
void SiteRowReader::read_field(const std::string& meaning, T& value, const Rule& rule) {
  const auto column = header_.column_of.find(meaning);
  if (column == header_.column_of.end()) return;
  std::string text = utf8_field(column->second);
  if (meaning.ends_with("_deg") && text.ends_with("°")) text.resize(text.size() - std::string_view{"°"}.size());
  if (meaning == "azimuth_deg" && says_omnidirectional(text)) return;
  if (meaning.ends_with("_m") && is_rounded(text)) refuse_value(column->second, rounding_remedy);
  if constexpr (std::is_same_v<T, std::string>) {
    value = text;
  } else if constexpr (std::is_same_v<T, bool>) {
    const std::string word = lower_case(text);
    value = word == "1" || word == "true" || word == "yes";
    if (!value && !is_placeholder(word) && word != "0" && word != "false" && word != "no")
      refuse_value(column->second, "Use 1, 0, true or false");
  } else if (!is_placeholder(text)) {
    const std::optional<double> number = parse_number(text);
    if (!number || !rule.allows(*number)) {
      refuse_value(column->second, fmt::format("Use {}{}, or leave it empty", rule.describe(),
                                               number ? "" : " with no unit or thousands separator"));
    }
    marks_.see(text, row_->line, rule.high > 1000 && !source_.features);
    value = static_cast<std::conditional_t<std::is_same_v<T, std::optional<int>>, int, double>>(*number);
  }
}

void SiteRowReader::read(const CsvRow& row) {
  if (row.line <= header_.row.line || row.fields == header_.row.fields) return;
  row_ = &row;
  if (!source_.features) check_shape();
  if (!passes_filter()) return rows_.filtered_out.push_back(row.line);
  if (std::optional<std::string> reason = reason_to_skip()) {
    rows_.skipped.emplace_back(row.line, std::move(*reason));
    return;
  }
  SiteRow site{row.line, {}, header_.cell_ids ? base_station() : text_of("site")};
  visit_entry(site.cell, [&](const char* key, auto& value, const Rule& rule) { read_field(key, value, rule); });
  if (header_.degrees) read_degrees(site.cell);
  read_other_units(site.cell);
  site.omnidirectional = says_omnidirectional(text_of("azimuth_deg"));
  if (is_rounded(site.site)) refuse_value(header_.column_of.at("site"), rounding_remedy);
  if (is_placeholder(site.site)) site.site.clear();
  if (is_placeholder(site.cell.pattern)) site.cell.pattern.clear();
  for (const std::string& label : {site.cell.name, site.site}) {
    if (lower_case(label) == "total")
      refuse(fmt::format("the row is called {}, so it looks like a sum of the others. Remove it.", in_quotes(label)));
  }
  if (header_.cell_ids) site.cell.name.clear();
  if (rows_.kept.size() == max_listed_rows)
    refuse(fmt::format("the list has more than {} rows. Narrow it with [layout.filter].", max_listed_rows));
  rows_.kept.push_back(std::move(site));
}

SiteRows SiteRowReader::finish() && {
  marks_.check(source_.file.path, header_.delimiter);
  if (!rows_.kept.empty()) return std::move(rows_);
  if (!rows_.skipped.empty()) {
    const auto& [line, reason] = rows_.skipped.front();
    throw source_.error(line, reason + " No other row is left to use.");
  }
  std::vector<std::string> wanted;
  for (const auto& [title, values] : source_.file.filter)
    wanted.push_back(fmt::format("{} = {}", title, fmt::join(values, " or ")));
  throw source_.error(header_.row.line, rows_.filtered_out.empty()
                                            ? "no rows follow the header. Add a row for each site."
                                            : fmt::format("none of the {} rows has {}. Change [layout.filter].",
                                                          rows_.filtered_out.size(), fmt::join(wanted, " and ")));
}

void SiteRowReader::check_shape() const {
  const CsvRow& row = *row_;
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

bool SiteRowReader::passes_filter() const {
  return std::ranges::all_of(header_.filter, [&](const auto& rule) {
    const std::string text = utf8_field(rule.first);
    const std::optional<double> number = parse_number(text);
    return std::ranges::any_of(rule.second, [&](const std::string& value) {
      return lower_case(value) == lower_case(text) || (number && number == parse_number(value));
    });
  });
}

std::optional<std::string> SiteRowReader::reason_to_skip() const {
  for (const char* meaning : {"x_m", "y_m", "latitude", "longitude", "coordinates"}) {
    if (!header_.column_of.contains(meaning) || !is_placeholder(text_of(meaning))) continue;
    if (source_.features) return "it is no single point.";
    return fmt::format("it has no place, since {} is {}.",
                       to_valid_utf8(header_.row.fields[header_.column_of.at(meaning)]),
                       text_of(meaning).empty() ? "empty" : in_quotes(text_of(meaning)));
  }
  if (header_.cell_ids && lower_case(field(header_.cell_ids->radio)) != "lte")
    return fmt::format("its radio is {}, and not LTE.", in_quotes(field(header_.cell_ids->radio)));
  return std::nullopt;
}

void SiteRowReader::read_degrees(CellSpec& cell) {
  if (header_.column_of.contains("coordinates")) {
    const std::optional<Point> place = parse_degree_pair(text_of("coordinates"));
    if (!place)
      refuse_value(header_.column_of.at("coordinates"), "Use a latitude and then a longitude, such as 48.86, 2.35");
    cell.x_m = place->x;
    cell.y_m = place->y;
    return;
  }
  const auto read_axis = [&](const std::string& meaning, Axis axis, const Rule& rule, const char* example) {
    std::string text = text_of(meaning);
    if (header_.column_of.contains(meaning + "_minutes")) {
      text += fmt::format(":{}:{}", text_of(meaning + "_minutes").empty() ? "0" : text_of(meaning + "_minutes"),
                          text_of(meaning + "_seconds"));
    }
    text += text_of(meaning + "_hemisphere");
    const std::optional<double> deg = parse_degrees(text, axis);
    if (parse_number(text)) marks_.see(text, row_->line, false);
    if (deg) return *deg;
    refuse(fmt::format("{} is {}. Use {}, or a form such as {}.",
                       to_valid_utf8(header_.row.fields[header_.column_of.at(meaning)]), in_quotes(text),
                       rule.describe(), example));
  };
  cell.y_m = read_axis("latitude", Axis::latitude, rules::latitude_deg, "48°51'24\"N");
  cell.x_m = read_axis("longitude", Axis::longitude, rules::longitude_deg, "2°21'03\"E");
}

void SiteRowReader::read_other_units(CellSpec& cell) {
  constexpr double foot_m = 0.3048;
  const auto [least_dbm, most_dbm] = std::pair{rules::cell_power_dbm.low, rules::cell_power_dbm.high};
  std::optional<double> feet;
  std::optional<double> dbw;
  std::optional<double> watts;
  read_field("height_ft", feet, Rule{0, std::floor(rules::height_m.high / foot_m)});
  read_field("power_dbw", dbw, Rule{least_dbm - 30, most_dbm - 30});
  read_field("power_w", watts, Rule{to_linear(least_dbm - 30), to_linear(most_dbm - 30)});
  if (feet) cell.height_m = *feet * foot_m;
  if (dbw) cell.power_dbm = *dbw + 30;
  if (watts) cell.power_dbm = to_db(*watts) + 30;
}

/// A cell's identity is its base station's, followed by 8 bits.
std::string SiteRowReader::base_station() const {
  const CellIdColumns& columns = header_.cell_ids.value();
  const std::optional<double> cell = parse_number(field(columns.cell));
  if (!cell || *cell < 0 || *cell > 1e15) refuse_value(columns.cell, "Use the number of the cell");
  return fmt::format("{}-{}-{}", utf8_field(columns.country), utf8_field(columns.network),
                     static_cast<std::int64_t>(*cell) >> 8);
}

}  // namespace ltemimo

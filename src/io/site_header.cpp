#include "io/site_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

std::vector<std::string> column_meanings() {
  std::vector<std::string> meanings{"latitude", "longitude"};
  const CellSpec cell;
  visit_entry(cell, [&](const char* key, const auto& /*value*/, const Rule& /*rule*/) { meanings.emplace_back(key); });
  return meanings;
}

std::string title_of(const SiteFile& file, const std::string& meaning) {
  const auto mapped = file.columns.find(meaning);
  return mapped == file.columns.end() ? meaning : mapped->second;
}

std::vector<std::size_t> columns_titled(const CsvRow& row, const std::string& title) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    if (plain_name(row.fields[column]) == plain_name(title)) columns.push_back(column);
  }
  return columns;
}

std::string list_titles(const CsvRow& row) {
  constexpr std::size_t most = 30;
  std::vector<std::string> titles;
  for (std::size_t i = 0; i < std::min(row.fields.size(), most); ++i) titles.push_back(in_quotes(row.fields[i]));
  return fmt::format("{}{}", fmt::join(titles, ", "), row.fields.size() > most ? "..." : "");
}

SiteHeader locate(const SiteFile& file, std::string_view text) {
  const bool maps_degrees = file.columns.contains("latitude") || file.columns.contains("longitude");
  const bool maps_metres = file.columns.contains("x_m") || file.columns.contains("y_m");
  if (maps_degrees && maps_metres)
    throw InputError{"layout.columns maps both metres and degrees. Keep one pair.", "layout.columns"};
  const auto names = [&](const CsvRow& row, const char* first, const char* second) {
    return !columns_titled(row, title_of(file, first)).empty() && !columns_titled(row, title_of(file, second)).empty();
  };

  constexpr int most_title_lines = 100;
  std::optional<SiteHeader> found;
  CsvRow widest;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    for_each_row(text, delimiter, [&](const CsvRow& row) {
      const bool metres = !maps_degrees && names(row, "x_m", "y_m");
      if (metres || (!maps_metres && names(row, "latitude", "longitude")))
        found = SiteHeader{delimiter, row, !metres, {}, {}};
      if (row.fields.size() > widest.fields.size()) widest = row;
      return !found && row.line < most_title_lines;
    });
    if (found) return *found;
  }
  if (widest.fields.empty()) throw error_at(file, 1, "the file has no rows. Give a header, and a row for each site.");
  throw error_at(
      file, widest.line,
      fmt::format("no header has the columns {} and {}, or {} and {}. This line has {}. Name the coordinates in the "
                  "scenario's [layout.columns], such as latitude = \"lat\" or x_m = \"Easting\".",
                  in_quotes(title_of(file, "latitude")), in_quotes(title_of(file, "longitude")),
                  in_quotes(title_of(file, "x_m")), in_quotes(title_of(file, "y_m")), list_titles(widest)));
}

}  // namespace

InputError error_at(const SiteFile& file, int line, const std::string& problem) {
  return InputError{fmt::format("{}:{}: {}", file.path.string(), line, problem)};
}

SiteHeader find_header(const SiteFile& file, std::string_view text) {
  const std::vector<std::string> meanings = column_meanings();
  for (const auto& [meaning, title] : file.columns) {
    if (std::ranges::find(meanings, meaning) != meanings.end()) continue;
    throw InputError{fmt::format("layout.columns.{} is not a known key. The nearest is layout.columns.{}.", meaning,
                                 nearest(meaning, meanings)),
                     "layout.columns." + meaning};
  }

  SiteHeader header = locate(file, text);
  const CsvRow& row = header.row;
  const auto find = [&](const std::string& title, const std::string& asked_by) -> std::optional<std::size_t> {
    const std::vector<std::size_t> columns = columns_titled(row, title);
    if (columns.size() > 1)
      throw error_at(file, row.line,
                     fmt::format("{} columns are called {}. Rename all but one.", columns.size(), in_quotes(title)));
    if (!columns.empty()) return columns.front();
    if (asked_by.empty()) return std::nullopt;
    throw error_at(file, row.line,
                   fmt::format("{} names the column {}, which is not there. The nearest is {}.", asked_by,
                               in_quotes(title), in_quotes(nearest(title, row.fields))));
  };
  for (const std::string& meaning : meanings) {
    if (header.degrees ? meaning == "x_m" || meaning == "y_m" : meaning == "latitude" || meaning == "longitude")
      continue;
    if (const auto column =
            find(title_of(file, meaning), file.columns.contains(meaning) ? "layout.columns." + meaning : ""))
      header.column_of[meaning] = *column;
  }
  for (const auto& [title, values] : file.filter) header.filter[find(title, "layout.filter").value()] = values;
  return header;
}

}  // namespace ltemimo

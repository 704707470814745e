#include "input/sites/site_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/host/text.hpp"
#include "input/tables/column_titles.hpp"

namespace ltemimo {
namespace {

using Columns = std::vector<std::size_t>;
using Meanings = std::vector<std::string>;

const Meanings height_meanings{"height_m", "height_ft"};
const Meanings power_meanings{"power_dbm", "power_dbw", "power_w"};

Columns columns_titled(const CsvRow& row, const std::string& title) {
  Columns columns;
  for (std::size_t column = 0; column < row.fields.size() && !title.empty(); ++column) {
    if (plain_name(row.fields[column]) == plain_name(title)) columns.push_back(column);
  }
  return columns;
}

/// The columns that each meaning may have: those of its mapped title, or else those that are best recognised.
class Candidates {
 public:
  Candidates(const SiteFile& file, const CsvRow& row) : file_{file} {
    for (const auto& [meaning, title] : file.columns) columns_[meaning] = columns_titled(row, title);
    for (std::size_t column = 0; column < row.fields.size(); ++column) {
      const std::optional<Recognised> found = recognise_title(row.fields[column]);
      const auto is_taken = [&](const auto& entry) {
        return entry.first != "name" && plain_name(entry.second) == plain_name(row.fields[column]);
      };
      if (!found || file.columns.contains(found->meaning) || std::ranges::any_of(file.columns, is_taken)) continue;
      int& best = rank_.try_emplace(found->meaning, found->rank).first->second;
      if (found->rank < best) columns_[found->meaning].clear();
      if (found->rank <= best) columns_[found->meaning].push_back(column);
      best = std::min(best, found->rank);
    }
  }

  [[nodiscard]] Columns of(const std::string& meaning) const {
    return columns_.contains(meaning) ? columns_.at(meaning) : Columns{};
  }
  [[nodiscard]] bool is_mapped(const std::string& meaning) const {
    return file_.columns.contains(meaning) && !file_.columns.at(meaning).empty();
  }

  /// The meanings that give the place; none if the row lacks one. What is mapped counts first, then `x_m` and `y_m`
  /// under those names, then degrees.
  [[nodiscard]] Meanings place() const {
    const Meanings metres{"x_m", "y_m"};
    std::vector<Meanings> ways{{"latitude", "longitude"}, {"coordinates"}, metres};
    const auto has_own_name = [&](const std::string& meaning) {
      return rank_.contains(meaning) && rank_.at(meaning) == 0;
    };
    if (std::ranges::all_of(metres, has_own_name)) ways.insert(ways.begin(), metres);
    const auto has_mapping = [&](const Meanings& way) {
      return std::ranges::any_of(way, [&](const std::string& meaning) { return is_mapped(meaning); });
    };
    const bool any_mapping = std::ranges::any_of(ways, has_mapping);
    for (const Meanings& way : ways) {
      if (has_mapping(way) != any_mapping) continue;
      if (std::ranges::none_of(way, [&](const std::string& meaning) { return of(meaning).empty(); })) return way;
    }
    return {};
  }

 private:
  const SiteFile& file_;
  std::map<std::string, Columns> columns_;
  std::map<std::string, int> rank_;
};

std::string list_titles(const CsvRow& row) {
  constexpr std::size_t most = 30;
  std::vector<std::string> titles;
  for (std::size_t i = 0; i < std::min(row.fields.size(), most); ++i) titles.push_back(in_quotes(row.fields[i]));
  return fmt::format("{}{}", fmt::join(titles, ", "), row.fields.size() > most ? "..." : "");
}

void check_mapping(const SiteFile& file) {
  for (const auto& [meaning, title] : file.columns) {
    if (std::ranges::count(column_meanings(), meaning) > 0) continue;
    throw InputError{fmt::format("layout.columns.{} is not a known key. The nearest is layout.columns.{}.", meaning,
                                 nearest(meaning, column_meanings())),
                     "layout.columns." + meaning};
  }
  const auto maps = [&](const char* meaning) {
    return file.columns.contains(meaning) && !file.columns.at(meaning).empty();
  };
  if ((maps("x_m") || maps("y_m")) && (maps("latitude") || maps("longitude") || maps("coordinates")))
    throw InputError{"layout.columns maps both metres and degrees. Keep one pair.", "layout.columns"};
}

[[noreturn]] void refuse_placeless(const SiteSource& source, const CsvRow& row) {
  std::vector<std::string> mapped;
  for (const char* meaning : {"latitude", "longitude", "coordinates", "x_m", "y_m"}) {
    if (source.file.columns.contains(meaning)) mapped.push_back(in_quotes(source.file.columns.at(meaning)));
  }
  throw source.error(
      row.line,
      fmt::format(
          "no header has {}. This line has {}. Name the coordinates in the scenario's [layout.columns], such as "
          "latitude = \"Breite\" or x_m = \"E\".",
          mapped.empty() ? "latitude and longitude, or x_m and y_m"
                         : fmt::format("a place with the columns {}", fmt::join(mapped, " and ")),
          list_titles(row)));
}

std::optional<CellIdColumns> find_cell_ids(const CsvRow& row) {
  Columns found;
  for (const auto& [title, other] : {std::pair{"radio", ""}, {"mcc", ""}, {"net", "mnc"}, {"cell", "cellid"}}) {
    Columns columns = columns_titled(row, title);
    if (columns.empty()) columns = columns_titled(row, other);
    if (columns.empty()) return std::nullopt;
    found.push_back(columns.front());
  }
  return CellIdColumns{found[0], found[1], found[2], found[3]};
}

/// Of several units of one quantity, a mapped one counts, or else the first.
void keep_one_unit(const SiteFile& file, const Meanings& units, SiteHeader& header) {
  auto kept = std::ranges::find_if(units, [&](const std::string& unit) { return file.columns.contains(unit); });
  if (kept == units.end())
    kept = std::ranges::find_if(units, [&](const std::string& unit) { return header.column_of.contains(unit); });
  for (const std::string& unit : units) {
    if (kept != units.end() && unit != *kept) header.column_of.erase(unit);
  }
}

void require_unit_of_power(const SiteSource& source, const SiteHeader& header) {
  const auto is_settled = [&](const std::string& unit) {
    return header.column_of.contains(unit) || source.file.columns.contains(unit);
  };
  const auto bare = std::ranges::find_if(header.row.fields, is_power_without_unit);
  if (bare == header.row.fields.end() || std::ranges::any_of(power_meanings, is_settled)) return;
  throw source.error(header.row.line,
                     fmt::format("the column {0} may be in dBm, dBW or watts. Say which in [layout.columns], as "
                                 "power_dbm, power_dbw or power_w = {0}; or leave it out with power_dbm = \"\".",
                                 in_quotes(*bare)));
}

}  // namespace

std::string SiteSource::row(int line) const { return fmt::format("{} {}", features ? "feature" : "line", line); }

std::string SiteSource::message(int line, const std::string& text) const {
  if (!features) return fmt::format("{}:{}: {}", file.path.string(), line, text);
  return fmt::format("{}: {}{}", file.path.string(), line > 0 ? row(line) + ": " : "", text);
}

SiteHeader find_header(const SiteSource& source, std::string_view text) {
  check_mapping(source.file);
  constexpr int most_title_lines = 100;
  CsvRow widest;
  std::optional<std::pair<CsvRow, char>> found;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    for_each_row(text, delimiter, [&](const CsvRow& row) {
      if (row.fields.size() > widest.fields.size()) widest = row;
      // Under the wrong delimiter, "lat;lon" would pass for the title of one column that holds both.
      const Meanings place = Candidates{source.file, row}.place();
      if (!place.empty() && (!found || row.fields.size() > found->first.fields.size())) found = {row, delimiter};
      return place.empty() && row.line < (found ? found->first.line : most_title_lines);
    });
  }
  if (found) return read_header(source, found->first, found->second);
  if (widest.fields.empty()) throw source.error(1, "the file has no rows. Give a header, and a row for each site.");
  refuse_placeless(source, widest);
}

SiteHeader read_header(const SiteSource& source, const CsvRow& row, char delimiter) {
  const SiteFile& file = source.file;
  check_mapping(file);
  const Candidates candidates{file, row};
  const Meanings place = candidates.place();
  if (place.empty()) refuse_placeless(source, row);
  SiteHeader header{delimiter, row, place.front() != "x_m"};

  const auto only = [&](const Columns& columns, const std::string& asked_by, const std::string& title) {
    if (columns.empty()) {
      throw source.error(row.line, fmt::format("{} names the column {}, which is not there. The nearest is {}.",
                                               asked_by, in_quotes(title), in_quotes(nearest(title, row.fields))));
    }
    if (columns.size() == 1) return columns.front();
    const std::string& first = row.fields[columns[0]];
    const std::string& second = row.fields[columns[1]];
    throw source.error(
        row.line, plain_name(first) == plain_name(second)
                      ? fmt::format("{} columns are called {}. Rename all but one.", columns.size(), in_quotes(first))
                      : fmt::format("both {} and {} look like it. Set {} to the one that counts.", in_quotes(first),
                                    in_quotes(second), asked_by));
  };
  for (const std::string& meaning : column_meanings()) {
    const bool is_place = meaning == "latitude" || meaning == "longitude" || meaning == "coordinates" ||
                          meaning == "x_m" || meaning == "y_m";
    const bool mapped = candidates.is_mapped(meaning);
    if ((is_place && std::ranges::count(place, meaning) == 0) || (!mapped && candidates.of(meaning).empty())) continue;
    header.column_of[meaning] =
        only(candidates.of(meaning), "layout.columns." + meaning, mapped ? file.columns.at(meaning) : "");
  }
  keep_one_unit(file, height_meanings, header);
  keep_one_unit(file, power_meanings, header);
  require_unit_of_power(source, header);
  for (const auto& [title, values] : file.filter)
    header.filter[only(columns_titled(row, title), "layout.filter", title)] = values;
  if (!header.column_of.contains("site") && !file.columns.contains("site")) header.cell_ids = find_cell_ids(row);
  return header;
}

}  // namespace ltemimo

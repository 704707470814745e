#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ltemimo/files.hpp>
#include <set>

#include "core/host/text.hpp"
#include "input/sites/geojson.hpp"
#include "input/sites/site_notes.hpp"
#include "input/tables/places.hpp"

namespace ltemimo {
namespace {

namespace fs = std::filesystem;

Point middle_of_rows(const std::vector<SiteRow>& rows) {
  std::vector<Point> places;
  places.reserve(rows.size());
  for (const SiteRow& row : rows) places.push_back({row.cell.x_m, row.cell.y_m});
  return middle_of(std::move(places));
}

/// A row this far from the rest is a placeholder, a sum or a slip.
void refuse_if_remote(const SiteSource& source, int line, const std::string& place, double distance_m) {
  constexpr double max_distance_km = 1000;
  if (distance_m <= 1000 * max_distance_km) return;
  throw source.error(
      line,
      fmt::format("{} lie {:.0f} km from the middle of the network, and the limit is {}. Correct the row or remove it.",
                  place, distance_m / 1000, max_distance_km));
}

void project(const SiteSource& source, std::vector<SiteRow>& rows, LayoutSettings& layout) {
  const Point middle = middle_of_rows(rows);
  layout.origin_latitude_deg = layout.origin_latitude_deg.value_or(middle.y);
  layout.origin_longitude_deg = layout.origin_longitude_deg.value_or(middle.x);
  for (auto& [line, cell, site, omnidirectional] : rows) {
    const Point place = to_metres(layout, {cell.x_m, cell.y_m});
    refuse_if_remote(source, line, fmt::format("latitude {} and longitude {}", cell.y_m, cell.x_m), place.length());
    cell.x_m = place.x;
    cell.y_m = place.y;
  }
}

/// Those of a network that would fit in a room are in another unit.
void refuse_if_tiny(const SiteSource& source, const SiteHeader& header, const std::vector<SiteRow>& rows) {
  const Point middle = middle_of_rows(rows);
  double extent_m = 0;
  for (const SiteRow& row : rows) extent_m = std::max(extent_m, (Point{row.cell.x_m, row.cell.y_m} - middle).length());
  if (extent_m == 0 || extent_m > 8) return;
  const auto title = [&](const char* meaning) { return in_quotes(header.row.fields[header.column_of.at(meaning)]); };
  throw source.error(
      rows.front().line,
      fmt::format(
          "all sites lie within 8 m of ({}, {}), so these look like degrees or kilometres. If degrees, say which "
          "is which in [layout.columns], such as longitude = {} and latitude = {}.",
          middle.x, middle.y, title("x_m"), title("y_m")));
}

void check_metres(const SiteSource& source, const SiteHeader& header, const std::vector<SiteRow>& rows) {
  const Point middle = middle_of_rows(rows);
  for (const SiteRow& row : rows) {
    const Point place{row.cell.x_m, row.cell.y_m};
    refuse_if_remote(source, row.line, fmt::format("x {} and y {}", place.x, place.y), (place - middle).length());
  }
  // Further out they cannot be degrees, and may be the sectors of one site.
  if (middle.length() < 202) refuse_if_tiny(source, header, rows);
}

/// Those that `patterns` lacks, from files beside the list.
void load_patterns(const SiteSource& source, const std::vector<SiteRow>& rows, std::vector<AntennaPattern>& patterns,
                   std::vector<fs::path>& files) {
  for (const SiteRow& row : rows) {
    const std::string& name = row.cell.pattern;
    if (name.empty() || std::ranges::count(patterns, name, &AntennaPattern::name) > 0) continue;
    std::string relative = name;
    std::ranges::replace(relative, '\\', '/');  // As on Windows.
    const auto path = [&](const char* ending) { return source.file.path.parent_path() / (relative + ending); };
    constexpr std::array endings{"", ".msi", ".pln", ".txt"};
    std::error_code error;
    const auto* found =
        std::ranges::find_if(endings, [&](const char* end) { return fs::is_regular_file(path(end), error); });
    if (found == endings.end()) {
      throw source.error(row.line, fmt::format("the pattern {} is no file beside the list. Give its path, or leave the "
                                               "column out with layout.columns.pattern = \"\".",
                                               in_quotes(name)));
    }
    patterns.push_back(load_pattern(files.emplace_back(path(*found))));
    patterns.back().name = name;
  }
}

/// A row with no azimuth is a whole site, unless other rows give that site's sectors. The result counts those.
int expand_sectors(const std::vector<SiteRow>& rows, int sectors, std::vector<CellSpec>& cells) {
  std::set<std::pair<double, double>> sectored;
  for (const SiteRow& row : rows) {
    if (row.cell.azimuth_deg) sectored.emplace(row.cell.x_m, row.cell.y_m);
  }
  int whole_sites = 0;
  std::map<std::string, int> cells_of_site;
  for (const SiteRow& row : rows) {
    const bool whole = !row.cell.azimuth_deg && !row.omnidirectional &&
                       !sectored.contains({row.cell.x_m, row.cell.y_m}) && !row.cell.small;
    whole_sites += whole ? 1 : 0;
    const int count = whole ? sectors : 1;
    for (int sector = 0; sector < count; ++sector) {
      CellSpec& cell = cells.emplace_back(row.cell);
      if (count > 1) cell.azimuth_deg = 360.0 * sector / count;
      if (count > 1 && !cell.name.empty()) cell.name += fmt::format("/{}", sector);
      if (cell.name.empty() && !row.site.empty()) cell.name = fmt::format("{}/{}", row.site, cells_of_site[row.site]++);
    }
  }
  return whole_sites;
}

std::pair<SiteHeader, SiteRows> read_table(const SiteSource& source, std::string_view text, LayoutSettings& layout) {
  if (source.features) {
    const FeatureTable table = read_features(source, text, layout.epsg);
    const SiteHeader header = read_header(source, table.header, ',');
    SiteRowReader reader{source, header};
    for (const CsvRow& row : table.rows) reader.read(row);
    if (!layout.epsg) layout.epsg = table.epsg;
    return {header, std::move(reader).finish()};
  }
  const SiteHeader header = find_header(source, text);
  SiteRowReader reader{source, header};
  const std::optional<int> open_quote = for_each_row(text, header.delimiter, [&](const CsvRow& row) {
    reader.read(row);
    return true;
  });
  if (open_quote) throw source.error(*open_quote, "a quote opens here and never closes. Close it, or remove it.");
  return {header, std::move(reader).finish()};
}

}  // namespace

void add_sites(Scenario& scenario, const SiteFile& file, LoadReport* report) {
  LayoutSettings layout = scenario.layout;
  if (!rules::sectors.allows(layout.sectors)) {
    throw InputError{fmt::format("layout.sectors is {}. Use {}.", layout.sectors, rules::sectors.describe()),
                     "layout.sectors"};
  }
  const std::string text = read_text(file.path, file.encoding);
  const SiteSource source{file, is_json(text)};
  SiteImport list;
  std::tie(list.header, list.rows) = read_table(source, text, layout);
  std::vector<SiteRow>& rows = list.rows.kept;
  list.header.degrees ? project(source, rows, layout) : check_metres(source, list.header, rows);
  list.grouping = group_into_sites(rows, list.header.cell_ids.has_value());
  if (!list.header.degrees) refuse_if_tiny(source, list.header, rows);
  list.merged = merge_repeats(source, rows);
  std::vector<AntennaPattern> patterns = scenario.pattern;
  std::vector<fs::path> files{file.path};
  load_patterns(source, rows, patterns, files);

  list.whole_sites = expand_sectors(rows, layout.sectors, scenario.cell);
  scenario.layout = layout;
  scenario.pattern = std::move(patterns);
  LoadReport unasked;
  LoadReport& own = report != nullptr ? *report : unasked;
  own.files.insert(own.files.end(), files.begin(), files.end());
  const auto earlier = std::ssize(own.notes);
  report_on_sites(source, list, scenario, own);
  scenario.notes.insert(scenario.notes.end(), own.notes.begin() + earlier, own.notes.end());
}

}  // namespace ltemimo

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <GeographicLib/AzimuthalEquidistant.hpp>
#include <algorithm>
#include <cmath>
#include <ltemimo/files.hpp>

#include "io/site_rows.hpp"
#include "io/text.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

double median(const std::vector<SiteRow>& rows, double CellSpec::*coordinate) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](const SiteRow& row) { return row.cell.*coordinate; });
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A row this far from the rest is a placeholder, a sum or a slip.
void refuse_if_remote(const SiteFile& file, int line, const std::string& place, double distance_m) {
  constexpr double max_distance_km = 1000;
  if (distance_m <= 1000 * max_distance_km) return;
  throw error_at(
      file, line,
      fmt::format("{} lie {:.0f} km from the middle of the network, and the limit is {}. Correct the row or remove it.",
                  place, distance_m / 1000, max_distance_km));
}

/// Azimuthal equidistant on WGS 84. Lengths are true to 0.005% within 100 km of the origin, and to 0.5% at 1,000 km.
void project(const SiteFile& file, std::vector<SiteRow>& rows, LayoutSettings& layout) {
  const double latitude = layout.origin_latitude_deg.value_or(median(rows, &CellSpec::y_m));
  const double longitude = layout.origin_longitude_deg.value_or(median(rows, &CellSpec::x_m));
  const GeographicLib::AzimuthalEquidistant projection;
  for (auto& [line, cell] : rows) {
    const std::string place = fmt::format("latitude {} and longitude {}", cell.y_m, cell.x_m);
    projection.Forward(latitude, longitude, cell.y_m, cell.x_m, cell.x_m, cell.y_m);
    refuse_if_remote(file, line, place, std::hypot(cell.x_m, cell.y_m));
  }
  layout.origin_latitude_deg = latitude;
  layout.origin_longitude_deg = longitude;
}

void check_metres(const SiteFile& file, const std::vector<SiteRow>& rows) {
  const double middle_x_m = median(rows, &CellSpec::x_m);
  const double middle_y_m = median(rows, &CellSpec::y_m);
  for (const auto& [line, cell] : rows) {
    refuse_if_remote(file, line, fmt::format("x {} and y {}", cell.x_m, cell.y_m),
                     std::hypot(cell.x_m - middle_x_m, cell.y_m - middle_y_m));
  }
  const CellSpec& first = rows.front().cell;
  double extent_m = 0;
  for (const SiteRow& row : rows)
    extent_m = std::max(extent_m, std::hypot(row.cell.x_m - first.x_m, row.cell.y_m - first.y_m));
  if (extent_m == 0 || extent_m > 2 || std::hypot(first.x_m, first.y_m) > 202) return;
  throw error_at(file, rows.front().line,
                 fmt::format("all sites lie within 2 m of ({}, {}), so these look like degrees. Map the columns to "
                             "latitude and longitude.",
                             first.x_m, first.y_m));
}

std::vector<CellSpec> expand_sectors(const std::vector<SiteRow>& rows, int sectors) {
  std::vector<CellSpec> cells;
  for (const SiteRow& row : rows) {
    if (row.cell.azimuth_deg || sectors == 1) {
      cells.push_back(row.cell);
      continue;
    }
    for (int sector = 0; sector < sectors; ++sector) {
      CellSpec& cell = cells.emplace_back(row.cell);
      cell.azimuth_deg = 360.0 * sector / sectors;
      if (!cell.name.empty()) cell.name += fmt::format("/{}", sector);
    }
  }
  return cells;
}

std::vector<std::string> notes_on(const SiteHeader& header, const SiteRows& rows, const Scenario& scenario) {
  std::vector<std::string> notes{fmt::format(
      "{} rows used, {} filtered out, and {} merged into an earlier row of the same place, height and azimuth.",
      rows.kept.size(), rows.filtered_out, rows.repeats)};
  std::vector<std::string> unused;
  for (std::size_t column = 0; column < header.row.fields.size(); ++column) {
    const bool used = header.filter.contains(column) ||
                      std::ranges::any_of(header.column_of, [&](const auto& entry) { return entry.second == column; });
    if (!used && !header.row.fields[column].empty()) unused.push_back(in_quotes(header.row.fields[column]));
  }
  if (!unused.empty())
    notes.push_back(
        fmt::format("columns not used: {}. [layout.columns] gives a column its meaning.", fmt::join(unused, ", ")));

  const auto note_missing = [&](std::optional<double> CellSpec::*member, const char* meaning,
                                const std::string& assumption) {
    const auto missing = std::ranges::count_if(rows.kept, [&](const SiteRow& row) { return !(row.cell.*member); });
    if (missing > 0) notes.push_back(fmt::format("{} rows have no {}: {}.", missing, meaning, assumption));
  };
  const int sectors = scenario.layout.sectors;
  note_missing(&CellSpec::azimuth_deg, "azimuth_deg",
               sectors == 1 ? "each is one omnidirectional cell"
                            : fmt::format("each is {} sectors, the first facing north", sectors));
  note_missing(&CellSpec::height_m, "height_m", "they take cells.height_m");
  note_missing(&CellSpec::power_dbm, "power_dbm", "they take cells.power_dbm");
  note_missing(&CellSpec::tilt_deg, "tilt_deg", "they take cells.tilt_deg");
  return notes;
}

}  // namespace

void add_sites(Scenario& scenario, const SiteFile& file, LoadReport* report) {
  LayoutSettings layout = scenario.layout;
  if (!rules::sectors.allows(layout.sectors)) {
    throw InputError{fmt::format("layout.sectors is {}. Use {}.", layout.sectors, rules::sectors.describe()),
                     "layout.sectors"};
  }
  const std::string text = read_text(file.path);
  const SiteHeader header = find_header(file, text);
  SiteRows rows = read_rows(file, text, header);
  header.degrees ? project(file, rows.kept, layout) : check_metres(file, rows.kept);

  const std::vector<CellSpec> cells = expand_sectors(rows.kept, layout.sectors);
  scenario.cell.insert(scenario.cell.end(), cells.begin(), cells.end());
  scenario.layout = layout;
  if (report == nullptr) return;
  report->files.push_back(file.path);
  for (const std::string& note : notes_on(header, rows, scenario))
    report->notes.push_back(file.path.filename().string() + ": " + note);
}

}  // namespace ltemimo

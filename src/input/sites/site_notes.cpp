#include "input/sites/site_notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/host/text.hpp"
#include "core/statistics.hpp"

namespace ltemimo {
namespace {

using Notes = std::vector<std::string>;

/// Such as "lines 2-5, 9".
std::string list_lines(const SiteSource& source, const std::vector<int>& lines) {
  Notes runs;
  for (std::size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
    runs.push_back(first == last ? fmt::to_string(lines[first]) : fmt::format("{}-{}", lines[first], lines[last]));
  }
  return fmt::format("{}{} {}", source.features ? "feature" : "line", lines.size() > 1 ? "s" : "",
                     fmt::join(runs, ", "));
}

void note_columns(const SiteHeader& header, Notes& notes) {
  std::set<std::size_t> used;
  Notes renamed;
  for (const auto& [meaning, column] : header.column_of) {
    used.insert(column);
    if (const std::string& title = header.row.fields[column];
        plain_name(title) != meaning && !(header.cell_ids && meaning == "name"))
      renamed.push_back(fmt::format("{} as {}", in_quotes(title), meaning));
  }
  if (const auto& ids = header.cell_ids) used.insert({ids->radio, ids->country, ids->network, ids->cell});
  Notes unused;
  for (std::size_t column = 0; column < header.row.fields.size(); ++column) {
    if (!used.contains(column) && !header.filter.contains(column) && !header.row.fields[column].empty())
      unused.push_back(in_quotes(header.row.fields[column]));
  }
  if (!renamed.empty()) notes.push_back(fmt::format("read {}.", fmt::join(renamed, ", ")));
  if (!unused.empty())
    notes.push_back(
        fmt::format("columns not used: {}. [layout.columns] gives a column its meaning.", fmt::join(unused, ", ")));
}

void note_sites(const SiteSource& source, const SiteImport& list, Notes& notes) {
  if (list.header.cell_ids) {
    std::set<std::string> operators;
    for (const SiteRow& row : list.rows.kept) operators.insert(row.site.substr(0, row.site.rfind('-')));
    notes.emplace_back("the rows are cells, whose base station is their number without its last 8 bits.");
    if (operators.size() > 1)
      notes.push_back(fmt::format("the operators {} all share the one carrier. [layout.filter] can keep one.",
                                  fmt::join(operators, ", ")));
  }
  const Grouping& grouping = list.grouping;
  if (grouping.moved > 0)
    notes.push_back(
        fmt::format("{} rows moved to their site's place, by up to {:.0f} m.", grouping.moved, grouping.furthest_m));
  if (!grouping.strays.empty())
    notes.push_back(fmt::format("over 1 km from the site named there, and so left apart: {}.",
                                list_lines(source, grouping.strays)));
}

void note_oddities(const SiteSource& source, const std::vector<SiteRow>& rows, Notes& notes) {
  std::vector<Point> places;
  std::set<std::tuple<double, double, std::optional<double>>> sectors;
  for (const SiteRow& row : rows) {
    places.push_back({row.cell.x_m, row.cell.y_m});
    sectors.emplace(row.cell.x_m, row.cell.y_m, row.cell.azimuth_deg);
  }
  if (sectors.size() < rows.size()) {
    notes.push_back(
        fmt::format("{} rows differ from another only in height, and interfere with it. If they are other bands, keep "
                    "one with [layout.filter].",
                    rows.size() - sectors.size()));
  }
  const Point middle = middle_of(places);
  std::vector<double> distances_m(places.size());
  std::ranges::transform(places, distances_m.begin(), [&](Point place) { return (place - middle).length(); });
  const double far_m = std::max(20 * quantile(distances_m, 0.5), 50e3);
  std::vector<int> remote;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (distances_m[i] > far_m) remote.push_back(rows[i].line);
  }
  if (!remote.empty())
    notes.push_back(fmt::format("over {:.0f} km from most sites, which may be a slip: {}.", far_m / 1000,
                                list_lines(source, remote)));
}

void note_assumptions(const SiteImport& list, const Scenario& scenario, Notes& notes) {
  const auto count = [&](const auto& holds) { return std::ranges::count_if(list.rows.kept, holds, &SiteRow::cell); };
  const auto note = [&](std::ptrdiff_t rows, const std::string& text) {
    if (rows > 0) notes.push_back(fmt::format("{} rows have {}.", rows, text));
  };
  const int sectors = scenario.layout.sectors;
  note(list.whole_sites, sectors == 1
                             ? "no azimuth_deg: each is one omnidirectional cell"
                             : fmt::format("no azimuth_deg: each is {} sectors, the first facing north", sectors));
  note(count([](const CellSpec& cell) { return !cell.azimuth_deg; }) - list.whole_sites,
       "no azimuth_deg, and are marked so, small or beside sectors: each is one omnidirectional cell");
  note(count([](const CellSpec& cell) { return !cell.height_m; }), "no height_m: they take cells.height_m");
  note(count([](const CellSpec& cell) { return !cell.power_dbm; }), "no power_dbm: they take cells.power_dbm");
  note(count([&](const CellSpec& cell) { return !cell.tilt_deg && scenario.cells.tilt_deg; }),
       "no tilt_deg: they take cells.tilt_deg");
}

}  // namespace

void report_on_sites(const SiteSource& source, const SiteImport& list, const Scenario& scenario, LoadReport& report) {
  const SiteRows& rows = list.rows;
  Notes notes{fmt::format("{} rows used, {} filtered out, {} skipped, and {} merged into an earlier row.",
                          rows.kept.size(), rows.filtered_out.size(), rows.skipped.size(), list.merged.size())};
  note_columns(list.header, notes);
  note_sites(source, list, notes);
  note_oddities(source, rows.kept, notes);
  note_assumptions(list, scenario, notes);
  const std::string name = source.file.path.filename();
  for (const std::string& note : notes) report.notes.push_back(fmt::format("{}: {}", name, note));

  auto left_out = rows.skipped;
  for (const auto& [line, earlier] : list.merged)
    left_out.emplace_back(line,
                          fmt::format("merged into {}, of the same place, height and azimuth.", source.row(earlier)));
  std::ranges::sort(left_out);
  for (const auto& [line, reason] : left_out)
    report.skipped.push_back(fmt::format("{}, {}: {}", name, source.row(line), reason));
  if (!rows.filtered_out.empty())
    report.skipped.push_back(fmt::format("{}, filtered out: {}.", name, list_lines(source, rows.filtered_out)));
}

}  // namespace ltemimo

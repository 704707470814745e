#include "network/deployment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/random.hpp"
#include "scenario/default_tilt.hpp"
#include "scenario/dimensions.hpp"
#include "scenario/geography.hpp"
#include "scenario/model_defaults.hpp"
#include "scenario/patterns.hpp"

namespace ltemimo {
namespace {

/// i a1 + j a2, where a1 and a2 lead to the neighbouring sites at 30 and 90 degrees.
Point lattice_point(int i, int j, double isd_m) { return isd_m * Point{i * std::numbers::sqrt3 / 2, i / 2.0 + j}; }

/// Ring by ring from the centre, so that a site keeps its number in a larger grid.
std::vector<Point> grid_sites(int rings, double isd_m) {
  std::vector<Point> sites;
  for (int ring = 0; ring <= rings; ++ring) {
    for (int i = -ring; i <= ring; ++i) {
      for (int j = -ring; j <= ring; ++j) {
        if (std::max({std::abs(i), std::abs(j), std::abs(i + j)}) == ring) sites.push_back(lattice_point(i, j, isd_m));
      }
    }
  }
  return sites;
}

std::vector<CellSpec> grid_cells(const LayoutSettings& layout) {
  std::vector<CellSpec> cells;
  if (layout.sites == 0) return cells;
  for (const Point site : grid_sites(hexagon_rings(layout.sites.value()), layout.isd_m.value())) {
    for (int sector = 0; sector < layout.sectors; ++sector) {
      CellSpec& cell = cells.emplace_back(CellSpec{.x_m = site.x, .y_m = site.y});
      // The first boresight is 30 degrees north of east, straight at a neighbouring site.
      if (layout.sectors > 1) cell.azimuth_deg = std::fmod(60 + 360.0 * sector / layout.sectors, 360);
    }
  }
  return cells;
}

/// The electrical tilt of a cell for which neither its own key nor the common one gives any.
double assumed_tilt_deg(const Scenario& scenario, const CellSpec& cell) {
  if (cell.small || cell.mechanical_tilt_deg || scenario.layout.sites == 0) return 0;
  return defaults_of(scenario.channel.model).tilt_deg;
}

}  // namespace

Point Deployment::offset(Point site, Point place) const {
  const Point direct = place - site;
  // No image is nearer than a site that is within half of their spacing.
  if (wrap_shifts.empty() || 4 * direct.squared_length() < wrap_shifts[0].squared_length()) return direct;
  Point nearest = direct;
  for (const Point shift : wrap_shifts) {
    if ((direct - shift).squared_length() < nearest.squared_length()) nearest = direct - shift;
  }
  return nearest;
}

Point Deployment::wrap(Point place) const {
  if (wrap_shifts.empty()) return place;
  const Site& nearest =
      *std::ranges::min_element(sites, {}, [&](const Site& site) { return offset(site, place).squared_length(); });
  const Point copy = nearest.position + offset(nearest, place);
  return (copy - place).squared_length() > 1 ? copy : place;
}

Deployment deploy(const Scenario& scenario) {
  std::vector<CellSpec> specs = grid_cells(scenario.layout);
  const std::size_t grid_count = specs.size();
  specs.insert(specs.end(), scenario.cell.begin(), scenario.cell.end());
  const std::vector<std::optional<double>> suited_deg = suited_tilts_deg(scenario);

  Deployment deployment;
  for (const AntennaPattern& pattern : scenario.pattern) deployment.patterns.emplace_back(pattern);
  std::map<std::tuple<double, double, double, bool>, SiteId> site_at;
  std::map<int, int> sectors_of_site;
  std::map<std::uint64_t, int> namesakes;
  IdArray<CellId, CellConfig> cells;
  for (std::size_t number = 0; number < specs.size(); ++number) {
    const CellSpec& spec = specs[number];
    const bool listed = number >= grid_count;
    const CellSettings& common = cell_settings(scenario, spec.small);
    const double height_m = spec.height_m.value_or(common.height_m.value());
    SiteId& site = site_at[{spec.x_m, spec.y_m, height_m, spec.small}];
    if (!site.exists()) {
      const Point place{spec.x_m, spec.y_m};
      const std::uint64_t key = listed ? place_key(scenario.layout, place) : deployment.sites.size();
      site = deployment.sites.add({place, height_m, spec.small, key_of(key, spec.small ? 1 : 0)});
    }

    const std::uint64_t facing = key_of(deployment.sites[site].key, std::llround(spec.azimuth_deg.value_or(720)));
    const int sibling = sectors_of_site[site]++;
    const std::optional<int> pattern = find_pattern(scenario, spec.pattern.empty() ? common.pattern : spec.pattern);
    double tilt_deg = pattern ? deployment.patterns[*pattern].tilt_deg() : assumed_tilt_deg(scenario, spec);
    if (listed) tilt_deg = suited_deg[number - grid_count].value_or(tilt_deg);
    tilt_deg = spec.tilt_deg.value_or(common.tilt_deg.value_or(tilt_deg));
    const SectorId sector =
        deployment.sectors.add({.name = spec.name.empty() ? fmt::format("site{}/{}", int{site}, sibling) : spec.name,
                                .site = site,
                                .azimuth_deg = spec.azimuth_deg,
                                .tilt_deg = std::clamp(tilt_deg + common.tilt_offset_deg, -90.0, 90.0),
                                .mechanical_tilt_deg = spec.mechanical_tilt_deg.value_or(common.mechanical_tilt_deg),
                                .pattern = pattern,
                                .key = key_of(facing, namesakes[facing]++)});

    cells.add({.sector = sector,
               .power = Dbm{spec.power_dbm.value_or(common.power_dbm.value())},
               .ports = spec.ports.value_or(common.ports),
               .rx_antennas = spec.rx_antennas.value_or(common.rx_antennas)});
  }
  for (int carrier = 0; carrier < carrier_count(scenario); ++carrier) deployment.cells.add(cells);

  if (scenario.layout.wrap_around.value()) {
    const int rings = hexagon_rings(scenario.layout.sites.value());
    const Point shift = lattice_point(rings + 1, rings, scenario.layout.isd_m.value());
    for (int turn = 0; turn < 6; ++turn) {
      deployment.wrap_shifts.push_back(Point::polar(shift.length(), shift.angle_deg() + 60 * turn));
    }
  }
  return deployment;
}

}  // namespace ltemimo

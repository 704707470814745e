#include "network/deployment.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/random.hpp"
#include "scenario/bands.hpp"
#include "scenario/default_tilt.hpp"
#include "scenario/dimensions.hpp"
#include "scenario/geography.hpp"
#include "scenario/grid.hpp"
#include "scenario/model_defaults.hpp"
#include "scenario/patterns.hpp"

namespace ltemimo {
namespace {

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
  // Each round takes it one image nearer.
  while (true) {
    const Site& nearest =
        *std::ranges::min_element(sites, {}, [&](const Site& site) { return offset(site, place).squared_length(); });
    const Point copy = nearest.position + offset(nearest, place);
    if (!((copy - place).squared_length() > 1)) return place;
    place = copy;
  }
}

double Deployment::unwrapped_m(Point place) const {
  if (wrap_shifts.empty()) return HUGE_VAL;
  double to_site_m2 = HUGE_VAL;
  double to_image_m2 = HUGE_VAL;
  for (const Site& site : sites) {
    to_site_m2 = std::min(to_site_m2, (place - site.position).squared_length());
    for (const Point shift : wrap_shifts)
      to_image_m2 = std::min(to_image_m2, (place - site.position - shift).squared_length());
  }
  return (std::sqrt(to_image_m2) - std::sqrt(to_site_m2)) / 2;
}

Cell Deployment::describe(const CellConfig& cell) const {
  const Sector& sector = sectors[cell.sector];
  const Site& site = sites[sector.site];
  return {.name = sector.name,
          .site = sector.site,
          .x_m = site.position.x,
          .y_m = site.position.y,
          .height_m = site.height_m,
          .azimuth_deg = sector.azimuth_deg,
          .tilt_deg = sector.tilt_deg,
          .mechanical_tilt_deg = sector.mechanical_tilt_deg,
          .power_dbm = cell.power.dbm,
          .ports = cell.ports,
          .rx_antennas = cell.rx_antennas,
          .small = site.small,
          .on = cell.on,
          .pattern = sector.pattern,
          .site_name = sector.site_name,
          .bandwidth_mhz = cell.bandwidth_mhz,
          .pci = cell.pci};
}

std::vector<Cell> describe_cells(const Scenario& scenario) {
  const Deployment deployment = deploy(scenario);
  std::vector<Cell> cells;
  for (const CellConfig& config : deployment.cells) {
    Cell& cell = cells.emplace_back(deployment.describe(config));
    cell.frequency_mhz = std::round(1e6 * scenario.carrier.frequency_ghz) / 1e3;
    if (scenario.band.empty()) continue;
    cell.band = band_of(scenario, scenario.cell[config.sector]);
    cell.frequency_mhz = scenario.band[cell.band].frequency_mhz.value();
    cell.earfcn = scenario.band[cell.band].earfcn;
  }
  return cells;
}

Deployment deploy(const Scenario& scenario) {
  std::vector<CellSpec> specs = all_cells(scenario);
  name_cells(scenario, specs);
  std::vector<std::optional<double>> suited_deg = suited_tilts_deg(scenario);
  suited_deg.insert(suited_deg.begin(), specs.size() - suited_deg.size(), std::nullopt);
  std::map<Point, std::uint64_t> grid_numbers;
  for (const Point place : grid_sites(scenario.layout)) grid_numbers.emplace(place, grid_numbers.size());

  Deployment deployment;
  for (const AntennaPattern& pattern : scenario.pattern) deployment.patterns.emplace_back(pattern);
  std::map<std::tuple<double, double, double, bool>, SiteId> site_at;
  std::map<std::uint64_t, int> namesakes;
  for (std::size_t number = 0; number < specs.size(); ++number) {
    const CellSpec& spec = specs[number];
    const CellSettings& common = cell_settings(scenario, spec.small);
    const double height_m = spec.height_m.value_or(common.height_m.value());
    SiteId& site = site_at[{spec.x_m, spec.y_m, height_m, spec.small}];
    if (!site.exists()) {
      const Point place{spec.x_m, spec.y_m};
      const std::uint64_t key =
          spec.on_grid && grid_numbers.contains(place) ? grid_numbers[place] : place_key(scenario.layout, place);
      site = deployment.sites.add({place, height_m, spec.small, key_of(key, spec.small ? 1 : 0)});
    }

    const std::uint64_t facing = key_of(deployment.sites[site].key, std::llround(spec.azimuth_deg.value_or(720)));
    const std::optional<int> pattern = find_pattern(scenario, pattern_name(scenario, spec));
    double tilt_deg = pattern ? deployment.patterns[*pattern].tilt_deg() : assumed_tilt_deg(scenario, spec);
    tilt_deg = spec.tilt_deg.value_or(common.tilt_deg.value_or(suited_deg[number].value_or(tilt_deg)));
    const SectorId sector = deployment.sectors.add(
        {.name = spec.name,
         .site = site,
         .azimuth_deg = spec.azimuth_deg,
         .tilt_deg = std::clamp(tilt_deg + common.tilt_offset_deg + spec.tilt_offset_deg, -90.0, 90.0),
         .mechanical_tilt_deg = spec.mechanical_tilt_deg.value_or(common.mechanical_tilt_deg),
         .pattern = pattern,
         .key = key_of(facing, namesakes[facing]++),
         .site_name = spec.site,
         .extra_gain_db = spec.gain_dbi && !pattern ? *spec.gain_dbi - port_gain_dbi(common.antenna) : 0,
         .extra_feeder_loss_db = spec.feeder_loss_db.value_or(common.feeder_loss_db) - common.feeder_loss_db,
         .horizontal_beamwidth_deg = spec.horizontal_beamwidth_deg});

    deployment.cells.add({.sector = sector,
                          .power = Dbm{spec.power_dbm.value_or(common.power_dbm.value())},
                          .ports = spec.ports.value_or(common.ports),
                          .rx_antennas = spec.rx_antennas.value_or(common.rx_antennas),
                          .on = spec.on,
                          .bandwidth_mhz = spec.bandwidth_mhz.value_or(scenario.carrier.bandwidth_mhz),
                          .pci = spec.pci});
  }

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

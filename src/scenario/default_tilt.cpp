#include "scenario/default_tilt.hpp"

#include <algorithm>

#include "scenario/model_defaults.hpp"
#include "scenario/patterns.hpp"
#include "scenario/spacing.hpp"

namespace ltemimo {
namespace {

/// Between the half-power points. A line of N elements, d wavelengths apart, has 0.886 / (N d) radians.
double vertical_beamwidth_deg(const AntennaSettings& antenna) {
  if (antenna.elements_per_port == 1) return antenna.vertical_beamwidth_deg;
  return std::min(to_deg(0.886 / (antenna.elements_per_port * antenna.element_spacing_wavelengths)),
                  antenna.vertical_beamwidth_deg);
}

}  // namespace

bool lacks_tilt(const Scenario& scenario, const CellSpec& cell) {
  return scenario.layout.sites.value_or(0) == 0 && !cell.small && !cell.tilt_deg && !cell.mechanical_tilt_deg &&
         !scenario.cells.tilt_deg && scenario.cells.mechanical_tilt_deg == 0 && pattern_name(scenario, cell).empty();
}

std::vector<std::optional<double>> suited_tilts_deg(const Scenario& scenario) {
  std::vector<std::optional<double>> tilts_deg(scenario.cell.size());
  if (std::ranges::none_of(scenario.cell, [&](const CellSpec& cell) { return lacks_tilt(scenario, cell); }))
    return tilts_deg;
  std::vector<Point> places;
  for (const CellSpec& cell : scenario.cell) {
    if (!cell.small) places.push_back({cell.x_m, cell.y_m});
  }
  places = distinct(std::move(places));
  constexpr int ring_sites = 6;
  const std::vector<double> spacings = spacings_m(places, ring_sites);
  for (std::size_t i = 0; i < tilts_deg.size(); ++i) {
    const CellSpec& cell = scenario.cell[i];
    if (!lacks_tilt(scenario, cell)) continue;
    const double spacing_m =
        places.size() == 1 ? defaults_of(scenario.channel.model).isd_m
                           : spacings[std::ranges::lower_bound(places, Point{cell.x_m, cell.y_m}) - places.begin()];
    // The beam's upper half-power point meets the users where a grid's sector would end.
    const double edge_m = 2.0 / 3 * spacing_m;
    const double rise_m = cell.height_m.value_or(scenario.cells.height_m.value()) - scenario.users.height_m.value();
    const double deg = to_deg(std::atan2(rise_m, edge_m)) + vertical_beamwidth_deg(scenario.cells.antenna) / 2;
    constexpr double steepest_deg = 15;
    tilts_deg[i] = std::clamp(std::round(deg), 0.0, steepest_deg);
  }
  return tilts_deg;
}

}  // namespace ltemimo

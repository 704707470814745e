#include "coverage/map_tables.hpp"

#include <fmt/ranges.h>

#include "core/pack.hpp"
#include "core/require_range.hpp"

namespace ltemimo {
namespace {

/// Without what a user's RSRP does not depend on: the uplink, and the clusters of a planar model.
Propagation for_measuring(Propagation stage) {
  stage.frequency_ghz.uplink = stage.frequency_ghz.downlink;
  stage.has_clusters = stage.has_clusters && !stage.planar();
  return stage;
}

}  // namespace

Coverage frame_map(const RadioEnvironment& environment, const CoverageOptions& options) {
  constexpr int longest_side = 8000;
  require_range("The map's number of pixels along a side", options.pixels, 1, longest_side);
  require_range("The map's penetration loss in dB", options.penetration_loss_db, 0, 100);
  const std::array<double, 4> area_m =
      options.area_m.value_or(environment.users().with_density(environment.users().area().outer_bounds_m()));
  for (const double m : area_m) require_range("A bound of the map's area in m", m, -1e8, 1e8);
  const auto [west, south, east, north] = area_m;
  if (!(west < east && south < north))
    throw InputError{
        fmt::format("The map's area is {}. Give west, south, east and north, in that order.", fmt::join(area_m, ", "))};
  const double resolution_m = options.resolution_m.value_or(std::max(east - west, north - south) / options.pixels);
  require_range("The side of the map's pixels in m", resolution_m, 0.001, 1e6);
  const auto count = [&](double length_m) {
    const double pixels = std::max(std::ceil(length_m / resolution_m - 1e-6), 1.0);
    if (pixels <= longest_side) return static_cast<int>(pixels);
    throw InputError{fmt::format(
        "The map would have {:.0f} pixels along a side, and the limit is {}. Make them larger, or the area smaller.",
        pixels, longest_side)};
  };
  Coverage map;
  map.scenario = environment.scenario();
  map.cells = environment.describe_cells();
  map.columns = count(east - west);
  map.rows = count(north - south);
  map.west_m = west;
  map.north_m = north;
  map.resolution_m = resolution_m;
  map.penetration_loss_db = options.penetration_loss_db;
  map.best_server.resize(std::size_t{1} * map.columns * map.rows);
  map.rsrp_dbm.resize(map.best_server.size());
  map.sinr_db.resize(map.best_server.size());
  return map;
}

MapTables::MapTables(const RadioEnvironment& environment, const Coverage& map) : environment_{environment}, layers_(2) {
  const Scenario& scenario = environment.scenario();
  const Deployment& deployment = environment.deployment();
  for (const SiteId number : deployment.sites.ids()) {
    const Site& site = deployment.sites[number];
    const LargeScale& layer = environment.large_scale(number);
    const int kind = site.small ? 1 : 0;
    if (fields_[kind].empty()) layers_[kind] = for_measuring(layer.stage());
    fields_[kind] = layer.fields();
    const auto first_cell = static_cast<int>(cells_.size());
    double most_mw = 1e-30;
    for (const CellId cell : environment.cells_of(number)) {
      const ActiveCell& active = environment.cell(cell);
      cells_.push_back(
          {active.antenna, static_cast<float>(active.mw), static_cast<float>(active.bias), static_cast<float>(cell)});
      most_mw = std::max(most_mw, active.mw * active.bias);
    }
    sites_.push_back({.east_m = static_cast<float>(site.position.x - map.west_m),
                      .north_m = static_cast<float>(site.position.y - map.north_m),
                      .height_m = static_cast<float>(site.height_m),
                      .power_dbm = static_cast<float>(to_db(most_mw)),
                      .layer = kind,
                      .first_cell = first_cell,
                      .end_cell = static_cast<int>(cells_.size())});
  }
  for (const Point shift : deployment.wrap_shifts)
    shifts_.push_back({static_cast<float>(shift.x), static_cast<float>(shift.y)});
  for (int column = 0; column < map.columns + Lanes<Pack>::count; ++column)
    folded_x_m_.push_back(GaussianField::fold(map.west_m + (column + 0.5) * map.resolution_m));
  for (int row = 0; row < map.rows; ++row)
    folded_y_m_.push_back(GaussianField::fold(map.north_m - (row + 0.5) * map.resolution_m));

  const int prbs = make_carrier(scenario.carrier.bandwidth_mhz).prbs;
  view_.columns = map.columns;
  view_.rows = map.rows;
  view_.resolution_m = static_cast<float>(map.resolution_m);
  view_.noise_mw = static_cast<float>(prb_noise_mw(scenario).downlink * prbs);
  view_.resource_elements = static_cast<float>(prbs * subcarriers_per_prb);
  view_.user_height_m = static_cast<float>(scenario.users.height_m.value());
  view_.penetration_db = static_cast<float>(map.penetration_loss_db);
  view_.horizontal_share = horizontal_share(scenario.users, scenario.users.antennas);
  view_.car_level = field_levels().of_share(static_cast<float>(scenario.users.car_fraction.value()));
  view_.site_count = static_cast<int>(sites_.size());
  view_.shift_count = static_cast<int>(shifts_.size());
}

MapView MapTables::view(const Share& share) {
  const auto shared = [&]<class Values>(const Values& values) {
    return values.empty()
               ? nullptr
               : reinterpret_cast<const typename Values::value_type*>(share(std::as_bytes(std::span{values})));
  };
  const std::vector<MeasuredPattern>& own_patterns = environment_.deployment().patterns;
  const MeasuredPattern* patterns = shared(own_patterns);
  for (MapCell& cell : cells_) cell.antenna.relocate(own_patterns.data(), patterns);
  for (const int kind : {0, 1}) layers_[kind].fields = shared(fields_[kind]);
  if (environment_.scenario().users.car_fraction > 0)
    view_.shelter = shared(std::span{&environment_.users().shelter(), 1});
  view_.sites = shared(sites_);
  view_.cells = shared(cells_);
  view_.shifts = shared(shifts_);
  view_.layers = shared(layers_);
  view_.folded_x_m = shared(folded_x_m_);
  view_.folded_y_m = shared(folded_y_m_);
  return view_;
}

}  // namespace ltemimo

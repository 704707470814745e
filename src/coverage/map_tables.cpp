#include "coverage/map_tables.hpp"

#include <fmt/ranges.h>

#include <map>

#include "core/pack.hpp"
#include "core/require_range.hpp"

namespace ltemimo {
namespace {

DistanceLaw tabulate(const LargeScale& layer, LinkGeometry geometry, double further_loss_db) {
  DistanceLaw law{};
  for (int i = 0; i < DistanceLaw::entries; ++i) {
    geometry.distance_m = std::exp2(1.0 * i / DistanceLaw::steps_per_octave) - 1;
    const OutdoorMean mean = layer.outdoor_mean(geometry);
    law.loss_db[i] = static_cast<float>(mean.loss_db + further_loss_db);
    law.los_shadowing_db[i] = static_cast<float>(mean.los_shadowing_db);
    law.nlos_shadowing_db[i] = static_cast<float>(mean.nlos_shadowing_db);
  }
  return law;
}

}  // namespace

Coverage frame_map(const Surroundings& world, const CoverageOptions& options) {
  constexpr int longest_side = 8000;
  require_range("The map's number of pixels along a side", options.pixels, 1, longest_side);
  require_range("The map's penetration loss in dB", options.penetration_loss_db, 0, 100);
  const std::array<double, 4> area_m = options.area_m.value_or(world.users().outer_bounds_m());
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
  map.scenario = world.scenario();
  map.cells = world.deployment().cells;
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

MapTables::MapTables(const Surroundings& world, const Coverage& map) : patterns_{world.deployment().patterns} {
  const Scenario& scenario = world.scenario();
  const Deployment& deployment = world.deployment();
  const double user_m = scenario.users.height_m.value();
  std::map<std::pair<double, bool>, int> law_of;
  for (int number = 0; number < std::ssize(deployment.sites); ++number) {
    const Site& site = deployment.sites[number];
    const LargeScale& layer = world.large_scale(number);
    const auto [law, is_new] = law_of.try_emplace({site.height_m, site.small}, laws_.size());
    if (is_new) laws_.push_back(tabulate(layer, {0, site.height_m, user_m}, map.penetration_loss_db));
    const double shared = layer.model().site_correlation;
    if (shared > 0) {
      common_fields_.resize(2);
      common_fields_[site.small ? 1 : 0] = layer.common_shadowing();
    }
    sites_.push_back({.east_m = static_cast<float>(site.position.x - map.west_m),
                      .north_m = static_cast<float>(site.position.y - map.north_m),
                      .rise_m = static_cast<float>(site.height_m - user_m),
                      .law = law->second,
                      .layer = site.small ? 1 : 0,
                      .first_cell = static_cast<int>(cells_.size()),
                      .end_cell = static_cast<int>(cells_.size() + site.cells.size()),
                      .own_shadowing = static_cast<float>(std::sqrt(1 - shared)),
                      .common_shadowing = static_cast<float>(std::sqrt(shared)),
                      .los_field = layer.shadowing(number, Condition::los),
                      .nlos_field = layer.shadowing(number, Condition::nlos)});
    const auto [theta_share, phi_share] = world.received_shares(number, Condition::nlos, scenario.users.antennas);
    for (const int cell : site.cells) {
      const Surroundings::Radio& radio = world.radio(cell);
      cells_.push_back({radio.antenna, static_cast<float>(radio.mw * theta_share),
                        static_cast<float>(radio.mw * phi_share), static_cast<float>(radio.bias),
                        static_cast<float>(cell)});
    }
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
  view_.site_count = static_cast<int>(sites_.size());
  view_.shift_count = static_cast<int>(shifts_.size());
}

MapView MapTables::view(const Share& share) {
  const auto shared = [&]<class T>(const std::vector<T>& values) {
    return values.empty() ? nullptr : reinterpret_cast<const T*>(share(std::as_bytes(std::span{values})));
  };
  const MeasuredPattern* patterns = shared(patterns_);
  for (MapCell& cell : cells_) cell.antenna.relocate(patterns_.data(), patterns);
  view_.sites = shared(sites_);
  view_.cells = shared(cells_);
  view_.laws = shared(laws_);
  view_.shifts = shared(shifts_);
  view_.common_fields = shared(common_fields_);
  view_.folded_x_m = shared(folded_x_m_);
  view_.folded_y_m = shared(folded_y_m_);
  return view_;
}

}  // namespace ltemimo

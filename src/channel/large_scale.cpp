#include "channel/large_scale.hpp"

#include <algorithm>

#include "scenario/dimensions.hpp"

namespace ltemimo {
namespace {

/// Cholesky's factor. SF comes first, so it depends on the first field alone.
auto correlation_root(const ConditionTable& table) {
  std::array<std::array<double, lsp::count>, lsp::count> root{};
  for (int row = 0; row < lsp::count; ++row) {
    for (int col = 0; col <= row; ++col) {
      double rest = col == row ? 1 : table.cross_correlation[row * (row - 1) / 2 + col];
      for (int k = 0; k < col; ++k) rest -= root[row][k] * root[col][k];
      root[row][col] = col == row ? std::sqrt(rest) : rest / root[col][col];
    }
  }
  return root;
}

}  // namespace

LargeScale::LargeScale(const Scenario& scenario, const Deployment& deployment, DropSeed seed, ThreadPool& threads,
                       bool small)
    : scenario_{scenario},
      deployment_{deployment},
      model_{channel_model(scenario, small)},
      table_{model_table(model_)},
      feeder_loss_db_{cell_settings(scenario, small).feeder_loss_db},
      seed_{seed},
      table_frequency_ghz_{std::max(scenario.carrier.frequency_ghz, table_.lowest_frequency_ghz)},
      fields_(deployment.sites.size()) {
  for (int condition = 0; condition < condition_count; ++condition) {
    const ConditionTable& table = table_.conditions[condition];
    statistics_[condition].correlation_root = correlation_root(table);
    for (int i = 0; i < lsp::count; ++i) {
      statistics_[condition].mean[i] = table.mean[i].at(table_frequency_ghz_);
      statistics_[condition].sigma[i] = table.sigma[i].at(table_frequency_ghz_);
    }
  }
  if (table_.site_correlation > 0)
    common_shadowing_ = {table_[Condition::nlos].correlation_distance_m[lsp::sf],
                         {seed, Purpose::common_shadowing, small ? 1 : 0}};
  threads.for_ranges(static_cast<int>(fields_.size()), [&](int begin, int end) {
    for (int site = begin; site < end; ++site) {
      if (deployment.sites[site].small != small) continue;
      for (int field = 0; field < condition_count * lsp::count; ++field) {
        const double distance_m = table_.conditions[field / lsp::count].correlation_distance_m[field % lsp::count];
        if (distance_m == 0) continue;
        fields_[site][field / lsp::count][field % lsp::count] = {distance_m,
                                                                 {seed, Purpose::large_scale_field, site, field}};
      }
    }
  });
}

SitePath LargeScale::path(int site, int user, const Terminal& terminal, double travelled_m) const {
  SitePath path{.site = site, .offset = deployment_.offset(deployment_.sites[site], terminal.position)};
  path.geometry = {path.offset.length(), deployment_.sites[site].height_m, terminal.height_m};

  RandomStream random{seed_, Purpose::line_of_sight, site, user};
  std::optional<Building> building = table_.walls == Walls::none ? std::nullopt : terminal.building;
  if (building && table_.walls == Walls::depth_per_link) building->depth_m = random.uniform(0, 25);
  LinkGeometry outdoors = path.geometry;
  if (building && scenario_.channel.line_of_sight_to_wall)
    outdoors.distance_m = std::max(outdoors.distance_m - building->depth_m, 0.0);
  // The number behind the state is drawn anew at this interval, and at other points of the way for each site.
  constexpr double los_interval_m = 50;
  double draw = random.uniform();
  if (travelled_m > 0) {
    const double lead = RandomStream{seed_, Purpose::segments, site, user}.uniform();
    if (const auto round = static_cast<std::int64_t>(travelled_m / los_interval_m + lead); round > 0)
      draw = RandomStream{seed_.in_round(round), Purpose::line_of_sight, site, user}.uniform();
  }
  path.outdoor_los = draw < los_chance(outdoors);
  path.condition = path.outdoor_los ? Condition::los : Condition::nlos;
  if (building) path.condition = Condition::indoor;

  path.environment_m = draw_environment_height_m(model_, path.geometry, random);
  for (const Direction d : directions)
    path.penetration_db[d] = building ? building->loss_db(frequencies_ghz(scenario_)[d]) : terminal.car_loss_db;
  return moved(path, {}, terminal.position);
}

SitePath LargeScale::mean_path(int site, int user, const Terminal& terminal) const {
  SitePath state = path(site, user, terminal);
  const double los = los_chance(state.geometry);
  PerDirection<double> mean{};
  for (const bool in_sight : {true, false}) {
    state.outdoor_los = in_sight;
    if (state.condition != Condition::indoor) state.condition = in_sight ? Condition::los : Condition::nlos;
    // The mean of a log-normal gain lies sigma^2 ln(10) / 20 dB above its median.
    state.shadowing_db = std::pow(shadowing_deviation_db(state.condition, state.geometry), 2) * std::numbers::ln10 / 20;
    const PerDirection<double> gain = gain_of(state);
    for (const Direction d : directions) mean[d] += (in_sight ? los : 1 - los) * gain[d];
  }
  state.gain = mean;
  return state;
}

SitePath LargeScale::moved(SitePath path, Point step, Point place) const {
  path.offset = path.offset + step;
  path.geometry.distance_m = path.offset.length();
  if (scenario_.channel.shadowing) path.shadowing_db = shadowing_db(path, place);
  path.gain = gain_of(path);
  return path;
}

double LargeScale::los_chance(const LinkGeometry& geometry) const {
  const LineOfSight rule = scenario_.channel.line_of_sight;
  if (rule == LineOfSight::random) return std::min(los_probability(model_, geometry), 1.0);
  return rule == LineOfSight::always ? 1 : 0;
}

PerDirection<double> LargeScale::gain_of(const SitePath& path) const {
  const PerDirection<double> ghz = frequencies_ghz(scenario_);
  const auto gain_in = [&](Direction d) {
    return to_linear(path.shadowing_db - path.penetration_db[d] - feeder_loss_db_ -
                     path_loss_db(model_, path.outdoor_los, path.geometry, ghz[d], path.environment_m));
  };
  const double downlink = gain_in(Direction::downlink);
  return {downlink, ghz.uplink == ghz.downlink ? downlink : gain_in(Direction::uplink)};
}

OutdoorMean LargeScale::outdoor_mean(const LinkGeometry& geometry) const {
  const double los = los_chance(geometry);
  const auto loss_db = [&](bool in_sight) {
    return path_loss_db(model_, in_sight, geometry, scenario_.carrier.frequency_ghz, 1);
  };
  const auto deviation_db = [&](Condition condition) { return shadowing_deviation_db(condition, geometry); };
  return {feeder_loss_db_ + std::lerp(loss_db(false), loss_db(true), los), los * deviation_db(Condition::los),
          (1 - los) * deviation_db(Condition::nlos)};
}

double LargeScale::shadowing_deviation_db(Condition condition, const LinkGeometry& geometry) const {
  if (!scenario_.channel.shadowing) return 0;
  const bool far_los =
      table_.far_los_shadowing_db > 0 && condition == Condition::los &&
      geometry.distance_m > path_loss::rural_breakpoint_m(geometry.site_height_m, geometry.user_height_m,
                                                          scenario_.carrier.frequency_ghz);
  return far_los ? table_.far_los_shadowing_db : statistics_[static_cast<int>(condition)].sigma[lsp::sf];
}

double LargeScale::shadowing_db(const SitePath& path, Point place) const {
  const double sigma_db = shadowing_deviation_db(path.condition, path.geometry);
  const double own = shadowing(path.site, path.condition).at(path.offset);
  const double shared = table_.site_correlation;
  return sigma_db * (shared == 0 ? own : std::sqrt(1 - shared) * own + std::sqrt(shared) * common_shadowing_.at(place));
}

Spreads LargeScale::spreads(const SitePath& path) const {
  Statistics statistics = statistics_[static_cast<int>(path.condition)];
  const DepartureZenith zenith =
      table_.planar() ? DepartureZenith{}
                      : departure_zenith(model_, {path.geometry, path.outdoor_los, path.condition == Condition::indoor,
                                                  table_frequency_ghz_});
  statistics.mean[lsp::zsd] = zenith.mean_lg_spread;
  statistics.sigma[lsp::zsd] = zenith.sigma_lg_spread;

  std::array<double, lsp::count> independent{};
  for (int i = 0; i < lsp::count; ++i) independent[i] = fields(path)[i].at(path.offset);
  const auto value = [&](int parameter) {
    double correlated = 0;
    for (int i = 0; i <= parameter; ++i) correlated += statistics.correlation_root[parameter][i] * independent[i];
    return statistics.mean[parameter] + statistics.sigma[parameter] * correlated;
  };
  const auto spread = [&](int parameter) { return std::pow(10, value(parameter)); };
  return {
      .rice_db = value(lsp::k),
      .delay_s = spread(lsp::ds),
      .asd_deg = std::min(spread(lsp::asd), 104.0),
      .asa_deg = std::min(spread(lsp::asa), 104.0),
      .zsd_deg = std::min(spread(lsp::zsd), 52.0),
      .zsa_deg = std::min(spread(lsp::zsa), 52.0),
      .cluster_delay_s = 1e-9 * std::max(table_[path.condition].cluster_delay_spread_ns.at(table_frequency_ghz_), 0.25),
      .cluster_zsd_deg = 3.0 / 8 * std::pow(10, zenith.mean_lg_spread),
      .zod_offset_deg = zenith.offset_deg};
}

}  // namespace ltemimo

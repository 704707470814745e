#include "channel/large_scale.hpp"

#include <algorithm>

#include "channel/mean_gain.hpp"
#include "core/statistics.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {
namespace {

/// The mean of a log-normal gain lies this far above its median.
double mean_over_median_db(double sigma_db) { return sigma_db * sigma_db * std::numbers::ln10 / 20; }

/// The soft state's weight, over a margin that is normal round the chance's level.
double mean_los_weight(double chance, float steepness) {
  // The weight is s^2, so its mean is the integral of 2 s P(state > s). Steps that grow with s resolve the small ones.
  constexpr int steps = 12;
  static const auto tangents = [] {
    std::array<double, steps> table{};
    for (int i = 0; i < steps; ++i) table[i] = std::tan(std::numbers::pi * (std::pow((i + 0.5) / steps, 2) - 0.5));
    return table;
  }();
  const double level = level_of_share(chance);
  double weight = 0;
  for (int i = 0; i < steps; ++i)
    weight += (std::pow(i + 1, 4) - std::pow(i, 4)) * normal_tail(tangents[i] / steepness - level);
  return weight / std::pow(steps, 4);
}

}  // namespace

LargeScale::LargeScale(const Scenario& scenario, const Deployment& deployment, DropSeed seed, ThreadPool& threads,
                       bool small)
    : scenario_{scenario},
      deployment_{deployment},
      model_{channel_model(scenario, small)},
      table_{model_table(model_)},
      feeder_loss_db_{cell_settings(scenario, small).feeder_loss_db},
      table_frequency_ghz_{std::max(scenario.carrier.frequency_ghz, table_.lowest_frequency_ghz)},
      laws_{make_law(Condition::los), make_law(Condition::nlos), make_law(Condition::indoor)},
      fields_(deployment.sites.size()) {
  const GroundFrame frame = ground_frame(scenario.layout);
  if (table_.site_correlation > 0)
    common_shadowing_ = {table_[Condition::nlos].correlation_distance_m[lsp::sf],
                         {seed, Purpose::common_shadowing, small ? 1 : 0},
                         frame};
  threads.for_ranges(static_cast<int>(fields_.size()), [&](int begin, int end) {
    for (int site = begin; site < end; ++site) {
      if (deployment.sites[site].small == small)
        fields_[site] = make_fields(seed.of(deployment.sites[site].key), {{}, frame.turn_deg});
    }
  });
}

ConditionLaw LargeScale::make_law(Condition condition) const {
  const ConditionTable& table = table_[condition];
  const ClusterTable& clusters = table.clusters;
  const auto single = [](double value) { return static_cast<float>(value); };
  ConditionLaw law{};
  law.clusters = {.count = clusters.count,
                  .los = condition == Condition::los,
                  .laplacian_azimuths = table_.laplacian_azimuths,
                  .correlation_distance_m = single(table_.correlation_m.clusters[static_cast<int>(condition)]),
                  .delay_scaling = single(clusters.delay_scaling),
                  .shadowing_db = single(clusters.shadowing_db),
                  .azimuth_scaling = single(clusters.azimuth_scaling),
                  .zenith_scaling = single(clusters.zenith_scaling),
                  .asd_deg = single(clusters.asd_deg),
                  .cross_power = single(to_linear(mean_over_median_db(clusters.xpr_sigma_db) - clusters.xpr_mean_db))};
  auto& root = law.correlation_root;  // Cholesky's factor.
  for (int row = 0; row < lsp::count; ++row) {
    law.mean[row] = single(table.mean[row].at(table_frequency_ghz_));
    law.sigma[row] = single(table.sigma[row].at(table_frequency_ghz_));
    for (int col = 0; col <= row; ++col) {
      double rest = col == row ? 1 : table.cross_correlation[row * (row - 1) / 2 + col];
      for (int k = 0; k < col; ++k) rest -= double{root[row][k]} * root[col][k];
      root[row][col] = single(col == row ? std::sqrt(rest) : rest / root[col][col]);
    }
  }
  return law;
}

SiteFields LargeScale::make_fields(DropSeed seed, const GroundFrame& axes) const {
  SiteFields fields{};
  fields.line_of_sight =
      GaussianField::smooth(table_.correlation_m.line_of_sight, {seed, Purpose::line_of_sight, 0}, axes);
  for (int condition = 0; condition < condition_count; ++condition) {
    for (int i = 0; i < lsp::count; ++i) {
      if (const double distance_m = table_.conditions[condition].correlation_distance_m[i]; distance_m > 0)
        fields.large_scale[condition][i] = {distance_m, {seed, Purpose::large_scale_field, condition, i}, axes};
    }
  }
  if (table_.high_environment)
    fields.environment =
        GaussianField::smooth(table_.correlation_m.line_of_sight, {seed, Purpose::link_field, 0}, axes);
  if (table_.walls == Walls::depth_per_link) fields.depth = {10, {seed, Purpose::link_field, 1}, axes};
  if (scenario_.channel.fading == Fading::clusters)
    fields.clusters = ClusterField{{seed, Purpose::cluster_field, 0}, axes.turn_deg};
  return fields;
}

SitePath LargeScale::path(int site, const Terminal& terminal) const {
  return path(site, terminal, deployment_.offset(deployment_.sites[site], terminal.position));
}

SitePath LargeScale::path(int site, const Terminal& terminal, Point offset) const {
  const SiteFields& fields = fields_[site];
  SitePath path{.site = site,
                .offset = offset,
                .geometry = {offset.length(), deployment_.sites[site].height_m, terminal.height_m}};
  std::optional<Building> building = table_.walls == Walls::none ? std::nullopt : terminal.building;
  if (building && table_.walls == Walls::depth_per_link) building->depth_m = 25 * fields.depth.uniform_at(offset);
  if (building) path.condition = Condition::indoor;
  for (const Direction d : directions)
    path.penetration_db[d] = building ? building->loss_db(frequencies_ghz(scenario_)[d]) : terminal.car_loss_db;

  LinkGeometry outdoors = path.geometry;
  if (building && scenario_.channel.line_of_sight_to_wall)
    outdoors.distance_m = std::max(outdoors.distance_m - building->depth_m, 0.0);
  const double chance = los_chance(outdoors);
  const double margin = level_of_share(chance) + (chance > 0 && chance < 1 ? fields.line_of_sight.at(offset) : 0);
  const double los_weight = soft_line_of_sight(static_cast<float>(margin), line_of_sight_steepness(scenario_));
  if (table_.high_environment && los_law::height_advantage(path.geometry) > 0)
    path.environment_m = environment_height_m(model_, path.geometry, fields.environment.uniform_at(offset));

  double unshadowed = 0;
  for (const bool los : {false, true}) {
    const double weight = los ? los_weight : 1 - los_weight;
    if (weight == 0) continue;
    const SitePath state = path.in_state(los);
    const PerDirection<double> loss_db = losses_db(state);
    const double shadow_db = scenario_.channel.shadowing ? shadowing_db(state, terminal.position) : 0;
    const PerDirection<double> own = gains(state, loss_db, shadow_db);
    for (const Direction d : directions) path.gain[d] += weight * own[d];
    if (los) path.los_share = weight * own.downlink / path.gain.downlink;
    if (weight == 1) {
      path.path_loss_db = loss_db.downlink;
      path.shadowing_db = shadow_db;
    } else {
      unshadowed += weight * to_linear(-loss_db.downlink);
    }
  }
  if (unshadowed > 0) {
    path.path_loss_db = -to_db(unshadowed);
    path.shadowing_db = to_db(path.gain.downlink) + path.path_loss_db + path.penetration_db.downlink + feeder_loss_db_;
  }
  return path.in_state(margin > 0);
}

SitePath LargeScale::mean_path(int site, const Terminal& terminal) const {
  SitePath mean = path(site, terminal);
  const double los_weight = mean_los_weight(los_chance(mean.geometry), line_of_sight_steepness(scenario_));
  mean.gain = {};
  for (const bool los : {false, true}) {
    const SitePath state = mean.in_state(los);
    const PerDirection<double> own =
        gains(state, losses_db(state), mean_over_median_db(shadowing_deviation_db(state.condition, state.geometry)));
    for (const Direction d : directions) mean.gain[d] += (los ? los_weight : 1 - los_weight) * own[d];
  }
  return mean;
}

double LargeScale::los_chance(const LinkGeometry& geometry) const {
  const LineOfSight rule = scenario_.channel.line_of_sight;
  if (rule == LineOfSight::random) return std::min(los_probability(model_, geometry), 1.0);
  return rule == LineOfSight::always ? 1 : 0;
}

PerDirection<double> LargeScale::losses_db(const SitePath& path) const {
  const PerDirection<double> ghz = frequencies_ghz(scenario_);
  const auto loss_db = [&](Direction d) {
    return path_loss_db(model_, path.outdoor_los, path.geometry, ghz[d], path.environment_m);
  };
  const double downlink = loss_db(Direction::downlink);
  return {downlink, ghz.uplink == ghz.downlink ? downlink : loss_db(Direction::uplink)};
}

PerDirection<double> LargeScale::gains(const SitePath& path, PerDirection<double> loss_db, double shadowing_db) const {
  const auto gain = [&](Direction d) {
    return std::exp((shadowing_db - path.penetration_db[d] - feeder_loss_db_ - loss_db[d]) * (std::numbers::ln10 / 10));
  };
  return {gain(Direction::downlink), gain(Direction::uplink)};
}

double LargeScale::shadowing_deviation_db(Condition condition, const LinkGeometry& geometry) const {
  if (!scenario_.channel.shadowing) return 0;
  const bool far_los =
      table_.far_los_shadowing_db > 0 && condition == Condition::los &&
      geometry.distance_m > path_loss::rural_breakpoint_m(geometry.site_height_m, geometry.user_height_m,
                                                          scenario_.carrier.frequency_ghz);
  return far_los ? table_.far_los_shadowing_db : law(condition).sigma[lsp::sf];
}

double LargeScale::shadowing_db(const SitePath& path, Point place) const {
  const double sigma_db = shadowing_deviation_db(path.condition, path.geometry);
  const double own = fields_[path.site].large_scale[static_cast<int>(path.condition)][lsp::sf].at(path.offset);
  const double shared = table_.site_correlation;
  return sigma_db * (shared == 0 ? own : std::sqrt(1 - shared) * own + std::sqrt(shared) * common_shadowing_.at(place));
}

DepartureZenith LargeScale::zenith(const SitePath& path) const {
  if (table_.planar()) return {};
  return departure_zenith(model_,
                          {path.geometry, path.outdoor_los, path.condition == Condition::indoor, table_frequency_ghz_});
}

Spreads LargeScale::spreads(const SitePath& path) const {
  const ConditionLaw& own = law(path.condition);
  const DepartureZenith departure = zenith(path);
  float fields[lsp::count]{};
  for (int i = 0; i < lsp::count; ++i) {
    if (table_[path.condition].correlation_distance_m[i] > 0)
      fields[i] =
          static_cast<float>(fields_[path.site].large_scale[static_cast<int>(path.condition)][i].at(path.offset));
  }
  const double lg_zsd = departure.mean_lg_spread + departure.sigma_lg_spread * own.normal(lsp::zsd, fields);
  return {.rice_db = own.value(lsp::k, fields),
          .delay_s = binary_exp(own.value(lsp::ds, fields) * (10 * log2_per_db)),
          .asd_deg = azimuth_spread_deg(own.value(lsp::asd, fields)),
          .asa_deg = azimuth_spread_deg(own.value(lsp::asa, fields)),
          .zsd_deg = zenith_spread_deg(static_cast<float>(lg_zsd)),
          .zsa_deg = zenith_spread_deg(own.value(lsp::zsa, fields)),
          .cluster_zsd_deg = table_.planar() ? 0 : cluster_zsd_deg(static_cast<float>(departure.mean_lg_spread)),
          .zod_offset_deg = static_cast<float>(departure.offset_deg)};
}

double LargeScale::cluster_delay_s(Condition condition) const {
  return 1e-9 * std::max(table_[condition].cluster_delay_spread_ns.at(table_frequency_ghz_), 0.25);
}

}  // namespace ltemimo

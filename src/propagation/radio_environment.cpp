#include "propagation/radio_environment.hpp"

#include <algorithm>
#include "core/pack.hpp"

namespace ltemimo {

PerDirection<double> prb_noise_mw(const Scenario& scenario, bool small) {
  return {noise_mw(prb_bandwidth_hz, Decibel{scenario.users.noise_figure_db}),
          noise_mw(prb_bandwidth_hz, Decibel{cell_settings(scenario, small).noise_figure_db})};
}

RadioEnvironment::Params::Params(SharedDrop of_drop, CarrierId on, ThreadPool& threads)
    : drop{std::move(of_drop)},
      carrier{on},
      scenario{on_carrier(drop->scenario, on)},
      cells_of_site{drop->deployment.sites.size()} {
  const Deployment& deployment = drop->deployment;
  for (const CellId cell : deployment.cells[carrier].ids()) {
    const SiteId site = deployment.sectors[deployment.cells[carrier][cell].sector].site;
    cells_of_site[site].push_back(cell);
    const bool small = deployment.sites[site].small;
    if (auto& layer = layers[small ? 1 : 0]; !layer) layer.emplace(scenario, deployment, drop->seed, threads, small);
  }
}

RadioEnvironment::RadioEnvironment(SharedDrop drop, CarrierId carrier, ThreadPool& threads)
    : params_{std::make_shared<const Params>(std::move(drop), carrier, threads)} {
  for (const CellConfig& config : deployment().cells[carrier])
    cells_.add(activate(config, deployment().sectors[config.sector].tilt_deg));
}

ActiveCell RadioEnvironment::activate(const CellConfig& config, double tilt_deg) const {
  Sector sector = deployment().sectors[config.sector];
  sector.tilt_deg = tilt_deg;
  const bool small = deployment().sites[sector.site].small;
  const ModelTable& model = large_scale(sector.site).model();
  const AntennaSettings& antenna = cell_settings(scenario(), small).antenna;
  AntennaSettings for_rays = antenna;
  if (model.borrows_clusters()) {
    for_rays.gain_dbi = for_rays.front_to_back_db = 0;
    for_rays.elements_per_port = for_rays.columns_per_port = 1;
  }
  const MeasuredPattern* pattern = sector.pattern ? &deployment().patterns[*sector.pattern] : nullptr;
  return {config,
          sector.site,
          small,
          tilt_deg,
          {antenna, sector, model.planar(), pattern},
          {for_rays, sector, model.planar(), model.borrows_clusters() ? nullptr : pattern},
          config.on ? config.power.mw() : 0,
          small ? to_linear(scenario().small_cells.range_expansion_db) : 1,
          prb_noise_mw(scenario(), small)};
}

void RadioEnvironment::adjust_cell(CellId id, const CellAdjustment& adjustment) {
  CellConfig config = static_cast<const CellConfig&>(cells_[id]);
  config.power = Dbm{adjustment.power_dbm.value_or(config.power.dbm)};
  config.on = adjustment.on.value_or(config.on);
  cells_[id] = activate(config, adjustment.tilt_deg.value_or(cells_[id].tilt_deg));
}

Cell RadioEnvironment::describe(CellId id) const {
  const ActiveCell& own = cell(id);
  const Sector& sector = deployment().sectors[own.sector];
  const Site& site = deployment().sites[own.site];
  return {.name = sector.name,
          .site = own.site,
          .x_m = site.position.x,
          .y_m = site.position.y,
          .height_m = site.height_m,
          .azimuth_deg = sector.azimuth_deg,
          .tilt_deg = own.tilt_deg,
          .mechanical_tilt_deg = sector.mechanical_tilt_deg,
          .power_dbm = own.power.dbm,
          .ports = own.ports,
          .rx_antennas = own.rx_antennas,
          .small = site.small,
          .on = own.on,
          .pattern = sector.pattern};
}

std::vector<Cell> RadioEnvironment::describe_cells() const {
  std::vector<Cell> described;
  described.reserve(cells_.size());
  for (const CellId id : cells()) described.push_back(describe(id));
  return described;
}

void RadioEnvironment::find_gains(const SitePath& path, int user_antennas, std::span<CellGain> gains,
                                  bool roughly) const {
  const PerDirection<float> horizontal{horizontal_share(scenario().users, user_antennas),
                                       horizontal_share(scenario().users, scenario().users.tx_antennas)};
  const PerDirection<double> along{path.gain.downlink, path.gain.uplink};
  vectorised([&] {
    const AntennaGains<float, Pack> antennas{large_scale(SiteId{path.site}).stage(), path, roughly ? HUGE_VALF : -1};
    for (const CellId cell : cells_of(SiteId{path.site})) {
      const AntennaGain<float> gain = antennas.of(cells_[cell].antenna, cells_[cell].ray_antenna, horizontal);
      gains[cell] = {{along.downlink * gain.mean.downlink, along.uplink * gain.mean.uplink},
                     along.downlink * gain.measured};
    }
  });
}

}  // namespace ltemimo

#include "propagation/radio_environment.hpp"

#include <algorithm>

namespace ltemimo {

PerDirection<double> prb_noise_mw(const Scenario& scenario, bool small) {
  return {noise_mw(prb_bandwidth_hz, scenario.users.noise_figure_db),
          noise_mw(prb_bandwidth_hz, cell_settings(scenario, small).noise_figure_db)};
}

RadioEnvironment::RadioEnvironment(const Scenario& scenario, int drop, int carrier, ThreadPool& threads)
    : scenario_{scenario},
      deployment_{deploy(scenario)},
      seed_{scenario.run.seed, drop},
      carrier_{carrier},
      users_{scenario, deployment_, seed_} {
  for (const Cell& cell : deployment_.cells) {
    if (auto& layer = layers_[cell.small ? 1 : 0]; !layer)
      layer.emplace(scenario, deployment_, seed_, threads, cell.small);
    radios_.push_back(make_radio(cell));
  }
}

RadioEnvironment::Radio RadioEnvironment::make_radio(const Cell& cell) const {
  const ModelTable& model = large_scale(cell.site).model();
  const AntennaSettings& antenna = cell_settings(scenario_, cell.small).antenna;
  AntennaSettings for_rays = antenna;
  if (model.borrows_clusters()) {
    for_rays.gain_dbi = for_rays.front_to_back_db = 0;
    for_rays.elements_per_port = for_rays.columns_per_port = 1;
  }
  const MeasuredPattern* pattern = cell.pattern ? &deployment_.patterns[*cell.pattern] : nullptr;
  return {{antenna, cell, model.planar(), pattern},
          {for_rays, cell, model.planar(), model.borrows_clusters() ? nullptr : pattern},
          cell.on ? to_linear(cell.power_dbm) : 0,
          cell.small ? to_linear(scenario_.small_cells.range_expansion_db) : 1,
          prb_noise_mw(scenario_, cell.small)};
}

void RadioEnvironment::adjust_cell(int number, const Cell& cell) {
  deployment_.cells[number] = cell;
  radios_[number] = make_radio(cell);
}

void RadioEnvironment::find_gains(const SitePath& path, int user_antennas, std::span<CellGain> gains,
                                  bool roughly) const {
  const PerDirection<float> horizontal{horizontal_share(scenario_.users, user_antennas),
                                       horizontal_share(scenario_.users, scenario_.users.tx_antennas)};
  const PerDirection<double> along{path.gain.downlink, path.gain.uplink};
  vectorised([&] {
    const AntennaGains<float, Pack> antennas{large_scale(path.site).stage(), path, roughly ? HUGE_VALF : -1};
    for (const int cell : deployment_.sites[path.site].cells) {
      const AntennaGain<float> gain = antennas.of(radios_[cell].antenna, radios_[cell].ray_antenna, horizontal);
      gains[cell] = {{along.downlink * gain.mean.downlink, along.uplink * gain.mean.uplink},
                     along.downlink * gain.measured};
    }
  });
}

}  // namespace ltemimo

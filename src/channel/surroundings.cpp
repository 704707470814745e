#include "channel/surroundings.hpp"

#include <algorithm>

namespace ltemimo {

PerDirection<double> prb_noise_mw(const Scenario& scenario, bool small) {
  return {noise_mw(prb_bandwidth_hz, scenario.users.noise_figure_db),
          noise_mw(prb_bandwidth_hz, cell_settings(scenario, small).noise_figure_db)};
}

Surroundings::Surroundings(const Scenario& scenario, int drop, int carrier, ThreadPool& threads)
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

Surroundings::Radio Surroundings::make_radio(const Cell& cell) const {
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

void Surroundings::adjust_cell(int number, const Cell& cell) {
  deployment_.cells[number] = cell;
  radios_[number] = make_radio(cell);
}

double Surroundings::mean_over_antennas(const PolarisedGain& gain, int antennas) const {
  const bool both = scenario_.users.polarisation == Polarisation::cross && antennas > 1;
  return std::max(both ? (gain.vertical + gain.horizontal) / 2 : gain.vertical, least_antenna_gain);
}

void Surroundings::find_gains(const SitePath& path, int user_antennas, std::span<CellGain> gains) const {
  if (scenario_.channel.fading != Fading::clusters) return find_direct_gains(path, user_antennas, gains);
  const LargeScale& layer = large_scale(path.site);
  std::array<std::optional<Clusters>, 2> clusters;  // [in line of sight]
  const std::array shares{1 - path.los_share, path.los_share};
  for (const int los : {0, 1}) {
    if (shares[los] > 0) clusters[los] = find_clusters(layer, path.in_state(los == 1), false);
  }
  for (const int cell : deployment_.sites[path.site].cells) {
    PolarisedGain through;
    for (const int los : {0, 1}) {
      if (const std::optional<Clusters>& own = clusters[los])
        through.add(
            gain_through(*own, layer.law(path.in_state(los == 1).condition).clusters, path, radios_[cell].ray_antenna),
            static_cast<float>(shares[los]));
    }
    gains[cell] = gain(cell, path, user_antennas, through, true);
  }
}

void Surroundings::find_direct_gains(const SitePath& path, int user_antennas, std::span<CellGain> gains) const {
  // Without clusters there is no polarisation, which is as if both components reached every antenna.
  const float cross_power = scenario_.channel.fading == Fading::clusters
                                ? large_scale(path.site).law(path.condition).clusters.cross_power
                                : 1;
  for (const int cell : deployment_.sites[path.site].cells)
    gains[cell] = gain(cell, path, user_antennas, direct_gain(path, radios_[cell].antenna, cross_power), false);
}

CellGain Surroundings::gain(int cell, const SitePath& path, int user_antennas, const PolarisedGain& antenna_gain,
                            bool through_clusters) const {
  const ModelTable& model = large_scale(path.site).model();
  const double direct =
      model.planar() ? std::max(direct_gain(path, radios_[cell].antenna, 1).vertical, least_antenna_gain) : 0;
  const double pattern = through_clusters && model.borrows_clusters() ? direct : 1;
  CellGain gain{.mean = {path.gain.downlink * pattern * mean_over_antennas(antenna_gain, user_antennas),
                         path.gain.uplink * pattern * mean_over_antennas(antenna_gain, scenario_.users.tx_antennas)}};
  gain.measured = model.planar() ? path.gain.downlink * direct : gain.mean.downlink;
  return gain;
}

}  // namespace ltemimo

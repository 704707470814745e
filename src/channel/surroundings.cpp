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
      users_{scenario, deployment_, seed_},
      site_mw_(deployment_.sites.size()) {
  for (const Cell& cell : deployment_.cells) {
    if (auto& layer = layers_[cell.small ? 1 : 0]; !layer)
      layer.emplace(scenario, deployment_, seed_, threads, cell.small);
    radios_.push_back(make_radio(cell));
  }
  for (int site = 0; site < std::ssize(site_mw_); ++site) find_strongest(site);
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

void Surroundings::find_strongest(int site) {
  site_mw_[site] = 0;
  for (const int cell : deployment_.sites[site].cells)
    site_mw_[site] = std::max(site_mw_[site], radios_[cell].mw * radios_[cell].bias);
}

void Surroundings::adjust_cell(int number, const Cell& cell) {
  deployment_.cells[number] = cell;
  radios_[number] = make_radio(cell);
  find_strongest(cell.site);
}

/// Without clusters there is no polarisation, which is as if both components reached every antenna.
double Surroundings::cross_power(const ModelTable& model, Condition condition) const {
  return scenario_.channel.fading == Fading::clusters ? to_linear(-model[condition].clusters.xpr_mean_db) : 1;
}

double Surroundings::mean_over_antennas(const PolarisedGain& gain, int antennas) const {
  const bool both = scenario_.users.polarisation == Polarisation::cross && antennas > 1;
  return both ? (gain.vertical + gain.horizontal) / 2 : gain.vertical;
}

std::pair<double, double> Surroundings::received_shares(int site, Condition condition, int user_antennas) const {
  const ModelTable& model = large_scale(site).model();
  const double cross = model.planar() ? 1 : cross_power(model, condition);
  return {mean_over_antennas(polarised_gain(1, 0, cross), user_antennas),
          mean_over_antennas(polarised_gain(0, 1, cross), user_antennas)};
}

CellGain Surroundings::gain(int cell, const SitePath& path, int user_antennas,
                            const std::optional<PolarisedGain>& through_rays) const {
  const ModelTable& model = large_scale(path.site).model();
  const CellAntenna& antenna = radios_[cell].antenna;
  const bool clusters = scenario_.channel.fading == Fading::clusters;
  const PolarisedGain polarised =
      through_rays ? *through_rays : direct_gain(path, antenna, cross_power(model, path.condition));
  const double direct = model.planar() ? direct_gain(path, antenna, 1).vertical : 0;
  const double outside = through_rays && model.borrows_clusters() ? direct : 1;
  // The floor keeps logarithms finite in an exact null of the array.
  constexpr double least = 1e-12;
  const auto mean_over = [&](int antennas) {
    return std::max(outside * mean_over_antennas(polarised, antennas), least);
  };
  CellGain gain{.mean = {path.gain.downlink * mean_over(user_antennas),
                         path.gain.uplink * mean_over(scenario_.users.tx_antennas)}};
  for (const Direction d : directions) gain.outside_rays[d] = clusters ? path.gain[d] * outside : gain.mean[d];
  gain.measured = model.planar() ? path.gain.downlink * std::max(direct, least) : gain.mean.downlink;
  return gain;
}

}  // namespace ltemimo

#include "fading/survey.hpp"

#include <algorithm>
#include <numeric>

#include "fading/delay_line.hpp"

namespace ltemimo {
namespace {

/// No horizon is nearer than twice this many sites.
constexpr int min_near_sites = 32;
/// How many sites stand for those beyond the horizon.
constexpr int far_samples = 128;

/// Sorts the first `count` of `indices` by falling `strength`, and equals by index.
template <class Strength>
void rank_strongest(std::vector<int>& indices, int count, const Strength& strength) {
  std::partial_sort(indices.begin(), indices.begin() + count, indices.end(), [&](int a, int b) {
    return std::pair{strength(a), b} > std::pair{strength(b), a};
  });
}

}  // namespace

Survey::Survey(const RadioEnvironment& environment, int links)
    : environment_{environment},
      scenario_{environment.scenario()},
      links_{links},
      fading_{scenario_.channel.fading != Fading::identity},
      clusters_{scenario_.channel.fading == Fading::clusters},
      paths_(environment.deployment().sites.size()),
      traced_index_(paths_.size()),
      traced_(fading_ ? std::min<std::size_t>(paths_.size(), links) : 0),
      gains_(environment.deployment().cells.size()) {
  candidates_.reserve(gains_.size());
  const std::int64_t within = 2 * std::int64_t{std::max({scenario_.channel.near_cells, min_near_sites, links})};
  if (within < std::ssize(paths_) && dimensions_of(scenario_).districts > 1) by_distance_.resize(paths_.size());
  sites_.resize(by_distance_.empty() ? paths_.size() : within);
  std::iota(sites_.begin(), sites_.end(), 0);
}

void Survey::take(const Terminal& terminal, std::optional<int> serving) {
  terminal_ = terminal;
  const int serving_site = serving ? environment_.deployment().cells[*serving].site : -1;
  if (!by_distance_.empty()) look_to_horizon(serving_site);
  candidates_.clear();
  for (const int site : sites_) {
    paths_[site] = environment_.large_scale(site).path(site, terminal);
    environment_.find_gains(paths_[site], terminal.antennas, gains_);
    const std::vector<int>& cells = environment_.deployment().sites[site].cells;
    candidates_.insert(candidates_.end(), cells.begin(), cells.end());
  }
  const int first = serving ? *serving : choose_cell();
  rank_strongest(candidates_, links_, [&](int cell) {
    return cell == first ? HUGE_VAL : environment_.radio(cell).mw * gains_[cell].mean.downlink;
  });
}

/// Lists the nearest sites. Of the rest it takes one in n, by their keys, n times over. Those count with their mean
/// over line of sight and shadowing, since one lucky draw would outweigh all the others.
void Survey::look_to_horizon(int serving_site) {
  const Deployment& deployment = environment_.deployment();
  const auto distance = [&](int site) {
    const double squared_m = deployment.offset(deployment.sites[site], terminal_.position).squared_length();
    return std::pair{site == serving_site ? 0 : squared_m, site};
  };
  const auto count = static_cast<int>(by_distance_.size());
  for (int site = 0; site < count; ++site) by_distance_[site] = distance(site);
  const auto horizon = by_distance_.begin() + std::ssize(sites_);
  std::nth_element(by_distance_.begin(), horizon, by_distance_.end());
  std::transform(by_distance_.begin(), horizon, sites_.begin(), [](const auto& entry) { return entry.second; });
  std::ranges::sort(sites_);

  std::ranges::fill(gains_, CellGain{});
  const int stride = divide_up(count - static_cast<int>(sites_.size()), far_samples);
  const auto sample_end = std::partition(horizon, by_distance_.end(), [&](const auto& entry) {
    return (deployment.sites[entry.second].key + terminal_.key) % stride == 0;
  });
  for (const auto& [squared_m, site] : std::span{horizon, sample_end}) {
    SitePath path = environment_.large_scale(site).mean_path(site, terminal_);
    for (const Direction d : directions)
      path.gain[d] *= static_cast<float>(by_distance_.end() - horizon) / static_cast<float>(sample_end - horizon);
    environment_.find_gains(path, terminal_.antennas, gains_, true);
  }
}

void Survey::trace_rays(std::int64_t segment) {
  if (!fading_) return;
  std::ranges::fill(traced_index_, -1);
  int traced = 0;
  for (const int cell : cells()) {
    const int site = environment_.deployment().cells[cell].site;
    if (traced_index_[site] >= 0) continue;
    trace(paths_[site], seed_with(environment_.deployment().sites[site].key).in_round(segment), traced_[traced]);
    traced_index_[site] = traced++;
  }
}

void Survey::trace(const SitePath& path, DropSeed seed, Multipath& rays) const {
  const RandomStream random{seed, Purpose::clusters, 0};
  if (clusters_) {
    draw_multipath(environment_.large_scale(path.site), path, frequencies_ghz(scenario_), random, rays);
  } else {
    draw_delay_line(scenario_.channel.fading, random, rays);
  }
  // Carriers share their clusters' draws, and fade independently. A direct ray has its phase from the wavelength.
  if (environment_.carrier() > 0) {
    RandomStream phases{seed, Purpose::carrier_phases, environment_.carrier()};
    for (int i = clusters_ && path.condition() == Condition::los ? 1 : 0; i < used_rays(rays.taps); ++i)
      rays.phases.downlink[i] = phases.word();
  }
  if (scenario_.carrier.tdd_config) std::ranges::copy(rays.phases.downlink, rays.phases.uplink);
}

/// At random among those within the handover margin of the best.
int Survey::choose_cell() const {
  const auto rsrp_mw = [&](int cell) {
    return environment_.radio(cell).mw * gains_[cell].measured * environment_.radio(cell).bias;
  };
  const int best = std::ranges::max(candidates_, {}, [&](int cell) { return std::pair{rsrp_mw(cell), -cell}; });
  const double margin_db = scenario_.users.handover_margin_db;
  if (margin_db == 0) return best;
  const double least_mw = rsrp_mw(best) * to_linear(-margin_db);
  return std::ranges::max(candidates_, {}, [&](int cell) {
    return rsrp_mw(cell) < least_mw
               ? 0
               : RandomStream{seed_with(environment_.deployment().cell_keys[cell]), Purpose::attachment, 0}.uniform();
  });
}

void Survey::write_path(int site, PathRays* paths) const {
  couple_at_user(*rays(site), terminal_, frequencies_ghz(scenario_), paths[0]);
  if (clusters_) return;
  const RandomStream random{seed_with(environment_.deployment().sites[site].key), Purpose::user_correlation, 0};
  const Correlation level = scenario_.channel.correlation;
  correlate_at_user(level, Direction::downlink, terminal_.antennas, random, paths[0]);
  if (ray_copies(scenario_) > 1)
    correlate_at_user(level, Direction::uplink, scenario_.users.tx_antennas, random, paths[1] = paths[0]);
}

PerDirection<double> Survey::write_link(int cell, CarrierChannel& channel, std::size_t index) const {
  const Cell& at = environment_.deployment().cells[cell];
  const Multipath& drawn = *rays(at.site);
  const RandomStream random{seed_with(environment_.deployment().cell_keys[cell]), Purpose::cell_correlation, 0};
  if (clusters_) {
    const PolarisedGain carried = couple_at_cell(drawn, environment_.radio(cell).ray_antenna, channel.link_rays[index]);
    // M.2135 draws phases for each link, where the three-dimensional models draw them for each site.
    if (environment_.large_scale(at.site).model().planar())
      part_from_site(drawn.taps, random, channel.link_rays[index]);
    return {carried.mean(horizontal_share(scenario_.users, terminal_.antennas)),
            carried.mean(horizontal_share(scenario_.users, scenario_.users.tx_antennas))};
  }
  const Correlation level = scenario_.channel.correlation;
  correlate_at_cell(drawn, level, Direction::downlink, at.ports, random, channel.link_rays[index]);
  if (ray_copies(scenario_) > 1)
    correlate_at_cell(drawn, level, Direction::uplink, at.rx_antennas, random,
                      channel.link_rays[index + channel.link_rays.size() / 2]);
  return {1, 1};
}

}  // namespace ltemimo

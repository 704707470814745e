#include "channel/survey.hpp"

#include <algorithm>
#include <numeric>

#include "channel/delay_line.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

/// Rays are drawn towards at least this many of a user's strongest sites. Others take the direct path's antenna gain.
constexpr int min_traced_sites = 32;

/// How many sites stand for those beyond the horizon.
constexpr int far_samples = 64;

/// Sorts the first `count` of `indices` by falling `strength`, and equals by index.
template <class Strength>
void rank_strongest(std::vector<int>& indices, int count, const Strength& strength) {
  std::partial_sort(indices.begin(), indices.begin() + count, indices.end(), [&](int a, int b) {
    return std::pair{strength(a), b} > std::pair{strength(b), a};
  });
}

}  // namespace

Survey::Survey(const Surroundings& world, int links)
    : world_{world},
      scenario_{world.scenario()},
      links_{links},
      fading_{scenario_.channel.fading != Fading::identity},
      clusters_{scenario_.channel.fading == Fading::clusters},
      paths_(world.deployment().sites.size()),
      traced_index_(paths_.size()),
      traced_(fading_ ? std::min<std::size_t>(paths_.size(), std::max(min_traced_sites, links)) : 0),
      gains_(world.deployment().cells.size()),
      ray_gains_(gains_.size()) {
  candidates_.reserve(gains_.size());
  const std::int64_t within = 2 * std::int64_t{std::max({scenario_.channel.near_cells, min_traced_sites, links})};
  if (within < std::ssize(paths_) && dimensions_of(scenario_).districts > 1) by_distance_.resize(paths_.size());
  sites_.resize(by_distance_.empty() ? paths_.size() : within);
  std::iota(sites_.begin(), sites_.end(), 0);
  site_order_ = sites_;
}

void Survey::take(const Standpoint& where, std::optional<int> serving) {
  where_ = where;
  const int serving_site = serving ? world_.deployment().cells[*serving].site : -1;
  if (!by_distance_.empty()) look_to_horizon(serving_site);
  trace_sites(serving_site);
  measure_cells();
  const int first = serving ? *serving : choose_cell();
  rank_strongest(candidates_, links_, [&](int cell) {
    return cell == first ? HUGE_VAL : world_.radio(cell).mw * gains_[cell].mean.downlink;
  });
}

/// Lists the nearest sites. Of the rest it takes every n-th, n times over. Those count with their mean over line of
/// sight and shadowing, since one lucky draw would outweigh all the others.
void Survey::look_to_horizon(int serving_site) {
  const Deployment& deployment = world_.deployment();
  const auto distance = [&](int site) {
    const double squared_m = deployment.offset(deployment.sites[site], where_.terminal.position).squared_length();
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
  for (int site = where_.user % stride; site < count; site += stride) {
    if (distance(site) < *horizon) continue;
    SitePath path = world_.large_scale(site).mean_path(site, where_.user, where_.terminal);
    for (const Direction d : directions) path.gain[d] *= stride;
    for (const int cell : deployment.sites[site].cells)
      gains_[cell] = world_.gain(cell, path, where_.terminal.antennas, std::nullopt);
  }
}

void Survey::trace_sites(int serving_site) {
  for (const int site : sites_)
    paths_[site] = world_.large_scale(site).path(site, where_.user, where_.terminal, where_.travelled_m);
  site_order_ = sites_;
  const auto traced = static_cast<int>(traced_.size());
  rank_strongest(site_order_, traced, [&](int site) {
    return site == serving_site ? HUGE_VAL : world_.site_mw(site) * paths_[site].gain.downlink;
  });
  std::ranges::fill(traced_index_, -1);
  for (int i = 0; i < traced; ++i) {
    traced_index_[site_order_[i]] = i;
    trace(paths_[site_order_[i]], traced_[i]);
  }
}

void Survey::trace(const SitePath& path, Multipath& rays) const {
  const DropSeed seed = world_.seed().in_round(where_.segment);
  const RandomStream random{seed, Purpose::clusters, path.site, where_.user};
  if (clusters_) {
    const LargeScale& large_scale = world_.large_scale(path.site);
    draw_multipath(path, large_scale.spreads(path), large_scale.model(), frequencies_ghz(scenario_), random, rays);
  } else {
    draw_delay_line(scenario_.channel.fading, random, rays);
  }
  // Carriers share their clusters' draws, and fade independently. A direct ray has its phase from the wavelength.
  if (world_.carrier() > 0) {
    RandomStream phases{seed, Purpose::carrier_phases, path.site * max_secondary_carriers + world_.carrier(),
                        where_.user};
    for (int i = clusters_ && path.condition == Condition::los ? 1 : 0; i < used_rays(rays.taps); ++i)
      rays.phases.downlink[i] = phases.word();
  }
  if (scenario_.carrier.tdd_config) std::ranges::copy(rays.phases.downlink, rays.phases.uplink);
}

/// Finds every cell's mean gain, and lists the cells that may become explicit links.
void Survey::measure_cells() {
  candidates_.clear();
  for (const int site : sites_) {
    const SitePath& path = paths_[site];
    const int traced = traced_index_[path.site];
    for (const int cell : world_.deployment().sites[path.site].cells) {
      ray_gains_[cell].reset();
      if (clusters_ && traced >= 0)
        ray_gains_[cell] = couple_at_cell(traced_[traced], world_.radio(cell).ray_antenna, discarded_);
      gains_[cell] = world_.gain(cell, path, where_.terminal.antennas, ray_gains_[cell]);
      if (traced >= 0 || !fading_) candidates_.push_back(cell);
    }
  }
}

/// At random among those within the handover margin of the best.
int Survey::choose_cell() const {
  const auto rsrp_mw = [&](int cell) {
    return world_.radio(cell).mw * gains_[cell].measured * world_.radio(cell).bias;
  };
  const int best = std::ranges::max(candidates_, {}, [&](int cell) { return std::pair{rsrp_mw(cell), -cell}; });
  const double margin_db = scenario_.users.handover_margin_db;
  if (margin_db == 0) return best;
  const double least_mw = rsrp_mw(best) * to_linear(-margin_db);
  return std::ranges::max(candidates_, {}, [&](int cell) {
    return rsrp_mw(cell) < least_mw ? 0 : RandomStream{world_.seed(), Purpose::attachment, cell, where_.user}.uniform();
  });
}

void Survey::write_path(int site, PathRays* paths) const {
  couple_at_user(*rays(site), where_.terminal, frequencies_ghz(scenario_), paths[0]);
  if (clusters_) return;
  const RandomStream random{world_.seed(), Purpose::user_correlation, site, where_.user};
  const Correlation level = scenario_.channel.correlation;
  correlate_at_user(level, Direction::downlink, where_.terminal.antennas, random, paths[0]);
  if (ray_copies(scenario_) > 1)
    correlate_at_user(level, Direction::uplink, scenario_.users.tx_antennas, random, paths[1] = paths[0]);
}

void Survey::write_link(int cell, Drop& drop, std::size_t index) const {
  const Cell& at = world_.deployment().cells[cell];
  const Multipath& drawn = *rays(at.site);
  const RandomStream random{world_.seed(), Purpose::cell_correlation, cell, where_.user};
  if (clusters_) {
    couple_at_cell(drawn, world_.radio(cell).ray_antenna, drop.link_rays[index]);
    // M.2135 draws phases for each link, where the three-dimensional models draw them for each site.
    if (world_.large_scale(at.site).model().planar()) part_from_site(drawn.taps, random, drop.link_rays[index]);
    return;
  }
  const Correlation level = scenario_.channel.correlation;
  correlate_at_cell(drawn, level, Direction::downlink, at.ports, random, drop.link_rays[index]);
  if (ray_copies(scenario_) > 1)
    correlate_at_cell(drawn, level, Direction::uplink, at.rx_antennas, random,
                      drop.link_rays[index + drop.link_rays.size() / 2]);
}

}  // namespace ltemimo

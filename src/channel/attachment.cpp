#include "channel/attachment.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "channel/delay_line.hpp"
#include "channel/range_warning.hpp"

namespace ltemimo {
namespace {

/// Rays are drawn towards at least this many of a user's strongest sites. Others take the direct path's antenna gain.
constexpr int min_traced_sites = 32;

/// What every user's attachment shares.
struct Surroundings {
  const Scenario& scenario;
  const Deployment& deployment;
  DropSeed seed;
  UserDrop users;
  LargeScale large_scale;
  const LinkObserver& observe;
  std::vector<CellAntenna> antennas{};
  std::vector<CellAntenna> ray_antennas{};  ///< The same, but without their patterns for borrowed clusters.
  std::vector<double> cell_mw{};
  std::vector<double> site_mw{};  ///< Of its strongest cell.
  std::atomic<int> next_path{0};
};

/// Sorts the first `count` of `indices` by falling `strength`, and equals by index.
template <class Strength>
void rank_strongest(std::vector<int>& indices, int count, const Strength& strength) {
  std::partial_sort(indices.begin(), indices.begin() + count, indices.end(), [&](int a, int b) {
    return std::pair{strength(a), b} > std::pair{strength(b), a};
  });
}

/// Works out one user after another. Each thread has its own.
class Attachment {
 public:
  Attachment(Surroundings& world, Drop& drop)
      : world_{world},
        drop_{drop},
        channel_{world.scenario.channel},
        model_{model_table(channel_.model)},
        fading_{channel_.fading != Fading::identity},
        clusters_{channel_.fading == Fading::clusters},
        noise_mw_{prb_noise_mw(world.scenario)},
        paths_(world.deployment.sites.size()),
        site_order_(paths_.size()),
        traced_index_(paths_.size()),
        traced_(fading_ ? std::min<std::size_t>(paths_.size(), std::max(min_traced_sites, drop.size.links)) : 0),
        stored_path_(traced_.size()),
        gain_(drop.size.cells),
        measured_gain_(gain_.size()) {}

  void attach(int user) {
    user_ = user;
    terminal_ = world_.users.terminal(user);
    trace_sites();
    measure_cells();
    const int serving = choose_cell();
    rank_strongest(candidates_, drop_.size.links,
                   [&](int cell) { return cell == serving ? HUGE_VAL : world_.cell_mw[cell] * gain_[cell].downlink; });
    store_user();
    if (drop_.links.empty()) return;
    store_distant_gains();
    std::ranges::fill(stored_path_, -1);
    for (int rank = 0; rank < drop_.size.links; ++rank) store_link(rank);
  }

 private:
  [[nodiscard]] double rsrp_mw(int cell) const { return world_.cell_mw[cell] * measured_gain_[cell]; }

  /// The part of a cell's antenna gain that its clusters do not carry.
  [[nodiscard]] double gain_outside_rays(int cell) const {
    if (!model_.borrows_clusters()) return 1;
    return direct_gain(paths_[world_.deployment.cells[cell].site], world_.antennas[cell], 1).vertical;
  }

  void trace_sites() {
    for (int site = 0; site < std::ssize(paths_); ++site)
      paths_[site] = world_.large_scale.path(site, user_, terminal_);
    std::iota(site_order_.begin(), site_order_.end(), 0);
    const auto traced = static_cast<int>(traced_.size());
    rank_strongest(site_order_, traced, [&](int site) { return world_.site_mw[site] * paths_[site].gain.downlink; });
    std::ranges::fill(traced_index_, -1);
    for (int i = 0; i < traced; ++i) {
      const SitePath& path = paths_[site_order_[i]];
      traced_index_[path.site] = i;
      const RandomStream random{world_.seed, Purpose::clusters, path.site, user_};
      if (clusters_) {
        draw_multipath(path, world_.large_scale.spreads(path), model_, frequencies_ghz(world_.scenario), random,
                       traced_[i]);
      } else {
        draw_delay_line(channel_.fading, random, traced_[i]);
      }
    }
  }

  /// Finds every cell's mean gain, and lists the cells that may become explicit links.
  void measure_cells() {
    const UserSettings& users = world_.scenario.users;
    candidates_.clear();
    for (const SitePath& path : paths_) {
      const int traced = traced_index_[path.site];
      for (const int cell : world_.deployment.sites[path.site].cells) {
        const CellAntenna& antenna = world_.antennas[cell];
        // Without clusters there is no polarisation, which is as if both components reached every antenna.
        const PolarisedGain gain =
            clusters_ && traced >= 0
                ? couple_at_cell(traced_[traced], world_.ray_antennas[cell], discarded_)
                : direct_gain(path, antenna, clusters_ ? to_linear(-model_[path.condition].clusters.xpr_mean_db) : 1);
        // The floor keeps logarithms finite in an exact null of the array.
        constexpr double least = 1e-12;
        const double outside = clusters_ && traced >= 0 ? gain_outside_rays(cell) : 1;
        const auto mean_over = [&](int antennas) {
          const bool both = users.polarisation == Polarisation::cross && antennas > 1;
          return std::max(outside * (both ? (gain.vertical + gain.horizontal) / 2 : gain.vertical), least);
        };
        gain_[cell] = {path.gain.downlink * mean_over(terminal_.antennas),
                       path.gain.uplink * mean_over(users.tx_antennas)};
        measured_gain_[cell] = model_.planar()
                                   ? path.gain.downlink * std::max(direct_gain(path, antenna, 1).vertical, least)
                                   : gain_[cell].downlink;
        if (traced >= 0 || !fading_) candidates_.push_back(cell);
      }
    }
  }

  /// At random among those within the handover margin of the best.
  [[nodiscard]] int choose_cell() const {
    const int best = std::ranges::max(candidates_, {}, [&](int cell) { return std::pair{rsrp_mw(cell), -cell}; });
    const double margin_db = world_.scenario.users.handover_margin_db;
    if (margin_db == 0) return best;
    const double least_mw = rsrp_mw(best) * to_linear(-margin_db);
    return std::ranges::max(candidates_, {}, [&](int cell) {
      return rsrp_mw(cell) < least_mw ? 0 : RandomStream{world_.seed, Purpose::attachment, cell, user_}.uniform();
    });
  }

  void store_user() {
    const int serving = candidates_.front();
    const Cell& cell = world_.deployment.cells[serving];
    double others_mw = 0;
    for (int other = 0; other < drop_.size.cells; ++other) others_mw += other == serving ? 0 : rsrp_mw(other);
    const double noise_mw = noise_mw_.downlink * drop_.size.carrier.prbs;
    User& user = drop_.network.users[user_];
    user = {.x_m = terminal_.position.x,
            .y_m = terminal_.position.y,
            .height_m = terminal_.height_m,
            .speed_kmh = terminal_.speed_kmh,
            .indoor = terminal_.indoor,
            .antennas = terminal_.antennas,
            .cell = serving,
            .line_of_sight = paths_[cell.site].outdoor_los,
            .coupling_loss_db = -to_db(measured_gain_[serving]),
            .geometry_db = to_db(rsrp_mw(serving) / (others_mw + noise_mw))};
    if (!world_.observe) return;
    world_.observe({user_, user, terminal_, cell, world_.antennas[serving], paths_[cell.site],
                    fading_ ? &traced_[traced_index_[cell.site]] : nullptr, to_db(rsrp_mw(serving) / others_mw)});
  }

  void store_distant_gains() {
    const Dimensions& size = drop_.size;
    for (const Direction direction : directions) {
      Buffer<float>& gains = drop_.distant_gain[direction];
      if (gains.size() == 0) continue;
      const auto entry = [&](std::size_t cell) -> float& {
        return gains[direction == Direction::downlink ? std::size_t{1} * user_ * size.cells + cell
                                                      : cell * size.users + user_];
      };
      for (int cell = 0; cell < size.cells; ++cell)
        entry(cell) = static_cast<float>(gain_[cell][direction] / noise_mw_[direction]);
      for (int rank = 0; rank < size.links; ++rank) entry(candidates_[rank]) = 0;
    }
  }

  void store_link(int rank) {
    const int number = candidates_[rank];
    const Cell& cell = world_.deployment.cells[number];
    const std::size_t index = std::size_t{1} * user_ * drop_.size.links + rank;
    Link& link = drop_.links[index];
    link.cell = number;
    link.antennas = {{terminal_.antennas, cell.ports}, {world_.scenario.users.tx_antennas, cell.rx_antennas}};
    drop_.uplink_gain[index] = static_cast<float>(gain_[number].uplink / noise_mw_.uplink);
    for (const Direction d : directions) {
      const double gain = clusters_ ? paths_[cell.site].gain[d] * gain_outside_rays(number) : gain_[number][d];
      link.amplitude[d] = static_cast<float>(std::sqrt(gain / noise_mw_[d]));
    }
    if (!fading_) return;

    link.path = store_path(cell.site);
    const Multipath& rays = traced_[traced_index_[cell.site]];
    if (clusters_) {
      couple_at_cell(rays, world_.ray_antennas[number], drop_.link_rays[index]);
      // M.2135 draws phases for each link, where the three-dimensional models draw them for each site.
      if (model_.planar())
        part_from_site(rays.taps, {world_.seed, Purpose::cell_correlation, number, user_}, drop_.link_rays[index]);
      return;
    }
    for (const Direction d : directions) {
      correlate_at_cell(rays, channel_.correlation, d, link.antennas[d].cell,
                        {world_.seed, Purpose::cell_correlation, number, user_},
                        drop_.link_rays[index + (d == Direction::uplink ? drop_.links.size() : 0)]);
    }
  }

  /// Once for all of a site's cells.
  int store_path(int site) {
    const int traced = traced_index_[site];
    if (stored_path_[traced] >= 0) return stored_path_[traced];
    stored_path_[traced] = world_.next_path.fetch_add(clusters_ ? 1 : 2);
    PathRays& path = drop_.paths[stored_path_[traced]];
    couple_at_user(traced_[traced], terminal_, frequencies_ghz(world_.scenario), path);
    if (!clusters_) {
      const RandomStream random{world_.seed, Purpose::user_correlation, site, user_};
      PathRays& uplink = drop_.paths[stored_path_[traced] + 1] = path;
      correlate_at_user(channel_.correlation, Direction::downlink, terminal_.antennas, random, path);
      correlate_at_user(channel_.correlation, Direction::uplink, world_.scenario.users.tx_antennas, random, uplink);
    }
    return stored_path_[traced];
  }

  LinkRays discarded_{};
  Surroundings& world_;
  Drop& drop_;
  const ChannelSettings& channel_;
  const ModelTable& model_;
  bool fading_;
  bool clusters_;
  PerDirection<double> noise_mw_;
  int user_ = 0;
  Terminal terminal_;
  std::vector<SitePath> paths_;  // [site]
  std::vector<int> site_order_;
  std::vector<int> traced_index_;  // [site], into the next two; -1 if it has no rays.
  std::vector<Multipath> traced_;
  std::vector<int> stored_path_;
  std::vector<PerDirection<double>> gain_;  // [cell]: the mean over the fading.
  std::vector<double> measured_gain_;       // [cell]: what the model attaches by.
  std::vector<int> candidates_;
};

}  // namespace

void populate(Drop& drop, const Scenario& scenario, const Deployment& deployment, int number, ThreadPool& threads,
              const LinkObserver& observe) {
  const DropSeed seed{scenario.run.seed, number};
  Surroundings world{scenario, deployment, seed, {scenario, deployment, seed}, {scenario, deployment, seed, threads},
                     observe};
  world.site_mw.resize(deployment.sites.size());
  const ModelTable& model = model_table(scenario.channel.model);
  AntennaSettings for_rays = scenario.cells.antenna;
  if (model.borrows_clusters()) {
    for_rays.gain_dbi = for_rays.front_to_back_db = 0;
    for_rays.elements_per_port = for_rays.columns_per_port = 1;
  }
  for (const Cell& cell : deployment.cells) {
    world.antennas.emplace_back(scenario.cells.antenna, cell, model.planar());
    world.ray_antennas.emplace_back(for_rays, cell, model.planar());
    world.cell_mw.push_back(to_linear(cell.power_dbm));
    world.site_mw[cell.site] = std::max(world.site_mw[cell.site], world.cell_mw.back());
  }
  drop.network = {
      deployment.cells, std::vector<User>(drop.size.users), drop.size.carrier.prbs, drop.size.carrier.subband_prbs, {}};
  threads.for_ranges(drop.size.users, [&](int begin, int end) {
    Attachment attachment{world, drop};
    for (int user = begin; user < end; ++user) attachment.attach(user);
  });
  drop.path_count = world.next_path;
  warn_of_model_range(scenario, deployment, drop.network);
}

}  // namespace ltemimo

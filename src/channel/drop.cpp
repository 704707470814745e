#include "channel/drop.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "channel/coupling.hpp"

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
  std::vector<CellAntenna> antennas{};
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
        fading_{world.scenario.channel.fading == Fading::clusters},
        noise_mw_{prb_noise_mw(world.scenario)},
        paths_(world.deployment.sites.size()),
        site_order_(paths_.size()),
        traced_index_(paths_.size()),
        traced_(fading_ ? std::min<std::size_t>(paths_.size(), std::max(min_traced_sites, drop.size.links)) : 0),
        stored_path_(traced_.size()),
        gain_(drop.size.cells) {}

  void attach(int user) {
    user_ = user;
    terminal_ = world_.users.terminal(user);
    trace_sites();
    measure_cells();
    rank_strongest(candidates_, drop_.size.links, [&](int cell) { return received_mw(cell); });
    store_user();
    if (drop_.links.empty()) return;
    store_distant_gains();
    std::ranges::fill(stored_path_, -1);
    for (int rank = 0; rank < drop_.size.links; ++rank) store_link(rank);
  }

 private:
  [[nodiscard]] double received_mw(int cell) const { return world_.cell_mw[cell] * gain_[cell].downlink; }
  [[nodiscard]] const ClusterTable& cluster_table(const SitePath& path) const {
    return model_table(world_.scenario.channel.model)[path.condition].clusters;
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
      draw_multipath(path, world_.large_scale.spreads(path), cluster_table(path), frequencies_ghz(world_.scenario),
                     {world_.seed, Purpose::clusters, path.site, user_}, traced_[i]);
    }
  }

  /// Finds every cell's mean gain, and lists the cells that may become explicit links.
  void measure_cells() {
    const bool both_polarisations = world_.scenario.users.polarisation == Polarisation::cross && terminal_.antennas > 1;
    candidates_.clear();
    for (const SitePath& path : paths_) {
      const int traced = traced_index_[path.site];
      for (const int cell : world_.deployment.sites[path.site].cells) {
        const CellAntenna& antenna = world_.antennas[cell];
        // Without fading there is no polarisation either, which is as if both components reached every antenna.
        const PolarisedGain gain =
            traced >= 0 ? couple_at_cell(traced_[traced], antenna, discarded_)
                        : direct_gain(path, antenna, fading_ ? to_linear(-cluster_table(path).xpr_mean_db) : 1);
        const double received = both_polarisations ? (gain.vertical + gain.horizontal) / 2 : gain.vertical;
        // The floor keeps logarithms finite in an exact null of the array.
        constexpr double least = 1e-12;
        gain_[cell] = {path.gain.downlink * std::max(received, least),
                       path.gain.uplink * std::max(gain.vertical, least)};
        if (traced >= 0 || !fading_) candidates_.push_back(cell);
      }
    }
  }

  void store_user() {
    const int serving = candidates_.front();
    double others_mw = noise_mw_.downlink * drop_.size.carrier.prbs;
    for (int cell = 0; cell < drop_.size.cells; ++cell) others_mw += cell == serving ? 0 : received_mw(cell);
    drop_.network.users[user_] = {.x_m = terminal_.position.x,
                                  .y_m = terminal_.position.y,
                                  .height_m = terminal_.height_m,
                                  .speed_kmh = terminal_.speed_kmh,
                                  .indoor = terminal_.building.has_value(),
                                  .antennas = terminal_.antennas,
                                  .cell = serving,
                                  .line_of_sight = paths_[world_.deployment.cells[serving].site].outdoor_los,
                                  .coupling_loss_db = -to_db(gain_[serving].downlink),
                                  .geometry_db = to_db(received_mw(serving) / others_mw)};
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
    link.antennas = {{terminal_.antennas, cell.ports}, {1, cell.rx_antennas}};
    // Rays carry the antenna gain themselves.
    const PerDirection<double>& gain = fading_ ? paths_[cell.site].gain : gain_[number];
    for (const Direction d : directions) link.amplitude[d] = static_cast<float>(std::sqrt(gain[d] / noise_mw_[d]));
    if (!fading_) return;

    const int traced = traced_index_[cell.site];
    if (stored_path_[traced] < 0) {
      stored_path_[traced] = world_.next_path++;
      couple_at_user(traced_[traced], terminal_, frequencies_ghz(world_.scenario), drop_.paths[stored_path_[traced]]);
    }
    link.path = stored_path_[traced];
    couple_at_cell(traced_[traced], world_.antennas[number], drop_.link_rays[index]);
  }

  LinkRays discarded_{};
  Surroundings& world_;
  Drop& drop_;
  bool fading_;
  PerDirection<double> noise_mw_;
  int user_ = 0;
  Terminal terminal_;
  std::vector<SitePath> paths_;  // [site]
  std::vector<int> site_order_;
  std::vector<int> traced_index_;  // [site], into the next two; -1 if it has no rays.
  std::vector<Multipath> traced_;
  std::vector<int> stored_path_;
  std::vector<PerDirection<double>> gain_;  // [cell]
  std::vector<int> candidates_;
};

void warn_of_model_range(const Scenario& scenario, const Deployment& deployment, Network& network) {
  const ModelTable& model = model_table(scenario.channel.model);
  std::vector<std::string> breaches;
  const auto note = [&](std::ptrdiff_t count, const std::string& what) {
    if (count > 0) breaches.push_back(fmt::format("{}: {}", what, count));
  };
  note(std::ranges::count_if(deployment.sites, [&](const Site& site) { return site.height_m != model.site_height_m; }),
       fmt::format("sites not {} m high", model.site_height_m));
  note(std::ranges::count_if(
           network.users,
           [](const User& user) { return user.height_m < min_user_height_m || user.height_m > max_user_height_m; }),
       fmt::format("users not {} to {} m high", min_user_height_m, max_user_height_m));
  note(std::ranges::count_if(
           network.users,
           [&](const User& user) {
             const double distance_m =
                 deployment.offset(deployment.sites[network.cells[user.cell].site], {user.x_m, user.y_m}).length();
             return distance_m < min_model_distance_m || distance_m > max_model_distance_m;
           }),
       fmt::format("users not {} to {} m from their cell", min_model_distance_m, max_model_distance_m));
  if (const auto ghz = frequencies_ghz(scenario); std::min(ghz.downlink, ghz.uplink) < 0.5)
    breaches.emplace_back("a carrier under 0.5 GHz");
  if (breaches.empty()) return;
  network.warnings.push_back(fmt::format("{} is used outside its range ({}).", model.name, fmt::join(breaches, "; ")));
}

/// Fills the network, and the channel if the drop has room for one.
void populate(Drop& drop, const Scenario& scenario, const Deployment& deployment, int number, ThreadPool& threads) {
  const DropSeed seed{scenario.run.seed, number};
  Surroundings world{scenario, deployment, seed, {scenario, deployment, seed}, {scenario, deployment, seed, threads}};
  world.site_mw.resize(deployment.sites.size());
  for (const Cell& cell : deployment.cells) {
    world.antennas.emplace_back(scenario.cells.antenna, cell);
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

struct ArraySizes {
  std::size_t links;
  std::size_t link_rays;
  std::size_t paths;
  PerDirection<std::size_t> distant_gains;
};

ArraySizes array_sizes(const Scenario& scenario, const Dimensions& size, int sites) {
  const std::size_t users = size.users;
  const std::size_t fading_users = scenario.channel.fading == Fading::clusters ? users : 0;
  const auto distant = [&](Direction d) {
    return size.enabled[d] && size.has_distant_links() ? users * size.cells : 0;
  };
  return {users * size.links,
          fading_users * size.links,
          fading_users * std::min(size.links, sites),
          {distant(Direction::downlink), distant(Direction::uplink)}};
}

}  // namespace

PerDirection<double> prb_noise_mw(const Scenario& scenario) {
  return {noise_mw(prb_bandwidth_hz, scenario.users.noise_figure_db),
          noise_mw(prb_bandwidth_hz, scenario.cells.noise_figure_db)};
}

double drop_bytes(const Scenario& scenario, const Dimensions& size, int sites) {
  const ArraySizes sizes = array_sizes(scenario, size, sites);
  const auto bytes = [](std::size_t count, std::size_t each) {
    return static_cast<double>(count) * static_cast<double>(each);
  };
  return bytes(sizes.links, sizeof(Link)) + bytes(sizes.link_rays, sizeof(LinkRays)) +
         bytes(sizes.paths, sizeof(PathRays)) +
         bytes(sizes.distant_gains.downlink + sizes.distant_gains.uplink, sizeof(float)) +
         bytes(sites, LargeScale::bytes_per_site);
}

Drop make_drop(const Scenario& scenario, int number, const TimeGrid& grid, ThreadPool& threads) {
  const Deployment deployment = deploy(scenario);
  Drop drop;
  drop.size = dimensions_of(scenario);
  const ArraySizes sizes = array_sizes(scenario, drop.size, static_cast<int>(deployment.sites.size()));
  drop.links.resize(sizes.links);
  drop.link_rays = Buffer<LinkRays>{sizes.link_rays};
  drop.paths = Buffer<PathRays>{sizes.paths};
  for (const Direction d : directions) drop.distant_gain[d] = Buffer<float>{sizes.distant_gains[d]};
  for (int user = 0, slot = 0; user < drop.size.users; ++user)
    slot += drop.clocks.emplace_back(grid.clock(user, slot)).slots;
  populate(drop, scenario, deployment, number, threads);
  return drop;
}

Network attach_users(const Scenario& scenario, int number, ThreadPool& threads) {
  Drop drop;
  drop.size = dimensions_of(scenario);
  populate(drop, scenario, deploy(scenario), number, threads);
  return std::move(drop.network);
}

}  // namespace ltemimo

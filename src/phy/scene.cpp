#include "phy/scene.hpp"

#include <algorithm>
#include <numeric>

#include "core/units.hpp"
#include "phy/error_model.hpp"

namespace ltemimo {
namespace {

template <class T>
const T* share(Memory& memory, const T* data, std::size_t count) {
  return count == 0 ? nullptr : reinterpret_cast<const T*>(memory.share(std::as_bytes(std::span{data, count})));
}

template <class Array>
auto share(Memory& memory, const Array& array) {
  return share(memory, array.data(), array.size());
}

}  // namespace

Scene::Scene(const Scenario& scenario, int drop, const TimeGrid& grid, ThreadPool& threads)
    : drop_{make_drop(scenario, drop, grid, threads)}, slots_{grid.total_slots()} {
  std::ranges::copy(downlink_codebooks(), tables_.codebooks);
  tables_.information = information_table();
  for (int cqi = 0; cqi <= max_cqi; ++cqi) {
    tables_.cqi[cqi] = {modulation_index(cqi_table[cqi].bits_per_symbol), cqi_thresholds()[cqi],
                        static_cast<float>(cqi_table[cqi].efficiency())};
  }
  for (const Cell& cell : drop_.network.cells) {
    const double prb_mw = to_linear(cell.power_dbm) / drop_.size.carrier.prbs;
    cells_.push_back(
        {cell.ports, static_cast<float>(prb_mw), static_cast<float>(prb_mw * crs_share(cell.ports) / cell.ports)});
  }
  for (const Direction direction : directions) {
    if (drop_.size.enabled[direction]) incoming_[direction] = list_incoming(direction);
    DirectionView& view = settings_[direction];
    view.direction = direction;
    view.receiver = link_settings(scenario, direction).receiver;
    view.csi_mode = scenario.downlink.csi_mode;
    view.max_rank = std::min(scenario.downlink.max_rank, layer_limit(scenario));
    view.channel.size = drop_.size;
    view.channel.identity = scenario.channel.fading == Fading::identity;
    const bool delay_line = is_delay_line(scenario.channel.fading);
    view.channel.cell_cross = !delay_line && scenario.cells.antenna.polarisation == Polarisation::cross;
    view.channel.user_cross = !delay_line && scenario.users.polarisation == Polarisation::cross;
    view.channel.own_uplink_rays = delay_line;
  }
}

Scene::IncomingLinks Scene::list_incoming(Direction direction) const {
  const Dimensions& size = drop_.size;
  const auto for_each_link = [&](const auto& use) {
    for (int user = 0; user < size.users; ++user) {
      for (int link = 1; link < size.links; ++link) {
        const int cell = drop_.links[std::size_t{1} * user * size.links + link].cell;
        direction == Direction::downlink ? use(user, Incoming{cell, user, link})
                                         : use(cell, Incoming{user, user, link});
      }
    }
  };
  IncomingLinks incoming;
  incoming.begin.resize(size.receivers(direction) + 1);
  for_each_link([&](int receiver, const Incoming& /*link*/) { ++incoming.begin[receiver + 1]; });
  std::partial_sum(incoming.begin.begin(), incoming.begin.end(), incoming.begin.begin());
  incoming.links.resize(incoming.begin.back());
  std::vector<std::size_t> next = incoming.begin;
  for_each_link([&](int receiver, const Incoming& link) { incoming.links[next[receiver]++] = link; });
  return incoming;
}

PerDirection<DirectionView> Scene::place(Memory& memory) const {
  ChannelView channel = settings_.downlink.channel;
  channel.clocks = share(memory, drop_.clocks);
  channel.links = share(memory, drop_.links);
  channel.link_rays = share(memory, drop_.link_rays);
  channel.paths = share(memory, drop_.paths.data(), drop_.path_count);
  for (const Direction direction : directions) {
    channel.responses[direction] =
        reinterpret_cast<float*>(memory.allocate(slots_ * slot_bytes(drop_.size, direction)));
  }
  const PhyTables* tables = share(memory, &tables_, 1);
  const CellRadio* cells = share(memory, cells_);

  PerDirection<DirectionView> views = settings_;
  for (const Direction direction : directions) {
    DirectionView& view = views[direction];
    view.channel = channel;
    view.tables = tables;
    view.cells = cells;
    view.first_seat = share(memory, roster_.first_seat);
    view.user_at = share(memory, roster_.user_at);
    view.seat_of = share(memory, roster_.seat_of);
    view.incoming = share(memory, incoming_[direction].links);
    view.incoming_begin = share(memory, incoming_[direction].begin);
    view.distant_gain = share(memory, drop_.distant_gain[direction]);
  }
  return views;
}

double Scene::shared_bytes(const Scenario& scenario, const Dimensions& size, int sites) {
  return drop_bytes(scenario, size, sites) + 2.0 * sizeof(Incoming) * size.users * size.links;
}

double Scene::sample_bytes(const Dimensions& size, const TimeGrid& grid) {
  return static_cast<double>(grid.total_slots()) *
         static_cast<double>(slot_bytes(size, Direction::downlink) + slot_bytes(size, Direction::uplink));
}

}  // namespace ltemimo

#include "engine/observer.hpp"

#include <numeric>

namespace ltemimo {
namespace {

template <class Values>
float mean_of_first(const Values& values, int count) {
  return std::accumulate(values.begin(), values.begin() + count, 0.0F) / static_cast<float>(count);
}

std::int64_t queued_bits(const NetworkMac& mac, UeSlot slot) {
  std::int64_t bits = 0;
  for (int bearer = 0; bearer < mac.setup().params.bearers; ++bearer) {
    if (mac.setup().traffic[slot][bearer] == nullptr) continue;
    if (!mac.packets().has_queue(slot, bearer)) return endless_bits;
    bits += mac.packets().flow({slot, bearer}).queue.waiting_bits(mac.view().bearers.backlogs[slot][bearer]);
  }
  return bits;
}

void observe_link(const NetworkMac& mac, UeId user, int band, std::size_t row, UserLinkColumns& columns) {
  const UeSlot slot = mac.setup().slots.of(user);
  const UeBearer& bearer = mac.view().bearers.bearers[slot];
  const auto& [params, state] = mac.view().carriers[band];
  columns.queued_bits[row] = queued_bits(mac, slot);
  columns.delivered_bits[row] = bearer.tally.delivered_bits;
  columns.rate_mbps[row] = bearer.average_bits / 1000;
  columns.bits_per_prb[row] = mean_of_first(state.csi[0].bits_per_prb[slot], params.carrier.prbs);
  columns.rank[row] = state.csi[0].ues[slot].rank;
}

void observe_user(const SimulatedDrop& drop, UeId id, std::size_t row, UserColumns& columns) {
  const User& user = drop.network().users[id];
  columns.present[row] = user.present ? 1 : 0;
  columns.in_coverage[row] = user.in_coverage() ? 1 : 0;
  columns.cell[row] = user.cell;
  columns.x_m[row] = user.x_m;
  columns.y_m[row] = user.y_m;
  columns.rsrp_dbm[row] = static_cast<float>(user.rsrp_dbm);
  columns.geometry_db[row] = static_cast<float>(user.geometry_db);
  const Scene& scene = *drop.scenes()[user.band];
  for (std::size_t i = row * observed_neighbours; const Neighbour& other : scene.neighbours(id)) {
    const bool exists = other.cell.exists();
    columns.neighbour_cell[i] = exists ? drop.drop().cell_number(CarrierId{user.band}, other.cell) : -1;
    columns.neighbour_rsrp_dbm[i++] =
        static_cast<float>(exists ? scene.environment().rsrp_dbm(other.received_mw) : no_data);
  }
  if (const NetworkMac* mac = drop.mac(Direction::downlink)) {
    const auto& [params, state] = mac->view().carriers[user.band];
    columns.cqi[row] = mean_of_first(state.csi[0].cqi[mac->setup().slots.of(id)][0], params.carrier.subbands());
    observe_link(*mac, id, user.band, row, columns.downlink);
  }
  if (const NetworkMac* mac = drop.mac(Direction::uplink)) observe_link(*mac, id, user.band, row, columns.uplink);
}

/// With one band, a cell has the secondary carriers too.
void observe_load(const NetworkMac* mac, const Drop& drop, int cell, std::size_t row, CellLinkColumns& columns) {
  const CellPlace place = drop.place_of_cell(cell);
  if (mac == nullptr || place.carrier >= mac->view().params.carriers) return;
  const int carriers = has_several_bands(drop.scenario) ? 1 : mac->view().params.carriers;
  for (const auto& [params, state] : std::span{mac->view().carriers}.subspan(place.carrier, carriers)) {
    const CellOnCarrier& own = state.cells[place.cell];
    columns.load[row] += own.on ? own.load / static_cast<float>(carriers) : 0;
    columns.delivered_bits[row] += own.tally.delivered_bits;
  }
}

}  // namespace

void make_rows(Observation& observation, ObservedRows end) {
  for_each_column(observation, [&](std::string_view name, auto& column, int width) {
    column.resize(width * (name.starts_with("user_") ? end.user : end.cell));
  });
}

void observe_drop(const SimulatedDrop& drop, ObservedRows first, Observation& observation) {
  const Network& network = drop.network();
  CellColumns& cells = observation.cells;
  for (const UeId user : IdsBelow<UeId>{static_cast<int>(network.users.size())}) {
    observe_user(drop, user, first.user + user, observation.users);
    cells.users[first.cell + network.users[user].cell] += network.users[user].present ? 1 : 0;
  }
  for (int number = 0; number < std::ssize(network.cells); ++number) {
    const Cell& cell = network.cells[number];
    const std::size_t row = first.cell + number;
    cells.on[row] = cell.on ? 1 : 0;
    cells.power_dbm[row] = static_cast<float>(cell.power_dbm);
    cells.tilt_deg[row] = static_cast<float>(cell.tilt_deg);
    cells.offset_db[row] = static_cast<float>(cell.offset_db);
    observe_load(drop.mac(Direction::downlink), drop.drop(), number, row, cells.downlink);
    observe_load(drop.mac(Direction::uplink), drop.drop(), number, row, cells.uplink);
  }
}

}  // namespace ltemimo

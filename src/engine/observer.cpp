#include "engine/observer.hpp"

#include "engine/simulated_drop.hpp"

namespace ltemimo {
namespace {

/// See `MacColumns::queued_bits`.
std::int64_t bits_ever_queued(const NetworkMac* mac, UeId user) {
  std::int64_t bits = 0;
  for (int bearer = 0; mac != nullptr && bearer < mac->setup().params.bearers; ++bearer) {
    const UeSlot slot = mac->setup().slots.of(user);
    if (mac->setup().traffic[slot][bearer] == nullptr) continue;
    if (!mac->packets().has_queue(slot, bearer)) return endless_bits;
    bits += mac->packets().flow({slot, bearer}).queue.all_bits();
  }
  return bits;
}

void observe_user(const SimulatedDrop& drop, UeId id, std::size_t row, UserColumns<HostArray>& columns) {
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
  columns.downlink.queued_bits[row] = bits_ever_queued(drop.mac(Direction::downlink), id);
  columns.uplink.queued_bits[row] = bits_ever_queued(drop.mac(Direction::uplink), id);
}

}  // namespace

Observation blank_observation(const SimulatedDrop& drop, int entries) {
  Observation observation;
  observation.entries = entries;
  const Network& network = drop.network();
  for_each_column(observation, [&](std::string_view name, auto& column, int width) {
    column.resize((name.starts_with("user_") ? network.users.size() : network.cells.size()) * entries * width);
  });
  return observation;
}

void observe_network(const SimulatedDrop& drop, int entry, Observation& observation) {
  const Network& network = drop.network();
  const std::size_t first_cell = entry * network.cells.size();
  CellColumns<HostArray>& cells = observation.cells;
  for (const UeId user : IdsBelow<UeId>{static_cast<int>(network.users.size())}) {
    observe_user(drop, user, entry * network.users.size() + user, observation.users);
    cells.users[first_cell + network.users[user].cell] += network.users[user].present ? 1 : 0;
  }
  for (std::size_t row = first_cell; const Cell& cell : network.cells) {
    cells.on[row] = cell.on ? 1 : 0;
    cells.power_dbm[row] = static_cast<float>(cell.power_dbm);
    cells.tilt_deg[row] = static_cast<float>(cell.tilt_deg);
    cells.offset_db[row++] = static_cast<float>(cell.offset_db);
  }
}

void observe_macs(const SimulatedDrop& drop, int entry, Observation& observation) {
  for (const Direction direction : directions) {
    if (drop.mac(direction) == nullptr) continue;
    const MacView& mac = drop.mac(direction)->view();
    const MacColumns columns = mac_columns(observation, direction);
    for (const UeSlot slot : mac.bearers.bearers.ids()) observe_ue(mac, slot, entry, columns);
    for (const CellId cell : IdsBelow<CellId>{mac.params.cells}) observe_cell(mac, cell, entry, columns);
  }
}

DeviceObservation in_host_memory(Observation observation) {
  return device_observation(observation, [](auto& column) { return DeviceArray{std::move(column)}; });
}

}  // namespace ltemimo

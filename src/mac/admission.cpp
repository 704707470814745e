#include "mac/admission.hpp"

#include "mac/harq/harq_entity.hpp"
#include "mac/link_adaptation/csi_store.hpp"

namespace ltemimo {

void admit(const CellView& cell, UeSlot slot) {
  const User& user = cell.channel.network.users[cell.bearer(slot).ue()];
  cell.state.ues[slot] = {};
  if (!cell.mac.downlink()) cell.state.power_control[slot] = {cell.mac.scenario, Decibel{user.coupling_loss_db}};
  for (int set = 0; set < cell.mac.subframe_sets; ++set) CsiStore{cell, set}.admit(slot, user);
}

void release(const CellView& cell, UeSlot slot, Tti now) {
  for (int number = 0; number < cell.mac.frame.processes(cell.mac.direction); ++number)
    HarqEntity{cell, number}.flush(slot, now);
}

void follow_network(const CellView& cell, Tti now) {
  const Network& network = cell.channel.network;
  CellOnCarrier& own = cell.state.cells[cell.id];
  own.on = network.cells[cell.id].on;
  own.prb_mw = static_cast<float>(Dbm{network.cells[cell.id].power_dbm}.mw() / network.prbs);
  int row = cell.first_row;
  for (const UeSlot slot : cell.served) {
    const UeId id = cell.bearer(slot).ue();
    const User& user = network.users[id];
    LTEMIMO_EXPECT(user.cell == cell.id && cell.bearers.bearers[slot].cell == cell.id);
    UeOnCarrier& ue = cell.state.ues[slot];
    ue.job_row = row++;
    ue.at_edge = user.geometry_db < cell.mac.scenario.coordination.edge_geometry_db;
    ue.covered = cell.channel.covered[id][cell.mac.direction];
    if (!cell.mac.downlink()) cell.state.power_control[slot].follow(Decibel{user.coupling_loss_db});
    if (!own.on) release(cell, slot, now);
  }
}

}  // namespace ltemimo

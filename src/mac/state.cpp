#include "mac/state.hpp"

#include "mac/bearers/arrivals.hpp"

namespace ltemimo {
namespace {

HarqState make_harq(const MacParams& mac, int cells) {
  const int numbers = mac.frame.processes(mac.direction);
  const int slots = mac.slots.count();
  return {.senders = {numbers, slots},
          .receivers = {numbers, slots},
          .payloads = {numbers, mac.has_packets ? slots : 0},
          .sets = {cells, numbers},
          .in_use = {cells, numbers * mac.most_grants}};
}

CsiState make_csi(const MacParams& mac, const Carrier& carrier) {
  const int slots = mac.slots.count();
  CsiState csi;
  csi.ues = IdArray<UeSlot, UeCsi>{slots};
  csi.bits_per_prb = {slots, mac.downlink() ? carrier.prbs : padded_prbs(carrier)};
  if (mac.downlink()) {
    csi.cqi = decltype(csi.cqi){slots};
  } else {
    csi.sinr_per_mw = {slots, (mac.scenario.users.tx_antennas > 1 ? max_codewords : 1) * padded_prbs(carrier)};
    csi.interference_loss = IdArray<UeSlot, float>{slots};
  }
  return csi;
}

}  // namespace

CarrierState::CarrierState(const MacParams& mac, const CarrierParams& carrier)
    : ues{mac.slots.count()},
      cells{carrier.cells.size()},
      harq{make_harq(mac, cells.size())},
      power_control{mac.downlink() ? 0 : ues.size()},
      muting{mac.mutes ? ues.size() : 0, mac.mutes ? cells.size() : 0, carrier.carrier.prbs, mac.measurement_depth + 1},
      outcomes{cells.size()} {
  for (int set = 0; set < mac.subframe_sets; ++set) csi[set] = make_csi(mac, carrier.carrier);
}

MacState::MacState(const MacParams& mac, const Scene& primary)
    : slot_in_row(mac.slots.count()),
      bearers{.bearers = IdArray<UeSlot, UeBearer>{mac.slots.count()},
              .flows = IdArray<UeSlot, Flow>{mac.has_packets ? mac.slots.count() : 0},
              .logs = IdArray<CellId, PacketLog>{mac.has_packets ? primary.channel().size.cells : 0},
              .files = make_file_arrivals(mac, primary.environment())},
      measurement_plan{mac, primary},
      measured{primary.channel().size.cells, mac.measurement_depth} {
  for (const CarrierParams& carrier : mac.carriers) carriers.add({mac, carrier});
}

}  // namespace ltemimo

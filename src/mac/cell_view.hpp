#pragma once

#include "mac/bearers/bearer.hpp"
#include "mac/state.hpp"

namespace ltemimo {

/// One cell in one direction, as each part of the MAC sees it. A cell writes only its own state and that of the UEs
/// that it serves, so cells can run side by side.
struct CellView {
  const MacParams& mac;
  const CarrierParams& carrier;
  const CellParams& params;
  const CarrierChannel& channel;
  CarrierState& state;
  BearerState& bearers;
  CellId id;
  std::span<const UeSlot> served;  ///< By rising `UeId`, as in its rows of a job.
  int first_row;

  [[nodiscard]] Bearer bearer(UeSlot slot) const { return {mac, bearers, slot}; }

  /// On each of a grant's `prbs`.
  [[nodiscard]] float prb_power_mw(UeSlot slot, int prbs) const {
    return mac.downlink() ? state.cells[id].prb_mw : state.power_control[slot].prb_mw(prbs);
  }
};

}  // namespace ltemimo

#pragma once

#include "core/id_array.hpp"
#include "mac/bearers/flow.hpp"

namespace ltemimo {

/// One user's counts over the measured TTIs.
struct UserTally {
  std::int64_t offered_bits = 0;  ///< All that ever came, less what had ended before the measured TTIs.
  std::int64_t delivered_bits = 0;
  std::int64_t dropped_bits = 0;
  std::int64_t arrived_bits = 0;  ///< Of the packets that came in the measured TTIs.
  std::int64_t files = 0;         ///< Those of them that came at random.
  double squared_file_bits = 0;   ///< Their sum is the variance of `arrived_bits`.
  int grants = 0;
  int full_power_grants = 0;  ///< In the uplink.
  double energy_mw_ttis = 0;
};

/// What a scheduler needs of one UE's data.
struct UeBearer {
  UeId ue;
  CellId cell;  ///< That serves it.
  bool has_queue = false;
  float average_bits = 1;
  int granted_bits = 0;  ///< New data in this step.
  float guaranteed_bits = 0;
  Tti usable_from = 0;
  UserTally tally;
};

/// One direction's data, on all carriers. See `Bearer`.
struct BearerState {
  IdArray<UeSlot, UeBearer> bearers;
  // These are empty if the scenario has no packets.
  IdArray<UeSlot, Flow> flows;
  IdArray<CellId, PacketLog> logs;
  std::vector<FileArrivals> files;  ///< [cell][entry of `MacParams::file_groups`]

  bool keep_outcomes = false;  ///< Of packets and of grants, for an observer.
};

}  // namespace ltemimo

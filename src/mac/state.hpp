#pragma once

// The MAC's state: flat arrays by UE slot and by cell. Only packets, which stay on the host, have storage of their own.

#include "mac/bearers/bearer_state.hpp"
#include "mac/cell_tally.hpp"
#include "mac/harq/harq_state.hpp"
#include "mac/link_adaptation/csi_state.hpp"
#include "mac/link_adaptation/measurement_plan.hpp"
#include "mac/link_adaptation/olla.hpp"
#include "mac/link_adaptation/power_control.hpp"
#include "mac/scheduling/muting_state.hpp"
#include "mac/scheduling/round_robin.hpp"

namespace ltemimo {

struct UeOnCarrier {
  bool granted = false;  ///< In the TTI being scheduled.
  bool at_edge = false;
  bool covered = true;
  int job_row = 0;
  float yield = 1;  ///< As in `Candidate`.
  std::array<Olla, max_subframe_sets> olla{};
  Olla paired_olla{};  ///< On top of that, while it shares PRBs.
};

struct alignas(64) CellOnCarrier {
  bool on = true;
  float prb_mw = 0;  ///< Of the downlink.
  float load = 1;    ///< The share of its PRBs that it has lately used, in the subframes that were open to it.
  std::array<RoundRobin, max_zones> round_robin{};
  CellTally tally;
};

/// One carrier, in one direction.
struct CarrierState {
  CarrierState(const MacParams& mac, const CarrierParams& carrier);

  IdArray<UeSlot, UeOnCarrier> ues;
  IdArray<CellId, CellOnCarrier> cells;
  HarqState harq;
  std::array<CsiState, max_subframe_sets> csi;
  IdArray<UeSlot, PowerControl> power_control;  ///< Empty in the downlink.
  MutingState muting;
  IdArray<CellId, std::vector<GrantOutcome>> outcomes;  ///< Of this step, if anybody observes them.
};

/// The entries of a job's measurements that are one cell's.
struct MeasuredRange {
  int begin = 0;
  int end = 0;
};

/// All that changes in one direction's MAC. A copy goes on as its original does.
struct MacState {
  /// No UE has been admitted yet.
  MacState(const MacParams& mac, const Scene& primary);

  std::vector<UeSlot> slot_in_row;  ///< [row of a job]
  BearerState bearers;
  IdArray<CarrierId, CarrierState> carriers;
  MeasurementPlan measurement_plan;
  IdTable<CellId, MeasuredRange> measured;  ///< [TTI modulo `MacParams::measurement_depth`]
};

}  // namespace ltemimo

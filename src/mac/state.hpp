#pragma once

// The MAC's state: flat arrays of plain data, by UE slot and by cell. They lie in one block with no pointers in it, so
// that a copy of it goes on as the original does, on either back end. The structs that hold them are views.

#include "core/carver.hpp"
#include "fading/control_impairments.hpp"
#include "mac/bearers/bearer_state.hpp"
#include "mac/cell_tally.hpp"
#include "mac/harq/harq_state.hpp"
#include "mac/link_adaptation/csi_state.hpp"
#include "mac/link_adaptation/measurement_plan.hpp"
#include "mac/link_adaptation/olla.hpp"
#include "mac/link_adaptation/power_control.hpp"
#include "mac/network_news.hpp"
#include "mac/params.hpp"
#include "mac/scheduling/round_robin.hpp"
#include "mac/slice.hpp"

namespace ltemimo {

struct UeOnCarrier {
  bool granted = false;  ///< In the TTI being scheduled.
  bool at_edge = false;
  bool in_use = true;   ///< The UE is there, and has this direction on this carrier.
  bool covered = true;  ///< Also false if it is not in use.
  int job_row = 0;
  int max_bits = unlimited_bits;  ///< Its category's, or the part of those that it has on this carrier.
  float yield = 1;                ///< As in `Candidate`.
  std::array<Olla, max_subframe_sets> olla{};
  Olla paired_olla{};            ///< On top of that, while it shares PRBs.
  ControlImpairments control{};  ///< With the gain of its antennas.

  // These two have a bit for each HARQ process, if the MAC `pools_processes`.
  std::uint16_t busy_processes = 0;
  std::uint16_t waiting_processes = 0;  ///< For their retransmission.
  std::uint8_t bundled_nacks = 0;       ///< A bit for each codeword, while a step takes in its acknowledgements.
  bool bundles_ttis = false;

  int csi_due_tti = 0;    ///< When the uplink next carries a CSI report.
  float sounding_mw = 0;  ///< As in `Measurement`.
};

struct alignas(64) CellOnCarrier {
  bool on = true;
  float prb_mw = 0;       ///< Of the downlink.
  float load = 1;         ///< The share of its PRBs that it has lately used, in the subframes that were open to it.
  float pdcch_use = 0;    ///< The share of the CCEs that both directions have lately taken.
  float wanted_cces = 0;  ///< By the downlink: their recent peak.
  std::array<RoundRobin, max_zones> round_robin{};
  CellTally tally;
};

/// The entries of a job's measurements that are one cell's.
struct MeasuredRange {
  int begin = 0;
  int end = 0;

  [[nodiscard]] constexpr int count() const { return end - begin; }
  [[nodiscard]] constexpr MeasuredRange part(Slice slice) const {
    return {begin + slice.begin(count()), begin + slice.end(count())};
  }
};

/// The users that share one subband of the downlink in the latest TTI. See `UserGroups`.
struct UserGroup {
  int count = 0;  ///< Under 2 if it is not shared.
  std::array<UeSlot, max_group_users> slots{};
  std::array<float, max_group_users> log2_sinr{};  ///< That each can expect, before its OLLA.
  std::array<PrecoderColumn, max_group_users> precoders{};

  /// Negative if the UE is not in it.
  [[nodiscard]] constexpr int place_of(UeSlot slot) const {
    int found = -1;
    for (int i = 0; i < count && count > 1; ++i) found = slots[i] == slot ? i : found;
    return found;
  }
};

/// A grant that comes again every `speech_frame_ms`. See `SemiPersistent`.
struct PersistentGrant {
  PrbSet prbs;
  int due_tti = -1;  ///< It has been released if this is past.
  std::uint8_t rank = 1;
  std::uint8_t mcs = 0;
  std::uint8_t empty = 0;     ///< Occasions in a row, like the next.
  std::uint8_t failures = 0;  ///< Of the first transmission.
  bool displaced = false;     ///< The latest occasion could not be used.
};

/// What one direction of a cell tells the other of one subframe's PDCCH.
struct PdcchEntry {
  static constexpr int kept = 16;

  int tti = -1;
  int cces = 0;  ///< That the uplink has taken, or that the downlink wants kept for it.
};

/// One carrier, in one direction.
struct CarrierState {
  IdSpan<UeSlot, UeOnCarrier> ues;
  IdSpan<CellId, CellOnCarrier> cells;
  HarqState harq;
  std::array<CsiState, max_subframe_sets> csi;
  MeasurementPlan plan;
  IdRows<CellId, MeasuredRange> measured;  ///< [`Subframe::place`]
  KeptMeasurements kept;
  IdSpan<UeSlot, PowerControl> power_control;  ///< Empty in the downlink.
  IdRows<CellId, UserGroup> groups;            ///< [subband]. Empty without multi-user MIMO in the downlink.
  IdSpan<UeSlot, PersistentGrant> persistent;  ///< Empty if nobody has one.
  IdRows<CellId, PdcchEntry> pdcch;            ///< [TTI modulo `PdcchEntry::kept`], like the next.
  IdRows<CellId, PdcchEntry> others_pdcch;     ///< In the other direction's state. It has no rows if there is none.
  CarrierNews news;
};

/// Who is where in a job, on every carrier.
struct RowState {
  int* first_row;  ///< As in `JobRows`.
  UeSlot* slot_in_row;
};

/// One direction of one drop, as the MAC's code sees it.
struct alignas(16) MacView {
  MacParams params;
  RowState rows;
  MoveNews moves;
  BearerState bearers;
  std::byte* rooms;  ///< See `SchedulingRoom`.
  struct alignas(16) OnCarrier {
    CarrierParams params;
    CarrierState state;
  };
  std::array<OnCarrier, max_carriers> carriers;
};

/// Points the view's arrays into a block, or with an empty carver finds its size. Its parameters must be set. A `fresh`
/// block gets the values of a MAC to which no UE has been admitted yet.
void carve_state(Carver& block, const MacSetup& setup, MacView& view, bool fresh);

/// Into a fresh block that differs only in having room for more measurements.
void copy_state(const MacView& from, const MacView& to);

/// Lets each of a drop's two directions read what the other takes of the PDCCH.
inline void share_pdcch(MacView& downlink, MacView& uplink) {
  for (int carrier = 0; carrier < uplink.params.carriers; ++carrier) {
    downlink.carriers[carrier].state.others_pdcch = uplink.carriers[carrier].state.pdcch;
    uplink.carriers[carrier].state.others_pdcch = downlink.carriers[carrier].state.pdcch;
  }
}

}  // namespace ltemimo

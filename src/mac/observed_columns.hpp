#pragma once

// The part of an observation that follows from one direction's MAC. It is read out wherever the MAC runs.

#include <ltemimo/scheduler.hpp>

#include "mac/state.hpp"

namespace ltemimo {

/// As in `UserColumns` and `CellColumns`, for all entries of a batch.
struct MacColumns {
  int users;  ///< In each entry, like the next.
  int cells;
  /// It comes with all that the queues have had to send, which only the host knows.
  std::int64_t* queued_bits;
  float* cqi;  ///< Not in the uplink.
  std::int64_t* user_bits;
  float* rate_mbps;
  float* bits_per_prb;
  std::int32_t* rank;
  float* load;
  std::int64_t* cell_bits;
};

template <class Values>
LTEMIMO_HOST_DEVICE float mean_of_first(const Values& values, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += static_cast<float>(values[i]);
  return sum / static_cast<float>(count);
}

LTEMIMO_HOST_DEVICE void observe_ue(const MacView& mac, UeSlot slot, int entry, const MacColumns& columns) {
  const UeBearer& bearer = mac.bearers.bearers[slot];
  const std::size_t row = std::size_t{1} * entry * columns.users + bearer.ue;
  for (int i = 0; i < mac.params.bearers && mac.params.has_packets && columns.queued_bits[row] != endless_bits; ++i)
    columns.queued_bits[row] -= mac.bearers.backlogs[slot][i].sent + mac.bearers.backlogs[slot][i].repeat_sent;
  columns.user_bits[row] = bearer.tally.delivered_bits;
  columns.rate_mbps[row] = bearer.average_bits / 1000;
  if (!mac.carriers[bearer.carrier].state.ues[slot].in_use) return;
  const Carrier& carrier = mac.carriers[bearer.carrier].params.carrier;
  const CsiState& csi = mac.carriers[bearer.carrier].state.csi[0];
  columns.bits_per_prb[row] = mean_of_first(csi.bits_per_prb[slot], carrier.prbs);
  columns.rank[row] = csi.ues[slot].rank;
  if (mac.params.downlink()) columns.cqi[row] = mean_of_first(csi.cqi[slot][0], carrier.subbands());
}

/// With several bands, it is a cell on each that its sector has. With one, that cell has the secondary carriers too.
LTEMIMO_HOST_DEVICE void observe_cell(const MacView& mac, CellId id, int entry, const MacColumns& columns) {
  const auto number_on = [&](int carrier) { return mac.carriers[carrier].params.cells[id].number; };
  for (int first = 0, end = 0; first < mac.params.carriers; first = end) {
    while (end < mac.params.carriers && number_on(end) == number_on(first)) ++end;
    if (number_on(first) < 0) continue;
    int prbs = 0;
    for (int carrier = first; carrier < end; ++carrier) prbs += mac.carriers[carrier].params.carrier.prbs;
    float load = 0;
    std::int64_t bits = 0;
    for (int carrier = first; carrier < end; ++carrier) {
      const CellOnCarrier& own = mac.carriers[carrier].state.cells[id];
      const float share = static_cast<float>(mac.carriers[carrier].params.carrier.prbs) / static_cast<float>(prbs);
      load += own.on ? own.load * share : 0;
      bits += own.tally.delivered_bits;
    }
    const std::size_t row = std::size_t{1} * entry * columns.cells + number_on(first);
    columns.load[row] = load;
    columns.cell_bits[row] = bits;
  }
}

}  // namespace ltemimo

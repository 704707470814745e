#pragma once

// UEs come to a cell, stay while the network changes, and leave. Between two jobs, every cell runs `see_off_leavers`,
// and then every cell `follow_news`. `forward(slot, bearer, payload)` gets what a queue is to send again.

#include "mac/harq/harq_entity.hpp"
#include "mac/link_adaptation/csi_store.hpp"

namespace ltemimo {

/// For a MAC that has no packets.
struct NothingToForward {
  LTEMIMO_HOST_DEVICE void operator()(UeSlot /*slot*/, int /*bearer*/, const Payload& /*payload*/) const {}
};

/// Starts a UE afresh in the cell: its OLLA, power control and CSI.
template <class Team>
LTEMIMO_HOST_DEVICE void admit(const Team& team, const CellView& cell, UeSlot slot) {
  const UeNews& news = cell.state.news.ues[slot];
  KeptMeasurement guess{slot};
  alignas(32) float sounding[max_padded_prbs];
  for (float& sinr_per_mw : sounding) sinr_per_mw = news.guessed_sinr_per_mw;
  for (std::uint8_t& cqi : guess.report.cqi[0]) cqi = news.guessed_cqi;
  guess.rank_one.cqi = guess.report.cqi[0];
  team.once([&] {
    cell.state.ues[slot] = {};
    if (cell.mac.semi_persistent) cell.state.persistent[slot] = {};
    if (!cell.mac.downlink()) cell.state.power_control[slot] = news.fresh_power;
  });
  LTEMIMO_ROLLED
  for (int set = 0; set < cell.mac.subframe_sets; ++set) {
    team.once([&] {
      const CsiState& csi = cell.state.csi[set];
      csi.ues[slot] = {};
      // It expects as much interference as array gain.
      if (!cell.mac.downlink()) csi.interference_loss[slot] = 1;
      if (!cell.mac.downlink() || !cell.mac.has_beams()) return;
      Beams& beams = csi.beams[slot] = {};
      beams.helper = no_cell;
      for (auto& columns : beams.columns) columns[0].at[0].re = columns[1].at[1].re = 1;
    });
    CsiStore{cell, set}.learn(team, &guess, sounding, 1);
  }
}

/// Ends the UE's HARQ processes, even if their feedback is under way. Their blocks go back to its bearer.
template <class Team, class Forward>
LTEMIMO_HOST_DEVICE void release(const Team& team, const CellView& cell, const Forward& forward, UeSlot slot, int now) {
  const auto hand_back = [&](const HarqProcess& process, bool received) {
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (!process.is_open(codeword, received)) continue;
      process.for_each_payload(codeword, [&](int bearer, const Payload& payload) {
        cell.bearers_of(slot).give_up(bearer, payload, now, true);
        forward(slot, bearer, payload);
      });
    }
    process.receiver() = {};
  };
  UeOnCarrier& ue = cell.state.ues[slot];
  LTEMIMO_ROLLED
  for (int number = 0; number < cell.state.harq.sets.width; ++number) {
    team.once([&] {
      if ((ue.waiting_processes >> number & 1U) != 0) hand_back({cell, slot, number}, false);
    });
    const HarqEntity harq{cell, number};
    const int count = harq.keep_if(team, [&](UeSlot other) {
      if (harq.sender(other).partner == slot) harq.sender(other).partner = {};
      if (other == slot && harq.has_latest(slot)) hand_back(harq.process(slot), harq.set().received);
      return other != slot;
    });
    team.once([&] { harq.set().count = count; });
  }
  team.once([&] {
    ue.busy_processes = ue.waiting_processes = 0;
    if (cell.mac.semi_persistent) cell.state.persistent[slot] = {};
  });
}

/// Whether the news have the UE's cell `release` it on that carrier.
LTEMIMO_HOST_DEVICE bool is_to_be_released(const MacView& mac, int carrier, CellId cell, UeSlot slot) {
  const CarrierState& state = mac.carriers[carrier].state;
  return mac.moves.ues[slot].usable_from >= 0 ||
         (state.ues[slot].in_use && (!state.news.ues[slot].in_use || !state.news.cells[cell].on));
}

/// The cell also forgets what it has measured of UEs that are now elsewhere.
template <class Team, class Forward>
LTEMIMO_HOST_DEVICE void see_off_leavers(const Team& team, const MacView& mac, const Forward& forward, CellId id,
                                         int now) {
  const int first = mac.moves.first_leaver[id];
  const int end = mac.moves.first_leaver[id + 1];
  LTEMIMO_ROLLED
  for (int i = first; i < end; ++i) {
    LTEMIMO_ROLLED
    for (int carrier = 0; carrier < mac.params.carriers; ++carrier)
      release(team, {mac, id, carrier}, forward, mac.moves.leavers[i], now);
  }
  for (int carrier = 0; carrier < mac.params.carriers && first < end; ++carrier) {
    const CarrierState& state = mac.carriers[carrier].state;
    for (int place = 0; place < state.measured.width; ++place) {
      const MeasuredRange own = state.measured[id][place];
      team.for_each(own.count(), [&](int i) {
        UeSlot& slot = state.kept.entries[place][own.begin + i].slot;
        if (slot.exists() && mac.moves.ues[slot].cell != id) slot = {};
      });
    }
  }
}

/// The news of the UE in that row of the cell's.
LTEMIMO_HOST_DEVICE void take_ue_news(const CellView& cell, int row) {
  const UeSlot slot = cell.served()[row];
  const UeNews& news = cell.state.news.ues[slot];
  UeOnCarrier& ue = cell.state.ues[slot];
  LTEMIMO_EXPECT(cell.bearers.bearers[slot].cell == cell.id);
  if (news.primary) cell.bearers.bearers[slot].carrier = cell.carrier.id;
  if (!cell.mac.downlink()) cell.state.power_control[slot].follow(news.fresh_power);
  if (ue.bundles_ttis != news.bundles_ttis && cell.mac.semi_persistent) cell.state.persistent[slot] = {};
  ue.in_use = news.in_use;
  ue.covered = news.covered;
  ue.at_edge = news.at_edge;
  ue.bundles_ttis = news.bundles_ttis;
  ue.job_row = cell.first_row + row;
  ue.max_bits = news.max_bits;
  ue.control = news.control;
  ue.sounding_mw = news.sounding_mw;
}

/// Admits the UEs that have come, and takes in the latest powers, losses and geometries.
template <class Team, class Forward>
LTEMIMO_HOST_DEVICE void follow_news(const Team& team, const MacView& mac, const Forward& forward, CellId id, int now) {
  const CellView primary{mac, id};
  team.for_each(primary.users, [&](int row) {
    const UeSlot slot = primary.served()[row];
    if (const int from = mac.moves.ues[slot].usable_from; from >= 0) primary.bearers_of(slot).move_to(id, from);
  });
  LTEMIMO_ROLLED
  for (int carrier = 0; carrier < mac.params.carriers; ++carrier) {
    const CellView cell{mac, id, carrier};
    const CellNews& own = cell.state.news.cells[id];
    team.once([&] {
      cell.state.cells[id].on = own.on;
      cell.state.cells[id].prb_mw = own.prb_mw;
    });
    LTEMIMO_ROLLED
    for (const UeSlot slot : cell.served()) {
      const bool in_use = cell.state.news.ues[slot].in_use;
      const bool was_in_use = cell.state.ues[slot].in_use;
      const bool is_new = mac.moves.ues[slot].usable_from >= 0 || (in_use && !was_in_use);
      if (is_new) admit(team, cell, slot);
      if ((is_new || was_in_use) && (!in_use || !own.on)) release(team, cell, forward, slot, now);
    }
    team.for_each(cell.users, [&](int row) { take_ue_news(cell, row); });
  }
}

}  // namespace ltemimo

#pragma once

// What a step makes of the blocks that have been decoded, or not.

#include <cmath>

#include "mac/harq/harq_entity.hpp"

namespace ltemimo {

/// Counts one grant, and gives the blocks that have ended back to their bearer.
LTEMIMO_HOST_DEVICE void take_in_grant(const CellView& cell, const HarqEntity& harq, UeSlot slot) {
  const MacParams& mac = cell.mac;
  const HarqSender& process = harq.sender(slot);
  const HarqReceiver& receiver = harq.receiver(slot);
  const Bearer bearer = cell.bearer(slot);
  CellTally& tally = cell.state.cells[cell.id].tally;
  const int tti = harq.set().tti;
  const bool measured = tti >= mac.warmup_ms;
  for (int codeword = 0; codeword < max_codewords; ++codeword) {
    const TransportBlock& block = process.blocks[codeword];
    if (!block.pending) continue;
    const bool decoded = receiver.latest.decoded[codeword];
    if (block.transmissions == 1 && measured) {
      count_up(tally.by_mcs[block.mcs].blocks, 1);
      if (!decoded) count_up(tally.by_mcs[block.mcs].failures, 1);
    }
    if (!receiver.ended[codeword]) continue;
    const Payload payload = harq.payload(slot, codeword);
    decoded ? bearer.deliver(payload, tti) : bearer.give_up(payload, tti, false);
    if (decoded && measured) count_up(tally.delivered_bits, static_cast<int>(payload.bits()));
  }
  if (mac.target_sinr) {
    const int sent_codeword = process.blocks[0].pending ? 0 : 1;
    cell.state.power_control[slot].observe(receiver.latest.heard.sinr_linear[sent_codeword], process.prb_power_mw);
  }
  if (!measured) return;
  count_up(tally.rank_prbs[process.sent_layers() - 1], process.prb_count);
  UserTally& user = bearer.tally();
  ++user.grants;
  user.full_power_grants += process.power_mw() > 0.9999 * mac.full_power_mw ? 1 : 0;  // But for rounding.
  user.energy_mw_ttis += process.power_mw();
}

/// 4 ms after they were sent.
template <class Team>
LTEMIMO_HOST_DEVICE void take_in_blocks(const Team& team, const CellView& cell, const Subframe& answered) {
  if (!HarqEntity::sent_in(cell, answered)) return;
  const HarqEntity harq{cell, answered.process};
  const int used_prbs = harq.used_prbs(team).size();
  team.for_each(harq.set().count, [&](int i) { take_in_grant(cell, harq, harq.in_use(i)); });
  team.once([&] {
    CellOnCarrier& own = cell.state.cells[cell.id];
    harq.set().received = true;
    if (answered.tti >= cell.mac.warmup_ms) {
      count_up(own.tally.used_prbs, used_prbs);
      count_up(own.tally.open_prbs, cell.params.zone_prbs);
    }
    constexpr float memory_ttis = 200;
    const float use = static_cast<float>(used_prbs) / static_cast<float>(cell.carrier.carrier.prbs);
    own.load = std::lerp(own.load, at_least(use, 1e-6F), 1 / memory_ttis);  // Never as small as a subnormal number.
  });
}

/// Lets the OLLA learn from the ACKs and NACKs that reach the cell at `now`.
template <class Team>
LTEMIMO_HOST_DEVICE void acknowledge(const Team& team, const CellView& cell, int now) {
  const std::span<const HarqProcessSet> sets = cell.state.harq.sets[cell.id];
  const auto take_acks = [&](int number) {
    const HarqEntity harq{cell, number};
    team.for_each(sets[number].count, [&](int i) {
      const UeSlot slot = harq.in_use(i);
      UeOnCarrier& ue = cell.state.ues[slot];
      Olla& olla = harq.sender(slot).partner.exists() ? ue.paired_olla : ue.olla[sets[number].subframe_set];
      for (float& step_db : harq.receiver(slot).olla_step_db) {
        olla.move(step_db);
        step_db = 0;
      }
    });
  };
  for_each_wanted(
      static_cast<int>(sets.size()), [&](int number) { return sets[number].acknowledged_at == now; }, take_acks);
}

}  // namespace ltemimo

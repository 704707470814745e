#include "mac/harq/harq_entity.hpp"

#include <algorithm>

namespace ltemimo {

void HarqEntity::advance_to(Tti tti) const {
  LTEMIMO_EXPECT(set_.count == 0 || set_.received);
  free_if([&](UeSlot slot) {
    auto& blocks = sender(slot).blocks;
    for (int codeword = 0; codeword < max_codewords; ++codeword) blocks[codeword].pending = is_open(slot, codeword);
    return !blocks[0].pending && !blocks[1].pending;
  });
  set_ = {tti, tti + cell_.mac.frame.feedback_ms(cell_.mac.direction, tti), false, set_.count};
}

HarqSender& HarqEntity::start(UeSlot slot, PrbSet prbs, int rank, std::optional<int> mcs, float power_factor) const {
  LTEMIMO_EXPECT(set_.count < cell_.mac.most_grants && std::ranges::count(in_use(), slot) == 0);
  in_use_[set_.count++] = slot;
  HarqSender& process = sender(slot) = {.prbs = prbs,
                                        .rank = static_cast<std::uint8_t>(rank),
                                        .fixed_mcs = mcs.has_value(),
                                        .first_tti = static_cast<int>(set_.tti),
                                        .power_factor = power_factor};
  process.blocks[0].mcs = static_cast<std::uint8_t>(mcs.value_or(0));
  process.blocks[1].mcs = rank > 1 ? process.blocks[0].mcs : 0;
  return process;
}

Grant HarqEntity::grant(UeSlot slot) const {
  const HarqSender& process = sender(slot);
  const auto& [first, second] = process.blocks;
  Grant grant{cell_.bearer(slot).ue(), cell_.carrier.id, process.prbs, process.rank, process.pmi,
              {first.mcs, second.mcs}};
  if (process.sent_layers() < process.rank) grant.only_codeword = second.pending ? 1 : 0;
  return grant;
}

void HarqEntity::flush(UeSlot slot, Tti now) const {
  free_if([&](UeSlot other) {
    if (sender(other).partner == slot) sender(other).partner = {};
    if (other != slot) return false;
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (is_open(slot, codeword)) cell_.bearer(slot).give_up(payload(slot, codeword), now, now, true);
    }
    receiver(slot) = {};
    return true;
  });
}

std::int64_t held_bits(const MacParams& mac, const CarrierState& state, const BearerState& bearers) {
  const HarqState& harq = state.harq;
  std::int64_t bits = 0;
  for (const CellId cell : state.cells.ids()) {
    for (int number = 0; number < mac.frame.processes(mac.direction); ++number) {
      const HarqProcessSet& set = harq.sets[cell][number];
      for (const UeSlot slot : harq.in_use[cell].subspan(number * mac.most_grants, set.count)) {
        const HarqSender& sender = harq.senders[number][slot];
        for (int codeword = 0; codeword < max_codewords; ++codeword) {
          if (!set.is_open(sender, harq.receivers[number][slot], codeword)) continue;
          bits += bearers.bearers[slot].has_queue ? harq.payloads[number][slot][codeword].bits()
                                                  : sender.blocks[codeword].bits;
        }
      }
    }
  }
  return bits;
}

}  // namespace ltemimo

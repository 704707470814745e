#pragma once

#include "mac/cell_view.hpp"
#include "mac/mac_step.hpp"

namespace ltemimo {

/// A view of one cell's HARQ processes of one number. A failed block goes out again at its process's next TTI, on the
/// same PRBs.
class HarqEntity {
 public:
  LTEMIMO_HOST_DEVICE HarqEntity(const CellView& cell, int number)
      : cell_{cell},
        set_{cell.state.harq.sets[cell.id][number]},
        in_use_{&cell.state.harq.in_use[cell.id][number * cell.mac.most_grants]},
        senders_{cell.state.harq.senders[number].data()},
        receivers_{cell.state.harq.receivers[number].data()},
        number_{number} {}

  /// Whether the cell was scheduled for that subframe. If so, it has the entity of its `process`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE static bool sent_in(const CellView& cell, const Subframe& subframe) {
    return subframe.process >= 0 && cell.state.harq.sets[cell.id][subframe.process].tti == subframe.tti;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqProcessSet& set() const { return set_; }
  /// The UEs whose process is in use: `set().count` of them.
  [[nodiscard]] LTEMIMO_HOST_DEVICE UeSlot in_use(int index) const { return in_use_[index]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqSender& sender(UeSlot slot) const { return senders_[slot]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqReceiver& receiver(UeSlot slot) const { return receivers_[slot]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_open(UeSlot slot, int codeword) const {
    return set_.is_open(sender(slot), receiver(slot), codeword);
  }

  template <class Team>
  [[nodiscard]] LTEMIMO_HOST_DEVICE PrbSet used_prbs(const Team& team) const {
    return team.join(set_.count, [&](int i) { return sender(in_use_[i]).prbs; });
  }

  /// Lets the senders take in their ACKs and NACKs, frees the processes that have ended, and aims the rest at `next`.
  template <class Team>
  LTEMIMO_HOST_DEVICE void advance_to(const Team& team, const Subframe& next) const {
    LTEMIMO_EXPECT(set_.count == 0 || set_.received);
    const int count = keep_if(team, [&](UeSlot slot) {
      auto& [first, second] = sender(slot).blocks;
      first.pending = is_open(slot, 0);
      second.pending = is_open(slot, 1);
      return first.pending || second.pending;
    });
    team.once([&] { set_ = {next.tti, next.tti + next.feedback_ms, next.set, false, count}; });
  }

  /// Starts the UE's process, which must be free, as the nth after those in use. `set().count` must then be raised.
  /// A negative `mcs` is left to link adaptation.
  LTEMIMO_HOST_DEVICE HarqSender& start(int nth, UeSlot slot, PrbSet prbs, int rank, int mcs,
                                        float power_factor) const {
    LTEMIMO_EXPECT(set_.count + nth < cell_.mac.most_grants);
    in_use_[set_.count + nth] = slot;
    const auto first_mcs = static_cast<std::uint8_t>(std::max(mcs, 0));
    return sender(slot) = {.prbs = prbs,
                           .rank = static_cast<std::uint8_t>(rank),
                           .fixed_mcs = mcs >= 0,
                           .first_tti = set_.tti,
                           .power_factor = power_factor,
                           .blocks = {{{.mcs = first_mcs}, {.mcs = rank > 1 ? first_mcs : std::uint8_t{0}}}}};
  }

  LTEMIMO_HOST_DEVICE void keep_payload(UeSlot slot, int codeword, const Payload& payload) const {
    if (cell_.bearer(slot).has_queue()) cell_.state.harq.payloads[number_][slot][codeword] = payload;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Payload payload(UeSlot slot, int codeword) const {
    if (!cell_.bearer(slot).has_queue()) return Payload::filling(sender(slot).blocks[codeword].bits);
    return cell_.state.harq.payloads[number_][slot][codeword];
  }

  /// Moves the processes that are `kept` to the front, in their order. The result is the count that `set()` needs.
  template <class Team, class Kept>
  [[nodiscard]] LTEMIMO_HOST_DEVICE int keep_if(const Team& team, const Kept& kept) const {
    return team.gather(
        set_.count, [&](int i) { return kept(in_use_[i]) ? int{in_use_[i]} : -1; },
        [&](int slot, int place) { in_use_[place] = UeSlot{slot}; });
  }

 private:
  const CellView& cell_;
  HarqProcessSet& set_;
  UeSlot* in_use_;
  HarqSender* senders_;
  HarqReceiver* receivers_;
  int number_;
};

}  // namespace ltemimo

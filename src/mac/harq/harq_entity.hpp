#pragma once

#include <algorithm>
#include "mac/cell_view.hpp"

namespace ltemimo {

/// A view of one cell's HARQ processes of one number. A failed block goes out again at its process's next TTI, on the
/// same PRBs.
class HarqEntity {
 public:
  HarqEntity(const CellView& cell, int number)
      : cell_{cell},
        set_{cell.state.harq.sets[cell.id][number]},
        in_use_{&cell.state.harq.in_use[cell.id][number * cell.mac.most_grants]},
        senders_{cell.state.harq.senders[number]},
        receivers_{cell.state.harq.receivers[number]},
        number_{number} {}

  /// Those that `tti` belongs to.
  [[nodiscard]] static HarqEntity of(const CellView& cell, Tti tti) {
    return {cell, cell.mac.frame.process(cell.mac.direction, tti)};
  }

  [[nodiscard]] HarqProcessSet& set() const { return set_; }
  /// The UEs whose process is in use.
  [[nodiscard]] std::span<const UeSlot> in_use() const { return {in_use_, static_cast<std::size_t>(set_.count)}; }
  [[nodiscard]] HarqSender& sender(UeSlot slot) const { return senders_[slot]; }
  [[nodiscard]] HarqReceiver& receiver(UeSlot slot) const { return receivers_[slot]; }

  /// Lets the senders take in their ACKs and NACKs, frees the processes that have ended, and aims the rest at `tti`.
  void advance_to(Tti tti) const;
  /// The UE's process must be free.
  HarqSender& start(UeSlot slot, PrbSet prbs, int rank, std::optional<int> mcs, float power_factor) const;

  void keep_payload(UeSlot slot, int codeword, const Payload& payload) const {
    if (cell_.bearer(slot).has_queue()) cell_.state.harq.payloads[number_][slot][codeword] = payload;
  }
  [[nodiscard]] Payload payload(UeSlot slot, int codeword) const {
    if (!cell_.bearer(slot).has_queue()) return Payload::filling(sender(slot).blocks[codeword].bits);
    return cell_.state.harq.payloads[number_][slot][codeword];
  }
  /// Of its latest transmission.
  [[nodiscard]] Grant grant(UeSlot slot) const;

  /// Ends the UE's process, even if its feedback is under way, and gives its blocks back to the bearer.
  void flush(UeSlot slot, Tti now) const;

 private:
  [[nodiscard]] bool is_open(UeSlot slot, int codeword) const {
    return set_.is_open(sender(slot), receiver(slot), codeword);
  }
  template <class Ends>
  void free_if(const Ends& ends) const {
    set_.count = static_cast<int>(std::remove_if(in_use_, in_use_ + set_.count, ends) - in_use_);
  }

  const CellView& cell_;
  HarqProcessSet& set_;
  UeSlot* in_use_;
  std::span<HarqSender> senders_;
  std::span<HarqReceiver> receivers_;
  int number_;
};

/// In one carrier's blocks that have not ended.
[[nodiscard]] std::int64_t held_bits(const MacParams& mac, const CarrierState& state, const BearerState& bearers);

}  // namespace ltemimo

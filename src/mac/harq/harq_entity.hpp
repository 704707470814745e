#pragma once

#include "mac/cell_view.hpp"
#include "mac/mac_step.hpp"

namespace ltemimo {

/// A view of one HARQ process of one UE.
struct HarqProcess {
  const CellView& cell;
  UeSlot slot;
  int number;

  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqSender& sender() const { return cell.state.harq.senders[number][slot]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqReceiver& receiver() const { return cell.state.harq.receivers[number][slot]; }

  /// Whether a block has yet to end. `received` is whether a step has taken in its latest transmission.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_open(int codeword, bool received) const {
    const TransportBlock& block = sender().blocks[codeword];
    return block.pending && !block.delivered && !(received && receiver().ended[codeword]);
  }

  /// [bearer]. Null if the UE has a full buffer alone.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Payload* payloads(int codeword) const {
    if (!cell.bearers_of(slot).has_queue()) return nullptr;
    return &cell.state.harq.payloads[number][(slot * max_codewords + codeword) * cell.mac.bearers];
  }

  /// Calls `use(bearer, payload)` for what a block holds.
  template <class Use>
  LTEMIMO_HOST_DEVICE void for_each_payload(int codeword, const Use& use) const {
    const Payload* all = payloads(codeword);
    if (all == nullptr) return use(0, Payload::filling(sender().blocks[codeword].data_bits));
    for (int bearer = 0; bearer < cell.mac.bearers; ++bearer) use(bearer, all[bearer]);
  }
};

/// A view of the HARQ processes that one cell uses in one subframe. The uplink's are synchronous: a failed block goes
/// out again in its set's next subframe, on the same PRBs. The downlink's then wait until `Retransmissions` places
/// them, and so do the uplink's for `TtiBundling`.
class HarqEntity {
 public:
  LTEMIMO_HOST_DEVICE HarqEntity(const CellView& cell, int number)
      : cell_{cell},
        set_{cell.state.harq.sets[cell.id][number]},
        in_use_{&cell.state.harq.in_use[cell.id][number * cell.mac.most_grants]},
        process_of_{cell.mac.pools_processes() ? cell.state.harq.process_of[number].data() : nullptr},
        number_{number} {}

  /// Whether the cell was scheduled for that subframe. If so, it has the entity of its `process`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE static bool sent_in(const CellView& cell, const Subframe& subframe) {
    return subframe.process >= 0 && cell.state.harq.sets[cell.id][subframe.process].tti == subframe.tti;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqProcessSet& set() const { return set_; }
  /// The UEs that have a process in it: `set().count` of them. The next three take one of those.
  [[nodiscard]] LTEMIMO_HOST_DEVICE UeSlot in_use(int index) const { return in_use_[index]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqProcess process(UeSlot slot) const {
    return {cell_, slot, process_of_ == nullptr ? number_ : process_of_[slot]};
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqSender& sender(UeSlot slot) const { return process(slot).sender(); }
  [[nodiscard]] LTEMIMO_HOST_DEVICE HarqReceiver& receiver(UeSlot slot) const { return process(slot).receiver(); }

  /// The subframes of its bundle that come before this one, and after it. Both are 0 without one.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int bundle_before(UeSlot slot) const {
    return cell_.mac.tti_bundling && sender(slot).bundled ? set_.turn - sender(slot).turn : 0;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int bundle_left(UeSlot slot) const {
    return cell_.mac.tti_bundling && sender(slot).bundled ? bundle_ttis - 1 - bundle_before(slot) : 0;
  }
  /// Whether its process is in no later set.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool has_latest(UeSlot slot) const {
    return bundle_left(slot) == 0 ||
           HarqEntity{cell_, (number_ + 1) % cell_.state.harq.sets.width}.set().turn != set_.turn + 1;
  }
  /// What its receiver has made of this subframe.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Hearing& hearing(UeSlot slot) const {
    return cell_.mac.tti_bundling ? cell_.state.harq.hearings[number_][slot] : receiver(slot).latest;
  }

  /// Whether a UE that has no process in the set may start one.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool may_start(UeSlot slot) const {
    const UeOnCarrier& ue = cell_.state.ues[slot];
    if (!cell_.mac.tti_bundling) return ue.waiting_processes == 0;
    const Frame& frame = cell_.carrier.frame;
    if (!ue.bundles_ttis) return bit_count(ue.busy_processes) < frame.processes(Direction::uplink);
    // The bundle must end before any of the UE's others can be due again.
    for (unsigned rest = ue.busy_processes; rest != 0; rest &= rest - 1) {
      const int wait = turns_until_due(cell_.state.harq.senders[lowest_bit(rest)][slot]);
      if (wait > 0 && wait < bundle_ttis) return false;
    }
    return bit_count(ue.busy_processes) < frame.bundling_processes();
  }

  /// The uplink's processes come round again after as many subframes as all of them fill.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int turns_until_due(const HarqSender& sender) const {
    const Frame& frame = cell_.carrier.frame;
    const int round = sender.bundled ? bundle_ttis * frame.bundling_processes() : frame.processes(Direction::uplink);
    return (round - (set_.turn - sender.turn) % round) % round;
  }

  template <class Team>
  [[nodiscard]] LTEMIMO_HOST_DEVICE PrbSet used_prbs(const Team& team) const {
    return team.join(set_.count, [&](int i) { return sender(in_use_[i]).prbs; });
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE PrbSet shared_prbs() const {
    PrbSet used;
    PrbSet shared;
    for (int i = 0; i < set_.count; ++i) {
      shared |= used & sender(in_use_[i]).prbs;
      used |= sender(in_use_[i]).prbs;
    }
    return shared;
  }

  /// Lets the senders take in their ACKs and NACKs, frees the processes that have ended, and aims the set at `next`.
  template <class Team>
  LTEMIMO_HOST_DEVICE void advance_to(const Team& team, const Subframe& next) const {
    LTEMIMO_EXPECT(set_.count == 0 || set_.received);
    const int count = keep_if(team, [&](UeSlot slot) {
      if (bundle_left(slot) > 0) return false;
      const HarqProcess own = process(slot);
      const bool first = goes_again(own, 0);
      const bool again = goes_again(own, 1) || first;
      if (process_of_ == nullptr) return again;
      UeOnCarrier& ue = cell_.state.ues[slot];
      const auto bit = static_cast<std::uint16_t>(1U << own.number);
      ue.waiting_processes |= again ? bit : 0;
      ue.busy_processes ^= again ? 0 : bit;
      return false;
    });
    team.once([&] { set_ = {next.tti, next.tti + next.feedback_ms, next.set, false, count, next.turn}; });
  }

  /// Starts a process of the UE's, which has none in the set, as the nth after those in use. `set().count` must then be
  /// raised. A negative `mcs` is left to link adaptation.
  LTEMIMO_HOST_DEVICE HarqSender& start(int nth, UeSlot slot, PrbSet prbs, int rank, int mcs,
                                        float power_factor) const {
    int number = number_;
    if (process_of_ != nullptr) {
      // `may_start` has seen to it that one is free. The set's own is the one that was prefetched.
      std::uint16_t& busy = cell_.state.ues[slot].busy_processes;
      if ((busy >> number & 1U) != 0) number = lowest_bit(~static_cast<unsigned>(busy));
      LTEMIMO_ENSURE(number < cell_.state.harq.senders.rows);
      busy |= static_cast<std::uint16_t>(1U << number);
    }
    enter(nth, slot, number);
    const auto first_mcs = static_cast<std::uint8_t>(std::max(mcs, 0));
    return sender(slot) = {.prbs = prbs,
                           .rank = static_cast<std::uint8_t>(rank),
                           .fixed_mcs = mcs >= 0,
                           .number = static_cast<std::uint8_t>(number),
                           .bundled = cell_.state.ues[slot].bundles_ttis,
                           .first_tti = set_.tti,
                           .turn = set_.turn,
                           .power_factor = power_factor,
                           .blocks = {{{.mcs = first_mcs}, {.mcs = rank > 1 ? first_mcs : std::uint8_t{0}}}}};
  }

  /// The same for one that has been started before.
  LTEMIMO_HOST_DEVICE void enter(int nth, UeSlot slot, int number) const {
    LTEMIMO_EXPECT(set_.count + nth < cell_.mac.most_grants);
    in_use_[set_.count + nth] = slot;
    if (process_of_ != nullptr) process_of_[slot] = static_cast<std::uint8_t>(number);
  }

  /// Moves the processes that are `kept` to the front, in their order. The result is the count that `set()` needs.
  template <class Team, class Kept>
  [[nodiscard]] LTEMIMO_HOST_DEVICE int keep_if(const Team& team, const Kept& kept) const {
    return team.gather(
        set_.count, [&](int i) { return kept(in_use_[i]) ? int{in_use_[i]} : -1; },
        [&](int slot, int place) { in_use_[place] = UeSlot{slot}; });
  }

 private:
  /// Settles whether a block is still pending.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool goes_again(const HarqProcess& own, int codeword) const {
    const bool open = own.is_open(codeword, true);
    TransportBlock& block = own.sender().blocks[codeword];
    block.delivered =
        block.pending && !open && own.receiver().nacked[codeword] && block.transmissions < cell_.mac.max_transmissions;
    return block.pending = open || block.delivered;
  }

  const CellView& cell_;
  HarqProcessSet& set_;
  UeSlot* in_use_;
  std::uint8_t* process_of_;  // [slot]; null unless they are pooled.
  int number_;
};

/// Calls `use(process, received)` for each process that the cell has in a set, or that waits.
template <class Use>
void for_each_process(const CellView& cell, const Use& use) {
  for (int number = 0; number < cell.state.harq.sets.width; ++number) {
    const HarqEntity harq{cell, number};
    for (int i = 0; i < harq.set().count; ++i) {
      if (harq.has_latest(harq.in_use(i))) use(harq.process(harq.in_use(i)), harq.set().received);
    }
    for (const UeSlot slot : cell.served()) {
      if ((cell.state.ues[slot].waiting_processes >> number & 1U) != 0) use(HarqProcess{cell, slot, number}, false);
    }
  }
}

}  // namespace ltemimo

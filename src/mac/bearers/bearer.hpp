#pragma once

#include <ltemimo/scheduler.hpp>

#include "mac/bearers/bearer_state.hpp"
#include "mac/params.hpp"

namespace ltemimo {

/// A view of one UE's data of one direction, on all carriers. It goes with the UE from cell to cell.
class Bearer {
 public:
  Bearer(const MacParams& mac, BearerState& state, UeSlot slot)
      : mac_{mac}, state_{state}, slot_{slot}, own_{state.bearers[slot]} {}

  /// Once, at the start.
  void open(UeId ue, CellId cell) const;

  [[nodiscard]] UeId ue() const { return own_.ue; }
  [[nodiscard]] const TrafficSettings& traffic() const { return *mac_.traffic[slot_]; }
  [[nodiscard]] bool has_queue() const { return own_.has_queue; }
  [[nodiscard]] bool is_idle() const { return has_queue() && flow().queue.packets().empty(); }
  [[nodiscard]] UserTally& tally() const { return own_.tally; }

  /// It must have a queue, as for the next.
  void push(int bytes, Tti now) const;
  /// Takes in its own traffic, discards what is too old, and asks for an uplink grant.
  void begin_step(Tti now) const;
  void end_step(float fairness_weight) const;

  /// As far as the cell knows.
  [[nodiscard]] std::int64_t queued_bits(Tti now) const {
    return now < own_.usable_from ? 0 : has_queue() ? known_bits(now) : endless_bits;
  }
  /// Fills in all but the radio's part. It must have `queued_bits`.
  void describe(Candidate& candidate, Tti now) const;

  [[nodiscard]] Payload take(int block_bits, Tti now) const;
  // Each payload comes back through one of these. `tti` is when it was last sent.
  void deliver(const Payload& payload, Tti tti) const;
  /// `known_at` is when the sender learns of it. A handover forwards even what would not be sent again.
  void give_up(const Payload& payload, Tti tti, Tti known_at, bool forwarded) const;

  /// The new cell knows nothing of the uplink's queue.
  void move_to(CellId cell, Tti usable_from) const;

 private:
  [[nodiscard]] Flow& flow() const {
    LTEMIMO_EXPECT(has_queue());
    return state_.flows[slot_];
  }
  [[nodiscard]] std::int64_t known_bits(Tti now) const;
  void request_grant(Tti now) const;
  void count(std::int64_t bits, std::int64_t UserTally::*fate, Tti tti) const;
  void release_packets(Tti tti) const;
  void end_packet(const PacketQueue::Packet& packet, Tti tti) const;

  const MacParams& mac_;
  BearerState& state_;
  UeSlot slot_;
  UeBearer& own_;
};

}  // namespace ltemimo

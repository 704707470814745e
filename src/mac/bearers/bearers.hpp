#pragma once

#include <algorithm>
#include <ltemimo/scheduler.hpp>

#include "mac/bearers/buffer_reporting.hpp"

namespace ltemimo {

/// A view of one UE's data of one direction, on all carriers. It goes with the UE from cell to cell. Every list of
/// payloads or news has one for each of `MacParams::bearers`.
class Bearers {
 public:
  LTEMIMO_HOST_DEVICE Bearers(const MacParams& mac, const BearerState& state, UeSlot slot)
      : mac_{mac}, state_{state}, slot_{slot}, own_{state.bearers[slot]} {}

  [[nodiscard]] LTEMIMO_HOST_DEVICE UeId ue() const { return own_.ue; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool has_queue() const { return own_.has_queue; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int speech_bits() const { return own_.speech_bits; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE UserTally& tally() const { return own_.tally; }

  /// For one that has a queue: takes in its news, and asks for an uplink grant in its primary carrier's `frame`.
  /// What was too old goes into `discarded`, unless that is null.
  LTEMIMO_HOST_DEVICE void begin_step(const QueueNews* news, Payload* discarded, int now, const Frame& frame) const {
    const int priority_before = leading_priority();
    own_.left_over = priority_before <= lowest_priority;
    for (int bearer = 0; bearer < mac_.bearers; ++bearer) {
      Backlog& own = backlog(bearer);
      constexpr float bucket_ms = 100;
      own.bucket_bits = at_most(own.bucket_bits + own.guaranteed_bits, bucket_ms * own.guaranteed_bits);
      const Payload old{{own.repeat_sent, std::max(own.repeat_sent, news[bearer].repeat_discard_end)},
                        {own.sent, std::max(own.sent, news[bearer].discard_end)}};
      own.end = news[bearer].end;
      own.repeat_end = news[bearer].repeat_end;
      own.packet_bits = news[bearer].packet_bits;
      own.sent = old.fresh.end;
      own.repeat_sent = old.repeated.end;
      if (old.bits() > 0) discard(old, now);
      if (discarded != nullptr) discarded[bearer] = old;
    }
    if (mac_.downlink() || now < own_.usable_from) return;
    const int priority = leading_priority();
    reporting().follow(priority <= lowest_priority, priority < priority_before || now == own_.usable_from, now, own_.ue,
                       frame);
  }

  /// Moves the average that schedulers divide by.
  LTEMIMO_HOST_DEVICE void end_step() const {
    constexpr float least_bits = 1e-6F;
    own_.average_bits =
        at_least(own_.average_bits + mac_.fairness_weight * (static_cast<float>(own_.granted_bits) - own_.average_bits),
                 least_bits);
    own_.granted_bits = 0;
  }

  /// With their headers.
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::int64_t waiting_bits(int now) const {
    if (now < own_.usable_from) return 0;
    if (is_endless()) return endless_bits;
    std::int64_t bits = 0;
    for (int bearer = 0; bearer < mac_.bearers; ++bearer) {
      const Backlog& own = backlog(bearer);
      if (own.waiting_bits() > 0) bits += own.waiting_bits() + header_bits(own, own.waiting_bits(), bits == 0);
    }
    return bits;
  }

  /// The same, as far as the cell knows.
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::int64_t queued_bits(int now) const {
    return mac_.downlink() || is_endless() || now < own_.usable_from ? waiting_bits(now) : reporting().known_bits();
  }

  /// Carriers are scheduled in turn. Those before the primary one wait until that has had its chance at a new packet.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool has_data_for(CarrierId carrier, int now) const {
    return queued_bits(now) > 0 && (carrier >= own_.carrier || !has_queue() || own_.left_over);
  }

  /// For one that has a queue: the bearer of the highest priority that has data, or -1.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int leading_bearer() const {
    int found = -1;
    for (int turn = mac_.bearers - 1; turn >= 0; --turn) {
      const int bearer = backlog(turn).in_turn;
      if (backlog(bearer).endless || backlog(bearer).waiting_bits() > 0) found = bearer;
    }
    return found;
  }

  /// Fills in all but the radio's part, and the age of the queue's head, which only the host knows.
  LTEMIMO_HOST_DEVICE void describe(Candidate& candidate, int now) const {
    candidate.user = own_.ue;
    candidate.average_bits_per_tti = own_.average_bits;
    candidate.guaranteed_bits_per_tti = own_.guaranteed_bits;
    candidate.queued_bits = queued_bits(now);
    if (!has_queue()) return;
    const Backlog& leading = backlog(std::max(leading_bearer(), 0));
    candidate.delay_budget_ms = leading.delay_budget_ms;
    const bool is_paid = leading.guaranteed_bits > 0 && leading.bucket_bits <= 0;
    if (!is_paid && (mac_.downlink() || !reporting().has_news())) candidate.priority = leading.priority;
  }

  /// Fills a block, as in TS 36.321 §5.4.3.1: each bearer by priority up to what its guaranteed rate owes it, and then
  /// each by priority again. `payloads` is not used for a full buffer alone.
  LTEMIMO_HOST_DEVICE void take(int block_bits, int now, Payload* payloads) const {
    if (!has_queue()) {
      own_.tally.offered_bits += block_bits;
      own_.granted_bits += block_bits;
      return;
    }
    const bool reports =
        !mac_.downlink() && !mac_.ideal_control && reporting().is_due(now) && waiting_bits(now) > block_bits;
    const int all_room = block_bits - (reports ? buffer_report_bits : 0);
    int room = all_room;
    for (int bearer = 0; bearer < mac_.bearers; ++bearer) {
      const Backlog& own = backlog(bearer);
      payloads[bearer] = {{own.repeat_sent, own.repeat_sent}, {own.sent, own.sent}};
    }
    for (int turn = mac_.bearers > 1 ? 0 : 1; turn < 2 * mac_.bearers; ++turn) {
      const int bearer = backlog(turn % mac_.bearers).in_turn;
      const int most = turn < mac_.bearers ? static_cast<int>(backlog(bearer).bucket_bits) : room;
      room -= take_from(backlog(bearer), most, room, room == all_room, payloads[bearer]);
    }
    if (!mac_.downlink()) payloads->report = reporting().make(block_bits, waiting_bits(now), now);
  }

  /// For a grant that takes no data.
  LTEMIMO_HOST_DEVICE void note_grant(int block_bits) const { own_.granted_bits += block_bits; }

  /// Counts what has left a queue without a block.
  LTEMIMO_HOST_DEVICE void discard(const Payload& payload, Tti now) const {
    count(payload.bits(), own_.tally.dropped_bits, now);
  }

  // Each payload comes back through one of these. `tti` is when it was last sent.
  LTEMIMO_HOST_DEVICE void deliver(int bearer, const Payload& payload, Tti tti) const {
    count(payload.bits(), own_.tally.delivered_bits, tti);
    if (bearer == 0 && has_queue() && !mac_.downlink()) reporting().note_decoded(payload.report);
  }
  /// A handover forwards even what would not be sent again.
  LTEMIMO_HOST_DEVICE void give_up(int bearer, const Payload& payload, Tti tti, bool forwarded) const {
    if (!has_queue() || backlog(bearer).endless || !(forwarded || backlog(bearer).retransmits))
      count(payload.bits(), own_.tally.dropped_bits, tti);
    if (bearer == 0 && has_queue() && !mac_.downlink()) reporting().note_lost();
  }

  /// The new cell knows nothing of the uplink's queue.
  LTEMIMO_HOST_DEVICE void move_to(CellId cell, Tti usable_from) const {
    own_.cell = cell;
    own_.usable_from = usable_from;
    if (has_queue() && !mac_.downlink()) state_.statuses[slot_] = {.granted_at = static_cast<int>(usable_from)};
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE Backlog& backlog(int bearer) const {
    LTEMIMO_EXPECT(has_queue());
    return state_.backlogs[slot_][bearer];
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE BufferReporting reporting() const { return {mac_, state_.statuses[slot_]}; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_endless() const { return !has_queue() || backlog(0).endless; }

  /// Under the lowest if no data waits.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int leading_priority() const {
    const int bearer = leading_bearer();
    return bearer < 0 ? lowest_priority + 1 : backlog(bearer).priority;
  }

  static constexpr int bits_per_packet = pdcp_header_bits + length_indicator_bits;

  /// Of one RLC PDU, but for its packets'.
  [[nodiscard]] LTEMIMO_HOST_DEVICE static int pdu_bits(bool alone) {
    return (alone ? last_subheader_bits : subheader_bits) + rlc_header_bits - length_indicator_bits;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE static std::int64_t header_bits(const Backlog& own, std::int64_t bits, bool alone) {
    return own.headers ? pdu_bits(alone) + (bits * bits_per_packet + own.packet_bits - 1) / own.packet_bits : 0;
  }

  /// Adds up to `most` bits to the payload, first of those that have come back. The result is the room that they take.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int take_from(Backlog& own, int most, int room, bool alone,
                                                  Payload& payload) const {
    const int paid = own.headers && payload.bits() > 0 ? pdu_bits(alone) : 0;
    const std::int64_t fits = own.headers ? std::int64_t{room + paid - pdu_bits(alone)} * own.packet_bits /
                                                (own.packet_bits + bits_per_packet)
                                          : room;
    const auto bits =
        static_cast<int>(std::min(std::min<std::int64_t>(fits, most), own.endless ? fits : own.waiting_bits()));
    if (bits <= 0) return 0;
    if (own.endless) {
      payload.fresh.end += bits;
      own_.tally.offered_bits += bits;
    } else {
      const std::int64_t repeated = std::min<std::int64_t>(bits, own.repeat_end - own.repeat_sent);
      payload.repeated.end = own.repeat_sent += repeated;
      payload.fresh.end = own.sent += bits - repeated;
    }
    if (own.bucket_bits > 0) own.bucket_bits -= static_cast<float>(bits);
    own_.granted_bits += bits;
    return bits + static_cast<int>(header_bits(own, bits, alone)) - paid;
  }

  LTEMIMO_HOST_DEVICE void count(std::int64_t bits, std::int64_t& fate, Tti tti) const {
    if (tti >= mac_.warmup_ms) {
      fate += bits;
    } else {
      own_.tally.offered_bits -= bits;
    }
  }

  const MacParams& mac_;
  const BearerState& state_;
  UeSlot slot_;
  UeBearer& own_;
};

}  // namespace ltemimo

#include "mac/bearers/bearer.hpp"

#include <algorithm>

namespace ltemimo {

void Bearer::open(UeId ue, CellId cell) const {
  own_ = {.ue = ue,
          .cell = cell,
          .has_queue = traffic().model != TrafficModel::full_buffer,
          .guaranteed_bits = static_cast<float>(traffic().guaranteed_kbps.value_or(0)),
          .tally = {}};
  if (!has_queue() || traffic().model == TrafficModel::ftp1) return;  // Its files arrive at the cell.
  const Purpose purpose = mac_.downlink() ? Purpose::downlink_traffic : Purpose::uplink_traffic;
  flow().source.emplace(traffic(), RandomStream{mac_.drop->seed.of(mac_.drop->users.key(ue)), purpose, 0}, ue);
}

void Bearer::push(int bytes, Tti now) const {
  const std::int64_t bits = std::int64_t{8} * bytes;
  own_.tally.offered_bits += bits;
  if (now >= mac_.scenario.run.warmup_ms) {
    own_.tally.arrived_bits += bits;
    if (traffic().files_per_s) {
      ++own_.tally.files;
      own_.tally.squared_file_bits += static_cast<double>(bits) * static_cast<double>(bits);
    }
  }
  if (std::ssize(flow().queue.packets()) < traffic().max_queued_packets.value()) {
    flow().queue.push(flow().packets, bits, now);
  } else {
    count(bits, &UserTally::dropped_bits, now);
    end_packet({flow().packets, {0, bits}, now, 0, true}, now);
  }
  ++flow().packets;
}

void Bearer::begin_step(Tti now) const {
  if (flow().source) flow().source->arrivals(now, [&](int bytes) { push(bytes, now); });
  if (traffic().discard_ms) {
    const std::int64_t bits = flow().queue.discard_before(now + 1 - std::llround(*traffic().discard_ms));
    count(bits, &UserTally::dropped_bits, now);
    if (bits > 0) release_packets(now);
  }
  if (mac_.direction == Direction::uplink && now >= own_.usable_from) request_grant(now);
}

/// TS 36.321 §5.4.4: a user with data that no report covers asks at its next turn, and gets room for a report.
void Bearer::request_grant(Tti now) const {
  Flow& own = flow();
  const std::int64_t sent = own.queue.sent();
  if (own.queue.end() == sent || std::max(own.known_end, own.reported_end) > sent) return own.request_heard_at.reset();
  if (!own.request_heard_at) {
    const int period_ms = mac_.scenario.uplink.scheduling_request_period_ms;
    const Tti turn = now + (period_ms - (now + own_.ue) % period_ms) % period_ms;
    own.request_heard_at = mac_.frame.next(Direction::uplink, turn) + fdd_timing.feedback_ms;
  }
  if (now < *own.request_heard_at) return;
  constexpr std::int64_t first_grant_bits = 400;  // Enough for a frame of speech.
  own.known_end = std::min(sent + first_grant_bits, own.queue.end());
  own.request_heard_at.reset();
}

void Bearer::end_step(float fairness_weight) const {
  constexpr float least_bits = 1e-6F;
  own_.average_bits = std::max(
      own_.average_bits + fairness_weight * (static_cast<float>(own_.granted_bits) - own_.average_bits), least_bits);
  own_.granted_bits = 0;
}

std::int64_t Bearer::known_bits(Tti now) const {
  const PacketQueue& queue = flow().queue;
  const std::int64_t end = mac_.direction == Direction::downlink ? queue.end() : flow().known_end;
  return std::max<std::int64_t>(end - queue.sent(), 0) + queue.repeat_bits(now);
}

void Bearer::describe(Candidate& candidate, Tti now) const {
  candidate.user = own_.ue;
  candidate.average_bits_per_tti = own_.average_bits;
  candidate.guaranteed_bits_per_tti = own_.guaranteed_bits;
  if (!has_queue()) return;
  candidate.queued_bits = known_bits(now);
  candidate.head_delay_ms = static_cast<float>(now - flow().queue.head_arrival(now));
  candidate.delay_budget_ms = static_cast<float>(traffic().delay_budget_ms.value_or(0));
}

Payload Bearer::take(int block_bits, Tti now) const {
  Payload payload = Payload::filling(block_bits);
  if (has_queue()) {
    payload = flow().queue.take(block_bits, now);
    flow().reported_end = payload.report;
  } else {
    own_.tally.offered_bits += block_bits;
  }
  own_.granted_bits += payload.bits();
  return payload;
}

void Bearer::count(std::int64_t bits, std::int64_t UserTally::*fate, Tti tti) const {
  if (tti >= mac_.scenario.run.warmup_ms) {
    own_.tally.*fate += bits;
  } else {
    own_.tally.offered_bits -= bits;
  }
}

void Bearer::deliver(const Payload& payload, Tti tti) const {
  count(payload.bits(), &UserTally::delivered_bits, tti);
  if (!has_queue()) return;
  flow().known_end = std::max(flow().known_end, payload.report);
  for (const BitRange bits : {payload.repeated, payload.fresh}) flow().queue.settle(bits, false);
  release_packets(tti);
}

void Bearer::give_up(const Payload& payload, Tti tti, Tti known_at, bool forwarded) const {
  const bool repeats = has_queue() && (forwarded || traffic().retransmit.value());
  if (!repeats) count(payload.bits(), &UserTally::dropped_bits, tti);
  if (!has_queue()) return;
  flow().reported_end = flow().known_end;
  for (const BitRange bits : {payload.repeated, payload.fresh})
    repeats ? flow().queue.repeat(bits, known_at) : flow().queue.settle(bits, true);
  release_packets(tti);
}

void Bearer::move_to(CellId cell, Tti usable_from) const {
  own_.cell = cell;
  own_.usable_from = usable_from;
  if (!has_queue()) return;
  flow().known_end = flow().reported_end = 0;
  flow().request_heard_at.reset();
}

void Bearer::release_packets(Tti tti) const {
  flow().queue.release([&](const PacketQueue::Packet& packet) { end_packet(packet, std::max(tti, packet.arrival)); });
}

void Bearer::end_packet(const PacketQueue::Packet& packet, Tti tti) const {
  PacketLog& log = state_.logs[own_.cell];
  if (state_.keep_outcomes) {
    log.outcomes.push_back({mac_.direction, own_.ue, packet.number, static_cast<int>(packet.bits.size() / 8),
                            packet.arrival, tti, !packet.lost});
  }
  if (tti < mac_.scenario.run.warmup_ms) return;
  ++(packet.lost ? flow().lost : flow().delivered);
  if (packet.lost) return;
  const auto delay_ms = static_cast<double>(tti + 1 - packet.arrival);
  log.delays.record(std::chrono::milliseconds{tti + 1 - packet.arrival});
  flow().late += delay_ms > traffic().delay_budget_ms.value_or(HUGE_VAL) ? 1 : 0;
  flow().total_delay_ms += delay_ms;
  flow().total_mbps += static_cast<double>(packet.bits.size()) / delay_ms / 1e3;
}

}  // namespace ltemimo

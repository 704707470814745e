#include "mac/bearers/bearer.hpp"

#include <algorithm>

#include "scenario/dimensions.hpp"
#include "scenario/population.hpp"

namespace ltemimo {

Bearer::Bearer(const DirectionContext& context, int user, std::optional<int> group)
    : context_{&context},
      traffic_{&traffic_of(context.scenario, group, context.direction)},
      user_{user},
      guaranteed_bits_{static_cast<float>(traffic_->guaranteed_kbps.value_or(0))} {
  if (traffic_->model == TrafficModel::full_buffer) return;
  flow_ = std::make_unique<Flow>();
  if (traffic_->model == TrafficModel::ftp1) return;  // Its files arrive at the cell.
  const Purpose purpose =
      context.direction == Direction::downlink ? Purpose::downlink_traffic : Purpose::uplink_traffic;
  flow_->source.emplace(*traffic_, RandomStream{context.seed.of(context.environment.users().key(user)), purpose, 0},
                        user);
}

std::int64_t Bearer::push(int bytes, Tti now, PacketLog& log) {
  const std::int64_t bits = std::int64_t{8} * bytes;
  tally_.offered_bits += bits;
  if (now >= context_->first_measured) {
    tally_.arrived_bits += bits;
    if (traffic_->files_per_s) {
      ++tally_.files;
      tally_.squared_file_bits += static_cast<double>(bits) * static_cast<double>(bits);
    }
  }
  if (std::ssize(flow_->queue.packets()) < traffic_->max_queued_packets.value()) {
    flow_->queue.push(flow_->packets, bits, now);
  } else {
    count(bits, &UserTally::dropped_bits, now);
    end_packet({flow_->packets, {0, bits}, now, 0, true}, now, log);
  }
  return flow_->packets++;
}

void Bearer::begin_step(Tti now, PacketLog& log) {
  if (flow_->source) flow_->source->arrivals(now, [&](int bytes) { push(bytes, now, log); });
  if (traffic_->discard_ms) {
    const std::int64_t bits = flow_->queue.discard_before(now + 1 - std::llround(*traffic_->discard_ms));
    count(bits, &UserTally::dropped_bits, now);
    if (bits > 0) release_packets(now, log);
  }
  if (context_->direction == Direction::uplink && now >= usable_from_) request_grant(now);
}

/// TS 36.321 §5.4.4: a user with data that no report covers asks at its next turn, and gets room for a report.
void Bearer::request_grant(Tti now) {
  Flow& flow = *flow_;
  const std::int64_t sent = flow.queue.sent();
  if (flow.queue.end() == sent || std::max(flow.known_end, flow.reported_end) > sent)
    return flow.request_heard_at.reset();
  if (!flow.request_heard_at) {
    const int period_ms = context_->scenario.uplink.scheduling_request_period_ms;
    const Tti turn = now + (period_ms - (now + user_) % period_ms) % period_ms;
    flow.request_heard_at = context_->frame.next(Direction::uplink, turn) + fdd_timing.feedback_ms;
  }
  if (now < *flow.request_heard_at) return;
  constexpr std::int64_t first_grant_bits = 400;  // Enough for a frame of speech.
  flow.known_end = std::min(sent + first_grant_bits, flow.queue.end());
  flow.request_heard_at.reset();
}

void Bearer::end_step(float fairness_weight) {
  constexpr float least_bits = 1e-6F;
  average_bits_ =
      std::max(average_bits_ + fairness_weight * (static_cast<float>(granted_bits_) - average_bits_), least_bits);
  granted_bits_ = 0;
}

std::int64_t Bearer::known_bits(Tti now) const {
  const PacketQueue& queue = flow_->queue;
  const std::int64_t end = context_->direction == Direction::downlink ? queue.end() : flow_->known_end;
  return std::max<std::int64_t>(end - queue.sent(), 0) + queue.repeat_bits(now);
}

void Bearer::describe(Candidate& candidate, Tti now) const {
  candidate.user = user_;
  candidate.average_bits_per_tti = average_bits_;
  candidate.guaranteed_bits_per_tti = guaranteed_bits_;
  if (!flow_) return;
  candidate.queued_bits = known_bits(now);
  candidate.head_delay_ms = static_cast<float>(now - flow_->queue.head_arrival(now));
  candidate.delay_budget_ms = static_cast<float>(traffic_->delay_budget_ms.value_or(0));
}

Payload Bearer::take(int block_bits, Tti now) {
  Payload payload = Payload::filling(block_bits);
  if (flow_) {
    payload = flow_->queue.take(block_bits, now);
    flow_->reported_end = payload.report;
  } else {
    tally_.offered_bits += block_bits;
  }
  granted_bits_ += payload.bits();
  return payload;
}

void Bearer::count(std::int64_t bits, std::int64_t UserTally::*fate, Tti tti) {
  if (tti >= context_->first_measured) {
    tally_.*fate += bits;
  } else {
    tally_.offered_bits -= bits;
  }
}

void Bearer::deliver(const Payload& payload, Tti tti, PacketLog& log) {
  count(payload.bits(), &UserTally::delivered_bits, tti);
  if (!flow_) return;
  flow_->known_end = std::max(flow_->known_end, payload.report);
  for (const BitRange bits : {payload.repeated, payload.fresh}) flow_->queue.settle(bits, false);
  release_packets(tti, log);
}

void Bearer::give_up(const Payload& payload, Tti tti, Tti known_at, bool forwarded, PacketLog& log) {
  const bool repeats = flow_ && (forwarded || traffic_->retransmit.value());
  if (!repeats) count(payload.bits(), &UserTally::dropped_bits, tti);
  if (!flow_) return;
  flow_->reported_end = flow_->known_end;
  for (const BitRange bits : {payload.repeated, payload.fresh})
    repeats ? flow_->queue.repeat(bits, known_at) : flow_->queue.settle(bits, true);
  release_packets(tti, log);
}

void Bearer::interrupt_until(Tti tti) {
  usable_from_ = tti;
  if (!flow_) return;
  flow_->known_end = flow_->reported_end = 0;
  flow_->request_heard_at.reset();
}

void Bearer::release_packets(Tti tti, PacketLog& log) {
  flow_->queue.release(
      [&](const PacketQueue::Packet& packet) { end_packet(packet, std::max(tti, packet.arrival), log); });
}

void Bearer::end_packet(const PacketQueue::Packet& packet, Tti tti, PacketLog& log) {
  if (context_->keep_outcomes) {
    log.outcomes.push_back({context_->direction, user_, packet.number, static_cast<int>(packet.bits.size() / 8),
                            packet.arrival, tti, !packet.lost});
  }
  if (tti < context_->first_measured) return;
  ++(packet.lost ? flow_->lost : flow_->delivered);
  if (packet.lost) return;
  const auto delay_ms = static_cast<double>(tti + 1 - packet.arrival);
  log.delays->record(std::chrono::milliseconds{tti + 1 - packet.arrival});
  flow_->late += delay_ms > traffic_->delay_budget_ms.value_or(HUGE_VAL) ? 1 : 0;
  flow_->total_delay_ms += delay_ms;
  flow_->total_mbps += static_cast<double>(packet.bits.size()) / delay_ms / 1e3;
}

std::int64_t Bearer::waiting_bits() const {
  if (!flow_) return 0;
  return flow_->queue.end() - flow_->queue.sent() + flow_->queue.repeat_bits(std::numeric_limits<Tti>::max());
}

UserTraffic Bearer::summarise(Tti end, LatencyHistogram& delays) const {
  if (!flow_) return {};
  const Flow& flow = *flow_;
  const std::span<const PacketQueue::Packet> open = flow.queue.packets();
  UserTraffic traffic{.delivered_packets = flow.delivered};
  // The rate of a packet that has only just come says nothing yet.
  const double telling_ms = flow.delivered == 0 ? 0 : flow.total_delay_ms / static_cast<double>(flow.delivered);
  double total_delay_ms = flow.total_delay_ms;
  double total_mbps = flow.total_mbps;
  std::int64_t rated = flow.delivered + flow.lost;
  for (const PacketQueue::Packet& packet : open) {
    const Tti age_ms = end - packet.arrival;
    if (age_ms <= 0) break;
    ++traffic.waiting_packets;
    delays.record(std::chrono::milliseconds{age_ms});
    total_delay_ms += static_cast<double>(age_ms);
    if (static_cast<double>(age_ms) <= telling_ms) continue;
    ++rated;
    total_mbps += static_cast<double>(packet.bits.size() - packet.open_bits) / static_cast<double>(age_ms) / 1e3;
  }
  if (const std::int64_t timed = flow.delivered + traffic.waiting_packets; timed > 0)
    traffic.mean_delay_ms = total_delay_ms / static_cast<double>(timed);
  if (rated > 0) traffic.perceived_mbps = total_mbps / static_cast<double>(rated);
  const auto overdue = std::ranges::count_if(open, [&](const PacketQueue::Packet& packet) {
    return static_cast<double>(end - packet.arrival) >= traffic_->delay_budget_ms.value_or(HUGE_VAL);
  });
  constexpr int tolerated_one_in = 50;
  traffic.in_outage = tolerated_one_in * (flow.lost + flow.late + overdue) > flow.delivered + flow.lost + overdue;
  return traffic;
}

double most_queue_bytes(const Scenario& scenario) {
  const auto run_ms = static_cast<double>(scenario.run.warmup_ms + scenario.run.duration_ms);
  double bytes = 0;
  for (const Direction direction : directions) {
    for_each_load(scenario, direction, [&](const TrafficSettings& traffic, int users) {
      if (traffic.model == TrafficModel::full_buffer) return;
      double packets = TrafficSource::mean_packets(traffic, std::min(run_ms, traffic.discard_ms.value_or(run_ms)));
      if (traffic.model == TrafficModel::ftp1)
        packets *= static_cast<double>(cell_count(scenario)) / static_cast<double>(user_count(scenario));
      // A `Fifo` keeps up to as many that have left, in an array that doubles.
      const double kept = std::clamp(packets, 1.0, 2.0 * traffic.max_queued_packets.value());
      bytes += users * std::exp2(std::ceil(std::log2(kept))) * sizeof(PacketQueue::Packet);
    });
  }
  return bytes;
}

}  // namespace ltemimo

#include "mac/bearers/flow.hpp"

#include <algorithm>

#include "scenario/dimensions.hpp"
#include "scenario/population.hpp"

namespace ltemimo {

UserTraffic Flow::summarise(const TrafficSettings& settings, Tti end, LatencyHistogram& delays) const {
  const std::span<const PacketQueue::Packet> open = queue.packets();
  UserTraffic traffic{.delivered_packets = delivered};
  // The rate of a packet that has only just come says nothing yet.
  const double telling_ms = delivered == 0 ? 0 : total_delay_ms / static_cast<double>(delivered);
  double all_delay_ms = total_delay_ms;
  double all_mbps = total_mbps;
  std::int64_t rated = delivered + lost;
  for (const PacketQueue::Packet& packet : open) {
    const Tti age_ms = end - packet.arrival;
    if (age_ms <= 0) break;
    ++traffic.waiting_packets;
    delays.record(std::chrono::milliseconds{age_ms});
    all_delay_ms += static_cast<double>(age_ms);
    if (static_cast<double>(age_ms) <= telling_ms) continue;
    ++rated;
    all_mbps += static_cast<double>(packet.bits.size() - packet.open_bits) / static_cast<double>(age_ms) / 1e3;
  }
  if (const std::int64_t timed = delivered + traffic.waiting_packets; timed > 0)
    traffic.mean_delay_ms = all_delay_ms / static_cast<double>(timed);
  if (rated > 0) traffic.perceived_mbps = all_mbps / static_cast<double>(rated);
  const auto overdue = std::ranges::count_if(open, [&](const PacketQueue::Packet& packet) {
    return static_cast<double>(end - packet.arrival) >= settings.delay_budget_ms.value_or(HUGE_VAL);
  });
  constexpr int tolerated_one_in = 50;
  traffic.in_outage = tolerated_one_in * (lost + late + overdue) > delivered + lost + overdue;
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

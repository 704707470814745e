#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>

#include "core/latency_histogram.hpp"
#include "lte/frame.hpp"
#include "mac/bearers/packet_queue.hpp"
#include "mac/bearers/traffic_source.hpp"
#include "propagation/radio_environment.hpp"

namespace ltemimo {

/// What all cells and carriers of one direction share.
struct DirectionContext {
  const Scenario& scenario;
  Direction direction;
  const DirectionSettings& settings;
  Frame frame;
  DropSeed seed;
  const RadioEnvironment& environment;  ///< Of the primary carrier.
  Tti first_measured;
  bool keep_outcomes;
};

/// The packets that have ended in one cell.
struct PacketLog {
  std::unique_ptr<LatencyHistogram> delays;  ///< Of the measured ones; null if the scenario has no packets.
  std::vector<PacketOutcome> outcomes;       ///< Until they are delivered, if the context says to keep them.
};

/// One user's counts over the measured TTIs.
struct UserTally {
  std::int64_t offered_bits = 0;  ///< All that ever came, less what had ended before the measured TTIs.
  std::int64_t delivered_bits = 0;
  std::int64_t dropped_bits = 0;
  std::int64_t arrived_bits = 0;  ///< Of the packets that came in the measured TTIs.
  std::int64_t files = 0;         ///< Those of them that came at random.
  double squared_file_bits = 0;   ///< Their sum is the variance of `arrived_bits`.
  int grants = 0;
  int full_power_grants = 0;  ///< In the uplink.
  double energy_mw_ttis = 0;
};

/// One user's data of one direction, on all carriers. It goes with the user from cell to cell.
class Bearer {
 public:
  /// The context must outlive it.
  Bearer(const DirectionContext& context, int user, std::optional<int> group);

  [[nodiscard]] int user() const { return user_; }
  [[nodiscard]] const TrafficSettings& traffic() const { return *traffic_; }
  [[nodiscard]] bool is_idle() const { return flow_ && flow_->queue.packets().empty(); }
  [[nodiscard]] bool has_queue() const { return flow_ != nullptr; }

  /// The result is the packet's number. It must have a queue.
  std::int64_t push(int bytes, Tti now, PacketLog& log);
  /// Takes in its own traffic, discards what is too old, and asks for an uplink grant. It must have a queue.
  void begin_step(Tti now, PacketLog& log);
  void end_step(float fairness_weight);

  /// As far as the cell knows.
  [[nodiscard]] std::int64_t queued_bits(Tti now) const {
    return now < usable_from_ ? 0 : flow_ ? known_bits(now) : endless_bits;
  }
  /// Fills in all but the radio's part. It must have `queued_bits`.
  void describe(Candidate& candidate, Tti now) const;

  [[nodiscard]] Payload take(int block_bits, Tti now);
  // Each payload comes back through one of these. `tti` is when it was last sent.
  void deliver(const Payload& payload, Tti tti, PacketLog& log);
  /// `known_at` is when the sender learns of it. A handover forwards even what would not be sent again.
  void give_up(const Payload& payload, Tti tti, Tti known_at, bool forwarded, PacketLog& log);

  /// The new cell knows nothing of the uplink's queue.
  void interrupt_until(Tti tti);

  [[nodiscard]] UserTally& tally() { return tally_; }
  [[nodiscard]] const UserTally& tally() const { return tally_; }
  /// Those that are in no block.
  [[nodiscard]] std::int64_t waiting_bits() const;
  [[nodiscard]] std::int64_t lost_packets() const { return flow_ ? flow_->lost : 0; }
  /// `end` is the TTI after the last whose outcome is in.
  /// The ages of the packets that still wait are added to `delays`.
  [[nodiscard]] UserTraffic summarise(Tti end, LatencyHistogram& delays) const;

 private:
  struct Flow {
    PacketQueue queue{};
    std::optional<TrafficSource> source{};
    std::int64_t packets = 0;
    // The uplink's stream, as far as the cell knows of it and as reports under way will tell.
    std::int64_t known_end = 0;
    std::int64_t reported_end = 0;
    std::optional<Tti> request_heard_at{};
    // Of the measured packets.
    std::int64_t delivered = 0;
    std::int64_t lost = 0;
    std::int64_t late = 0;
    double total_delay_ms = 0;
    double total_mbps = 0;
  };

  [[nodiscard]] std::int64_t known_bits(Tti now) const;
  void request_grant(Tti now);
  void count(std::int64_t bits, std::int64_t UserTally::*fate, Tti tti);
  void release_packets(Tti tti, PacketLog& log);
  void end_packet(const PacketQueue::Packet& packet, Tti tti, PacketLog& log);

  const DirectionContext* context_;
  const TrafficSettings* traffic_;
  std::unique_ptr<Flow> flow_;  // Null for a full buffer.
  int user_;
  float average_bits_ = 1;
  int granted_bits_ = 0;  // New data in this step.
  float guaranteed_bits_;
  Tti usable_from_ = 0;
  UserTally tally_;
};

/// The most that the queues of a resolved scenario's own traffic can take, if nothing were delivered in time.
[[nodiscard]] double most_queue_bytes(const Scenario& scenario);

}  // namespace ltemimo

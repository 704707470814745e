#pragma once

#include <ltemimo/simulation.hpp>

#include "core/latency_histogram.hpp"
#include "mac/bearers/packet_queue.hpp"
#include "mac/bearers/traffic_source.hpp"

namespace ltemimo {

/// What has come to one user's queue. Its `UserTally` says what became of it.
struct ArrivalTally {
  std::int64_t offered_bits = 0;  ///< All that ever came, less what found the queue full before the measured TTIs.
  // These count the measured TTIs.
  std::int64_t arrived_bits = 0;
  std::int64_t dropped_bits = 0;  ///< For want of room, or of the user.
  std::int64_t files = 0;         ///< The packets that came at random.
  double squared_file_bits = 0;   ///< Their sum is the variance of `arrived_bits`.
};

/// One bearer's packets of one direction. A full buffer has none.
struct Flow {
  PacketQueue queue{};
  std::optional<TrafficSource> source{};
  std::int64_t packets = 0;
  ArrivalTally arrivals{};

  // Of the measured packets.
  std::int64_t delivered = 0;
  std::int64_t lost = 0;
  std::int64_t late = 0;
  double total_delay_ms = 0;
  double total_mbps = 0;

  /// `end` is the TTI after the last whose outcome is in. The ages of the packets that still wait are added to
  /// `delays`.
  [[nodiscard]] UserTraffic summarise(const TrafficSettings& settings, Tti end, LatencyHistogram& delays) const;

  /// Of what has been measured so far.
  void forget_counts() {
    arrivals = {.offered_bits = arrivals.offered_bits - arrivals.dropped_bits};
    delivered = lost = late = 0;
    total_delay_ms = total_mbps = 0;
  }
  void transfer(Archive& archive) {
    archive(queue, source, packets, arrivals, delivered, lost, late, total_delay_ms, total_mbps);
  }
};

/// FTP model 1: the files that come to one cell, for the users of one kind of traffic.
struct FileArrivals {
  TrafficSource source;
  RandomStream choices;

  void transfer(Archive& archive) { archive(source, choices); }
};

/// The most that the queues of a resolved scenario's own traffic can take, if nothing were delivered in time.
[[nodiscard]] double most_queue_bytes(const Scenario& scenario);

}  // namespace ltemimo

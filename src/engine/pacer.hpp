#pragma once

#include <ltemimo/results.hpp>

#include "core/latency_histogram.hpp"

namespace ltemimo {

struct DeadlineTally {
  std::int64_t missed = 0;
  LatencyHistogram response;
  LatencyHistogram work;

  void operator+=(const DeadlineTally& other);
  [[nodiscard]] Pacing summary(double pace) const;
};

/// Releases a step every 1 ms / pace. Each must end by the next release. The releases never move, so a late step is
/// followed at once by the next, until they have caught up.
class Pacer {
 public:
  explicit Pacer(double pace) : period_{1 / pace} {}

  /// The next step is released at `now`, and what came before is forgotten.
  void restart(TimePoint now);

  [[nodiscard]] TimePoint next_release() const;
  void wait_for_release() const;
  void record_step(TimePoint begun, TimePoint ended);

  [[nodiscard]] const DeadlineTally& tally() const { return tally_; }

 private:
  std::chrono::duration<double, std::milli> period_;
  TimePoint start_;
  std::int64_t steps_ = 0;
  DeadlineTally tally_;
};

}  // namespace ltemimo

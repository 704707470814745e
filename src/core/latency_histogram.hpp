#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <ltemimo/timing.hpp>

namespace ltemimo {

/// Counts durations in fixed memory, in bins 1/32 of an octave wide. The mean and the maximum are exact.
/// Anything under 1 ns counts as 1 ns.
class LatencyHistogram {
 public:
  void record(std::chrono::nanoseconds duration);
  LatencyHistogram& operator+=(const LatencyHistogram& other);
  [[nodiscard]] Latency summary() const;
  /// It must not be empty.
  [[nodiscard]] double percentile_ns(double percent) const;

 private:
  static constexpr int bins_per_octave = 32;
  static constexpr int octaves = 40;  // From 1 ns to 18 minutes.

  std::array<std::int64_t, std::size_t{bins_per_octave} * octaves> bins_{};
  std::int64_t count_ = 0;
  double total_ns_ = 0;
  std::int64_t max_ns_ = 0;
};

}  // namespace ltemimo

#pragma once

#include <ltemimo/timing.hpp>

#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

/// Puts the times of CUDA events on the host's clock, through an anchor: an event that the host has watched happen.
class DeviceClock {
 public:
  /// Sets a new anchor on an idle stream if the last is so old that the clocks may have drifted by a microsecond.
  /// False if the stream does not get to it within the timeout.
  [[nodiscard]] bool refresh(cudaStream_t stream, std::chrono::milliseconds timeout);

  /// Of an event that has happened.
  [[nodiscard]] TimePoint time_of(cudaEvent_t event) const;

 private:
  Owned<cudaEvent_t> anchor_ = create_event();
  TimePoint anchor_time_;
};

}  // namespace ltemimo::cuda

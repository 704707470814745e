#include "cuda/streams/device_clock.hpp"

namespace ltemimo::cuda {

using namespace std::chrono_literals;

bool DeviceClock::refresh(cudaStream_t stream, std::chrono::milliseconds timeout) {
  const TimePoint start = TimePoint::clock::now();
  if (start - anchor_time_ < 20ms) return true;  // At 50 parts in a million.
  // The event happened between the last two looks at it. They are far apart only if this thread lost its core.
  for (int attempt = 0; attempt < 3; ++attempt) {
    TimePoint earliest = TimePoint::clock::now();
    require(cudaEventRecord(anchor_.get(), stream), "reading the GPU's clock");
    for (TimePoint asked = TimePoint::clock::now();; asked = TimePoint::clock::now()) {
      if (const cudaError_t status = cudaEventQuery(anchor_.get()); status != cudaErrorNotReady) {
        require(status, "reading the GPU's clock");
        break;
      }
      if (asked - start > timeout) return false;
      earliest = asked;
    }
    anchor_time_ = TimePoint::clock::now();
    if (anchor_time_ - earliest < 10us) break;
  }
  return true;
}

TimePoint DeviceClock::time_of(cudaEvent_t event) const {
  float elapsed_ms = 0;
  require(cudaEventElapsedTime(&elapsed_ms, anchor_.get(), event), "reading a job's times");
  return anchor_time_ + std::chrono::round<TimePoint::duration>(std::chrono::duration<double, std::milli>{elapsed_ms});
}

}  // namespace ltemimo::cuda

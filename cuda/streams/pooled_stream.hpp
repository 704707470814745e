#pragma once

#include <array>
#include <atomic>
#include <ltemimo/streams.hpp>

#include "cuda/streams/device_clock.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

/// One stream of a pool, with its buffers and its job. What it is given outlives it.
class PooledStream {
 public:
  PooledStream(const StreamPoolOptions& options, const StreamPool::Kernels& kernels, int index);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] bool busy() const { return busy_; }
  [[nodiscard]] std::span<std::byte> input() const { return {host_input_.get(), options_.input_bytes}; }
  [[nodiscard]] std::span<const std::byte> output() const { return {host_output_.get(), options_.output_bytes}; }

  /// Later launches replay it.
  void record_graph();

  void launch();

  /// False if the job has not ended within the timeout.
  [[nodiscard]] bool wait();

  /// Of the job that was last waited for.
  [[nodiscard]] const JobTimes& times() const { return times_; }
  /// The same, at the detailed level.
  [[nodiscard]] DeviceTimes device_times(const DeviceClock& clock) const;

 private:
  [[nodiscard]] TimePoint now_if_timed() const;
  void enqueue(bool capturing);
  [[nodiscard]] bool is_idle() const;
  void finish();

  const StreamPoolOptions& options_;
  const StreamPool::Kernels& kernels_;
  int index_;
  std::string job_range_ = options_.name + " job";
  std::string enqueue_range_ = options_.name + " enqueue";
  std::string wait_range_ = options_.name + " wait";
  Owned<cudaStream_t> stream_ = create_stream(options_.urgent);
  PinnedBuffer host_input_ = allocate_pinned(options_.input_bytes);
  PinnedBuffer host_output_ = allocate_pinned(options_.output_bytes);
  DeviceBuffer device_input_ = allocate_device(options_.input_bytes);
  DeviceBuffer device_output_ = allocate_device(options_.output_bytes);
  std::array<Owned<cudaEvent_t>, 4> events_;  // As in DeviceTimes; null below the detailed level.
  Owned<cudaGraphExec_t> graph_;
  bool busy_ = false;
  JobTimes times_;
  std::uint64_t open_range_ = 0;
  std::atomic<bool> done_{true};
};

}  // namespace ltemimo::cuda

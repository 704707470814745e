#pragma once

#include <chrono>
#include <functional>
#include <ltemimo/engine.hpp>
#include <span>
#include <string>
#include <vector>

#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

struct StreamPoolOptions {
  std::string name;  ///< For error messages.
  int streams = 1;
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
  LaunchMode launch_mode = LaunchMode::graph;
  std::chrono::milliseconds timeout{30'000};
  bool urgent = false;  ///< As for `create_stream`.
};

/// Where one stream's kernels run, and their buffers on the device.
struct StreamContext {
  int index;
  cudaStream_t stream;
  std::byte* input;
  std::byte* output;
};

/// Streams that each run one job at a time: an upload from the stream's pinned input, some kernels, a download to its
/// pinned output, and a callback. Use it from one thread at a time.
class StreamPool {
 public:
  /// Enqueues a job's kernels. It must do the same on every call for a stream, since a graph records it only once.
  using Kernels = std::function<void(const StreamContext&)>;

  /// Runs each stream on an input of zeros, so that nothing is left to load or allocate later.
  StreamPool(StreamPoolOptions options, Kernels kernels);
  StreamPool(const StreamPool&) = delete;
  StreamPool& operator=(const StreamPool&) = delete;
  /// If `drain` fails it leaks what the device may still touch, since to free that would be to wait for it.
  ~StreamPool();

  [[nodiscard]] int size() const { return options_.streams; }

  // For a stream that has no job in flight.
  [[nodiscard]] std::span<std::byte> input(int stream);
  [[nodiscard]] std::span<const std::byte> output(int stream) const;
  void launch(int stream);

  /// For a stream that has. The result is the time from the `launch` call to the callback.
  /// @throws DeviceError if the device fails, or the job has not ended within the timeout.
  std::chrono::nanoseconds wait(int stream);

  /// Whether a stream of any pool has timed out and is still busy. Freeing GPU memory would then wait for it.
  [[nodiscard]] static bool any_stream_hangs() noexcept;

  /// Waits for every stream to fall idle or fail. False if one does neither in time, and at once after a timeout
  /// here or while `any_stream_hangs`.
  bool drain() noexcept;

 private:
  struct Lane;

  void add_lane();
  void enqueue(Lane& lane);
  void record_graph(Lane& lane);
  void give_up_on(const Lane& lane) noexcept;
  void leak_unless_drained() noexcept;

  StreamPoolOptions options_;
  Kernels kernels_;
  int device_ = current_device();
  bool hung_ = false;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace ltemimo::cuda

#pragma once

// The stream pool, for anyone's kernels. It knows nothing of radio, and this header needs none of CUDA's.

#include <chrono>
#include <cstddef>
#include <functional>
#include <ltemimo/errors.hpp>
#include <ltemimo/job_modes.hpp>
#include <ltemimo/timing.hpp>
#include <memory>
#include <span>
#include <string>

struct CUstream_st;  // A cudaStream_t points to one.

#pragma GCC visibility push(default)
namespace ltemimo {

struct StreamPoolOptions {
  std::string name = "Pool";  ///< For NVTX ranges and error messages.
  int streams = 4;            ///< 1 to 1,024.
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
  LaunchMode launch_mode = LaunchMode::graph;
  Completion completion = Completion::callback;
  TimingLevel timing = TimingLevel::basic;
  std::chrono::milliseconds timeout{30'000};
  bool urgent = false;  ///< Its kernels' blocks start before those of streams that are not.
};

/// Where one stream's kernels run, and their buffers on the device.
struct StreamContext {
  int index;
  CUstream_st* stream;
  std::byte* input;
  std::byte* output;
};

/// Streams that each run one job at a time: an upload from the stream's pinned input, some kernels, a download to its
/// pinned output, and a callback. It keeps the GPU that was current when it was made. Use it from one thread at a time.
class StreamPool {
 public:
  /// Enqueues a job's kernels, and returns `cudaGetLastError()`: each copy of the CUDA runtime sees only its own.
  /// It must do the same on every call for a stream, since a graph records it only once.
  using Kernels = std::function<int(const StreamContext&)>;

  /// Runs each stream on an input of zeros, so that nothing is left to load or allocate later.
  /// @throws InputError, NoGpuError, DeviceError
  StreamPool(StreamPoolOptions options, Kernels kernels);
  StreamPool(StreamPool&&) noexcept;
  StreamPool& operator=(StreamPool&&) noexcept;
  /// If `drain` fails it leaks what the device may still touch, since to free that would be to wait for it.
  ~StreamPool();

  [[nodiscard]] int size() const;

  /// Whether the stream has a job that has been launched and not yet waited for.
  [[nodiscard]] bool busy(int stream) const;

  // These three throw `Error` if the stream is busy.
  [[nodiscard]] std::span<std::byte> input(int stream);
  [[nodiscard]] std::span<const std::byte> output(int stream) const;
  void launch(int stream);

  /// Waits for a busy stream's job. With timing off, the result is all zeros.
  /// @throws DeviceError if the device fails, or TimeoutError if the job has not ended within the timeout.
  JobTimes wait(int stream);

  /// Waits for every stream to fall idle or fail, after which the kernels' own memory may be freed. False, at once or
  /// after the timeout, if a stream of any pool has timed out and is still running: to free memory would wait for it.
  [[nodiscard]] bool drain() noexcept;

 private:
  class State;
  struct Leave {
    void operator()(State* state) const noexcept;
  };
  std::unique_ptr<State, Leave> state_;
};

}  // namespace ltemimo
#pragma GCC visibility pop

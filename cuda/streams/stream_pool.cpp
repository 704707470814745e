#include "cuda/streams/stream_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ltemimo/errors.hpp>
#include <mutex>
#include <thread>
#include <tuple>

#include "core/spin.hpp"

namespace ltemimo::cuda {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

namespace {

/// Streams that have timed out. They are never destroyed, and nor is this, which static objects' destructors may need.
struct Abandoned {
  std::mutex mutex;
  std::vector<cudaStream_t> streams;
};

Abandoned& abandoned() {
  static auto* const instance = new Abandoned;
  return *instance;
}

bool is_busy(cudaStream_t stream) { return cudaStreamQuery(stream) == cudaErrorNotReady; }

}  // namespace

struct StreamPool::Lane {
  int index = 0;
  Owned<cudaStream_t> stream;
  PinnedBuffer host_input;
  PinnedBuffer host_output;
  DeviceBuffer device_input;
  DeviceBuffer device_output;
  Owned<cudaGraphExec_t> graph;
  Clock::time_point launched;
  Clock::time_point finished;
  std::atomic<bool> done{true};

  /// A host function may make no CUDA call and holds up its stream, so it only takes the time and signals.
  static void finish(void* lane) {
    static_cast<Lane*>(lane)->finished = Clock::now();
    static_cast<Lane*>(lane)->done.store(true, std::memory_order_release);
  }
};

StreamPool::StreamPool(StreamPoolOptions options, Kernels kernels)
    : options_{std::move(options)}, kernels_{std::move(kernels)} {
  try {
    while (std::ssize(lanes_) < size()) add_lane();
  } catch (...) {
    leak_unless_drained();
    throw;
  }
}

StreamPool::~StreamPool() { leak_unless_drained(); }

void StreamPool::leak_unless_drained() noexcept {
  if (drain()) return;
  for (std::unique_ptr<Lane>& lane : lanes_) std::ignore = lane.release();
}

void StreamPool::add_lane() {
  Lane& lane = *lanes_.emplace_back(std::make_unique<Lane>());
  lane.index = static_cast<int>(lanes_.size()) - 1;
  lane.stream = create_stream(options_.urgent);
  lane.host_input = allocate_pinned(options_.input_bytes);
  lane.host_output = allocate_pinned(options_.output_bytes);
  lane.device_input = allocate_device(options_.input_bytes);
  lane.device_output = allocate_device(options_.output_bytes);
  // The whole output comes back, however little of it a job writes.
  if (lane.device_output)
    require(cudaMemsetAsync(lane.device_output.get(), 0, options_.output_bytes, lane.stream.get()),
            "clearing a buffer");

  launch(lane.index);
  wait(lane.index);
  if (options_.launch_mode == LaunchMode::graph) {
    record_graph(lane);
    launch(lane.index);
    wait(lane.index);
  }
}

void StreamPool::enqueue(Lane& lane) {
  cudaStream_t stream = lane.stream.get();
  if (lane.device_input) {
    require(cudaMemcpyAsync(lane.device_input.get(), lane.host_input.get(), options_.input_bytes,
                            cudaMemcpyHostToDevice, stream),
            "uploading a job");
  }
  kernels_({lane.index, stream, lane.device_input.get(), lane.device_output.get()});
  require(cudaGetLastError(), "launching a job's kernels");
  if (lane.device_output) {
    require(cudaMemcpyAsync(lane.host_output.get(), lane.device_output.get(), options_.output_bytes,
                            cudaMemcpyDeviceToHost, stream),
            "downloading a job");
  }
  require(cudaLaunchHostFunc(stream, &Lane::finish, &lane), "enqueueing a job's callback");
}

void StreamPool::record_graph(Lane& lane) {
  // Thread-local capture leaves other threads free to use CUDA meanwhile.
  require(cudaStreamBeginCapture(lane.stream.get(), cudaStreamCaptureModeThreadLocal), "recording a graph");
  Owned<cudaGraph_t> graph;
  const auto end_capture = [&] {
    cudaGraph_t recorded = nullptr;
    const cudaError_t status = cudaStreamEndCapture(lane.stream.get(), &recorded);
    graph.reset(recorded);
    return status;
  };
  try {
    enqueue(lane);
  } catch (...) {
    end_capture();
    throw;
  }
  require(end_capture(), "recording a graph");
  cudaGraphExec_t executable = nullptr;
  require(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "instantiating a graph");
  lane.graph.reset(executable);
}

std::span<std::byte> StreamPool::input(int stream) { return {lanes_[stream]->host_input.get(), options_.input_bytes}; }

std::span<const std::byte> StreamPool::output(int stream) const {
  return {lanes_[stream]->host_output.get(), options_.output_bytes};
}

void StreamPool::launch(int stream) {
  const DeviceScope scope{device_};
  Lane& lane = *lanes_[stream];
  lane.done.store(false, std::memory_order_relaxed);
  lane.launched = Clock::now();
  if (lane.graph) {
    require(cudaGraphLaunch(lane.graph.get(), lane.stream.get()), "launching a job's graph");
  } else {
    enqueue(lane);
  }
}

std::chrono::nanoseconds StreamPool::wait(int stream) {
  Lane& lane = *lanes_[stream];
  const Clock::time_point start = Clock::now();
  const auto done = [&] { return lane.done.load(std::memory_order_acquire); };
  // A healthy job ends sooner than a sleeping thread wakes.
  spin_until(done, 2ms);
  while (!done()) {
    // After a device error the callback never runs, so the stream itself must be asked.
    if (const cudaError_t status = cudaStreamQuery(lane.stream.get()); status != cudaErrorNotReady)
      require(status, "running a job");
    if (Clock::now() - start > options_.timeout && !done()) {
      give_up_on(lane);
      throw DeviceError{
          fmt::format("{} stream {} has not answered for {} ms. The GPU or its driver has hung, or the timeout is too "
                      "short for this job.",
                      options_.name, stream, options_.timeout.count())};
    }
    std::this_thread::sleep_for(50us);
  }
  return lane.finished - lane.launched;
}

void StreamPool::give_up_on(const Lane& lane) noexcept {
  hung_ = true;
  const std::scoped_lock lock{abandoned().mutex};
  abandoned().streams.push_back(lane.stream.get());
}

bool StreamPool::any_stream_hangs() noexcept {
  const std::scoped_lock lock{abandoned().mutex};
  return std::ranges::any_of(abandoned().streams, is_busy);
}

bool StreamPool::drain() noexcept {
  if (any_stream_hangs()) return false;
  const Clock::time_point start = Clock::now();
  for (const std::unique_ptr<Lane>& lane : lanes_) {
    while (!hung_ && lane->stream && is_busy(lane->stream.get())) {
      if (Clock::now() - start > options_.timeout) give_up_on(*lane);
      std::this_thread::sleep_for(50us);
    }
  }
  return !hung_;
}

}  // namespace ltemimo::cuda

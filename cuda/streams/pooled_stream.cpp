#include "cuda/streams/pooled_stream.hpp"

#include <algorithm>
#include <thread>

#include "core/spin.hpp"
#include "cuda/streams/nvtx.hpp"

namespace ltemimo::cuda {

using namespace std::chrono_literals;

PooledStream::PooledStream(const StreamPoolOptions& options, const StreamPool::Kernels& kernels, int index)
    : options_{options}, kernels_{kernels}, index_{index} {
  if (options_.timing == TimingLevel::detailed) std::ranges::generate(events_, create_event);
  // The whole output comes back, however little of it a job writes.
  if (device_output_)
    require(cudaMemsetAsync(device_output_.get(), 0, options_.output_bytes, stream()), "clearing a buffer");
}

TimePoint PooledStream::now_if_timed() const {
  return options_.timing == TimingLevel::off ? TimePoint{} : TimePoint::clock::now();
}

void PooledStream::enqueue(bool capturing) {
  const auto mark = [&](int stage) {
    if (!events_[stage]) return;
    // Without the flag, a capture takes the event for a dependency, and nothing records it.
    require(cudaEventRecordWithFlags(events_[stage].get(), stream(), capturing ? cudaEventRecordExternal : 0),
            "timing a job");
  };
  mark(0);
  if (device_input_) {
    require(
        cudaMemcpyAsync(device_input_.get(), host_input_.get(), options_.input_bytes, cudaMemcpyHostToDevice, stream()),
        "uploading a job");
  }
  mark(1);
  require(static_cast<cudaError_t>(kernels_({index_, stream(), device_input_.get(), device_output_.get()})),
          "launching a job's kernels");
  mark(2);
  if (device_output_) {
    require(cudaMemcpyAsync(host_output_.get(), device_output_.get(), options_.output_bytes, cudaMemcpyDeviceToHost,
                            stream()),
            "downloading a job");
  }
  mark(3);
  if (options_.completion == Completion::callback) {
    const auto callback = [](void* pooled) { static_cast<PooledStream*>(pooled)->finish(); };
    require(cudaLaunchHostFunc(stream(), callback, this), "enqueueing a job's callback");
  }
}

/// A host function may make no CUDA call and holds up its stream, so this only takes the time and signals.
void PooledStream::finish() {
  times_.finished = now_if_timed();
  nvtxDomainRangeEnd(nvtx_domain(), open_range_);
  done_.store(true, std::memory_order_release);
}

void PooledStream::record_graph() {
  graph_ = capture_graph(stream(), [this] { enqueue(true); });
}

void PooledStream::launch() {
  const nvtxEventAttributes_t event = nvtx_event(job_range_, index_);
  open_range_ = nvtxDomainRangeStartEx(nvtx_domain(), &event);
  const NvtxScope range{enqueue_range_, index_};
  done_.store(false, std::memory_order_relaxed);
  times_.launched = now_if_timed();
  if (graph_) {
    require(cudaGraphLaunch(graph_.get(), stream()), "launching a job's graph");
  } else {
    enqueue(false);
  }
  times_.enqueued = now_if_timed();
  busy_ = true;
}

bool PooledStream::is_idle() const {
  const cudaError_t status = cudaStreamQuery(stream());
  if (status != cudaErrorNotReady) require(status, "running a job");
  return status == cudaSuccess;
}

bool PooledStream::wait() {
  const NvtxScope range{wait_range_, index_};
  const bool polling = options_.completion == Completion::polling;
  const auto called_back = [&] { return done_.load(std::memory_order_acquire); };
  const auto done = [&] {
    if (polling && !called_back() && is_idle()) finish();
    return called_back();
  };
  times_.waited = {};
  if (!done()) {
    const TimePoint start = TimePoint::clock::now();
    // A healthy job ends sooner than a sleeping thread wakes.
    spin_until(done, 2ms);
    while (!done()) {
      std::ignore = is_idle();  // After a device error the callback never runs, and this throws.
      if (TimePoint::clock::now() - start > options_.timeout && !done()) return false;
      std::this_thread::sleep_for(50us);
    }
    if (options_.timing != TimingLevel::off) times_.waited = TimePoint::clock::now() - start;
  }
  busy_ = false;
  return true;
}

DeviceTimes PooledStream::device_times(const DeviceClock& clock) const {
  // The error of the anchor must not put an effect before its cause.
  const auto at = [&](int stage) {
    return std::clamp(clock.time_of(events_[stage].get()), times_.launched, times_.finished);
  };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace ltemimo::cuda

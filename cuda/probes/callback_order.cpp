#include "cuda/probes/callback_order.hpp"

#include <fmt/format.h>

#include <atomic>

#include "cuda/probes/kernels.hpp"
#include "cuda/probes/probe_job.hpp"
#include "cuda/streams/hung_streams.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {
namespace {

constexpr int streams = 8;
constexpr int queued_jobs = 32;

/// Job n, from 1, raises a counter on the device to n, downloads it, and calls back.
class CountingStream {
 public:
  explicit CountingStream(LaunchMode launch) {
    require(cudaMemsetAsync(counter_.get(), 0, sizeof(int), stream()), "clearing a counter");
    for (int job = 0; job <= queued_jobs; ++job) tickets_[job] = {this, job};
    if (launch == LaunchMode::graph) graph_ = capture_graph(stream(), [&] { enqueue(tickets_[0]); });
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void launch(int job) {
    if (!graph_) return enqueue(tickets_[job]);
    require(cudaGraphLaunch(graph_.get(), stream()), "launching a graph");
  }

  void check() const {
    if (calls_ != queued_jobs)
      throw ProbeFault{StreamCause::wrong_callbacks,
                       fmt::format("{} jobs on a stream made {} callbacks.", queued_jobs, calls_.load())};
    if (misplaced_)
      throw ProbeFault{StreamCause::wrong_callbacks,
                       "A callback ran out of its stream's order, or before its job's download."};
  }

 private:
  struct Ticket {
    CountingStream* owner;
    int job;  // 0 in a graph, which has one ticket for all its launches.
  };

  void enqueue(Ticket& ticket) {
    require(launch_increment(stream(), reinterpret_cast<int*>(counter_.get())), "launching a kernel");
    require(cudaMemcpyAsync(downloaded_.get(), counter_.get(), sizeof(int), cudaMemcpyDeviceToHost, stream()),
            "downloading a counter");
    require(cudaLaunchHostFunc(stream(), &called_back, &ticket), "enqueueing a callback");
  }

  static void called_back(void* ticket) {
    const auto [owner, job] = *static_cast<Ticket*>(ticket);
    const int call = ++owner->calls_;
    if (*reinterpret_cast<const int*>(owner->downloaded_.get()) != call || (job != 0 && job != call))
      owner->misplaced_ = true;
  }

  Owned<cudaStream_t> stream_ = create_stream(false);
  DeviceBuffer counter_ = allocate_device(sizeof(int));
  PinnedBuffer downloaded_ = allocate_pinned(sizeof(int));
  Owned<cudaGraphExec_t> graph_;
  std::array<Ticket, queued_jobs + 1> tickets_{};
  std::atomic<int> calls_{0};
  std::atomic<bool> misplaced_{false};
};

}  // namespace

void check_callback_order(LaunchMode launch) {
  // After a fault they are left to the end of the process: callbacks may still come, and to free memory might hang.
  std::array<CountingStream*, streams> all{};
  for (CountingStream*& each : all) each = new CountingStream{launch};
  for (int job = 1; job <= queued_jobs; ++job) {
    for (CountingStream* each : all) each->launch(job);
  }
  const TimePoint deadline = TimePoint::clock::now() + probe_timeout;
  for (const CountingStream* each : all) {
    while (is_running(each->stream())) {
      if (TimePoint::clock::now() < deadline) continue;
      abandon(each->stream());
      throw TimeoutError{
          fmt::format("A stream has not finished {} short jobs in {} s.", queued_jobs, probe_timeout.count())};
    }
    require(cudaStreamQuery(each->stream()), "running a job");
    each->check();
  }
  for (const CountingStream* each : all) delete each;
}

}  // namespace ltemimo::cuda

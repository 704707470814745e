#include "cuda/cuda_executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/away_from_core.hpp"
#include "cuda/cuda_readout.hpp"
#include "cuda/interrupt_core.hpp"
#include "cuda/streams/hung_streams.hpp"

namespace ltemimo::cuda {
namespace {

/// One kind of job, dealt to its streams in turn.
class JobQueue {
 public:
  JobQueue(StreamPoolOptions options, StreamPool::Kernels kernels, JobLog& log)
      : pool_{std::move(options), std::move(kernels)}, running_(pool_.size()), log_{log} {}

  void submit(const Job& job) {
    const int stream = std::exchange(next_, (next_ + 1) % pool_.size());
    retire(stream);
    std::memcpy(pool_.input(stream).data(), job.input.data(), job.input.size());
    pool_.launch(stream);
    running_[stream] = &job;
  }

  void wait(const Job& job) {
    if (const auto found = std::ranges::find(running_, &job); found != running_.end())
      retire(static_cast<int>(found - running_.begin()));
  }

  [[nodiscard]] StreamPool& pool() { return pool_; }

 private:
  void retire(int stream) {
    const Job* job = running_[stream];
    if (job == nullptr) return;
    log_job(log_, *job, stream, pool_.wait(stream));
    if (!job->output.empty()) std::memcpy(job->output.data(), pool_.output(stream).data(), job->output.size());
    running_[stream] = nullptr;
  }

  StreamPool pool_;
  std::vector<const Job*> running_;  // [stream]
  JobLog& log_;
  int next_ = 0;
};

/// Everything that the device may be using.
struct Resources {
  RadioKernels kernels;
  CudaReadout readout{kernels};
  std::array<std::unique_ptr<JobQueue>, queue_count> queues{};  // Null if the direction is off.

  std::unique_ptr<JobQueue>& operator[](Queue queue) { return queues[static_cast<int>(queue)]; }
};

/// To free anything is to wait for the whole device, so after a hang nothing is freed.
struct FreeUnlessHung {
  void operator()(Resources* resources) const noexcept {
    const auto drained = [](const auto& queue) { return !queue || queue->pool().drain(); };
    if (!any_stream_hangs() && std::ranges::all_of(resources->queues, drained)) delete resources;
  }
};

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(const Workload& workload, const EngineOptions& options, ThreadPool& threads)
      : log_{make_job_log(workload, {options.downlink_streams, options.uplink_streams}, options)},
        resources_{new Resources{RadioKernels{workload, threads}}} {
    const auto add = [&](Queue queue, std::size_t input_bytes, std::size_t output_bytes, StreamPool::Kernels kernels) {
      const PoolLayout& layout = log_.pools()[static_cast<int>(queue)];
      // The MAC waits for the others, while the fading has a whole epoch.
      const bool urgent = queue != Queue::fading;
      (*resources_)[queue] = std::make_unique<JobQueue>(
          StreamPoolOptions{layout.name, layout.streams, input_bytes, output_bytes, options.launch_mode,
                            options.completion, options.timing, options.stream_timeout, urgent},
          std::move(kernels), log_);
    };
    add(Queue::fading, workload.fading_input_bytes(), 0, resources_->kernels.fading());
    for (const Direction direction : directions) {
      const Queue queue = queue_of(direction);
      if (workload.layouts[direction]) {
        add(queue, workload.input_bytes(direction), workload.output_bytes(direction),
            resources_->kernels.phy(direction, log_.pools()[static_cast<int>(queue)].streams));
      }
    }
    if (options.completion == Completion::callback) place_threads(workload, threads);
  }

  [[nodiscard]] bool runs_by_itself() const override { return true; }
  void submit(const Job& job) override {
    const AwayFromCore away{shunned_core_};
    (*resources_)[job.queue]->submit(job);
  }
  void wait(const Job& job) override {
    const AwayFromCore away{shunned_core_};
    (*resources_)[job.queue]->wait(job);
  }
  void follow_news(Tti now) override { resources_->kernels.follow_news(now); }
  [[nodiscard]] SceneMemory& memory() override { return resources_->kernels.memory(); }
  [[nodiscard]] Readout* readout() override { return &resources_->readout; }
  [[nodiscard]] JobLog& log() override { return log_; }

 private:
  void place_threads(const Workload& workload, ThreadPool& threads) {
    // With the MAC in the jobs, one core is enough for the enqueue calls and the callbacks.
    const bool mac_in_jobs = !workload.macs.downlink.empty() || !workload.macs.uplink.empty();
    const std::optional<VacatedCore> vacated = vacate_interrupt_core(mac_in_jobs ? 1 : threads.threads() + 1);
    if (!vacated) return;
    if (vacated->other_cores > threads.threads()) return threads.keep_off(vacated->core);
    shunned_core_ = vacated->core;
  }

  int shunned_core_ = -1;
  JobLog log_;
  std::unique_ptr<Resources, FreeUnlessHung> resources_;
};

}  // namespace

std::string device_name() {
  require_gpu();
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, current_device()), "reading the GPU's properties");
  if (properties.major * 10 + properties.minor < 75) {
    throw NoGpuError{fmt::format("The {} has compute capability {}.{}, and 7.5 or later is needed.", properties.name,
                                 properties.major, properties.minor)};
  }
  return properties.name;
}

int gpu_in_use() { return current_device(); }

void use_gpu(int number) {
  require_gpu();
  int count = 0;
  require(cudaGetDeviceCount(&count), "counting the GPUs");
  require(cudaSetDevice(number % count), "choosing a GPU");
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return free;
}

std::unique_ptr<Executor> make_executor(const Workload& workload, const EngineOptions& options, ThreadPool& threads) {
  return std::make_unique<CudaExecutor>(workload, options, threads);
}

}  // namespace ltemimo::cuda

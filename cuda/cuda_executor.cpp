#include "cuda/cuda_executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include <utility>

#include "cuda/blas.hpp"
#include "cuda/cuda_launcher.hpp"
#include "cuda/streams/stream_pool.hpp"

namespace ltemimo::cuda {
namespace {

class DeviceMemory final : public Memory {
 public:
  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(allocate_device(bytes)).get(); }

  const std::byte* share(std::span<const std::byte> data) override {
    std::byte* copy = allocate(data.size());
    require(cudaMemcpyAsync(copy, data.data(), data.size(), cudaMemcpyHostToDevice, cudaStreamPerThread),
            "uploading the channel");
    require(cudaStreamSynchronize(cudaStreamPerThread), "uploading the channel");
    return copy;
  }

 private:
  std::vector<DeviceBuffer> buffers_;
};

/// One kind of job, dealt to its streams in turn.
class JobQueue {
 public:
  JobQueue(StreamPoolOptions options, StreamPool::Kernels kernels)
      : pool_{std::move(options), std::move(kernels)}, running_(pool_.size()), latency_(pool_.size()) {}

  void submit(const Job& job) {
    const int stream = std::exchange(next_, (next_ + 1) % pool_.size());
    retire(stream);
    std::ranges::copy(job.input, pool_.input(stream).begin());
    pool_.launch(stream);
    running_[stream] = &job;
  }

  void wait(const Job& job) {
    if (const auto found = std::ranges::find(running_, &job); found != running_.end())
      retire(static_cast<int>(found - running_.begin()));
  }

  [[nodiscard]] StreamPool& pool() { return pool_; }
  [[nodiscard]] std::span<const LatencyHistogram> latency() const { return latency_; }

 private:
  void retire(int stream) {
    const Job* job = running_[stream];
    if (job == nullptr) return;
    const std::chrono::nanoseconds latency = pool_.wait(stream);
    if (job->timed) latency_[stream].record(latency);
    std::ranges::copy(pool_.output(stream), job->output.begin());
    running_[stream] = nullptr;
  }

  StreamPool pool_;
  std::vector<const Job*> running_;  // [stream]
  std::vector<LatencyHistogram> latency_;
  int next_ = 0;
};

/// Everything that the device may be using.
struct Resources {
  DeviceMemory memory;
  PerDirection<std::vector<Blas>> blas;             // [stream]
  std::array<std::unique_ptr<JobQueue>, 3> queues;  // [Queue]; null if the direction is off.

  std::unique_ptr<JobQueue>& operator[](Queue queue) { return queues[static_cast<int>(queue)]; }
};

/// To free anything is to wait for the whole device, so after a hang nothing is freed.
struct FreeUnlessHung {
  void operator()(Resources* resources) const noexcept {
    const auto drained = [](const auto& queue) { return !queue || queue->pool().drain(); };
    if (!StreamPool::any_stream_hangs() && std::ranges::all_of(resources->queues, drained)) delete resources;
  }
};

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(const Workload& workload, const EngineOptions& options) : resources_{new Resources} {
    const PerDirection<DirectionView> views = workload.scene.place(resources_->memory);
    (*resources_)[Queue::fading] = std::make_unique<JobQueue>(
        StreamPoolOptions{"The fading", 1, workload.fading_input_bytes(), 0, options.launch_mode,
                          options.stream_timeout, false},
        [channel = views.downlink.channel, max_samples = workload.max_samples](const StreamContext& context) {
          CudaLauncher{context.stream, nullptr}.fading(channel, reinterpret_cast<const FadingHeader*>(context.input),
                                                       max_samples);
        });
    for (const Direction direction : directions) {
      if (const auto& shape = workload.shapes[direction]) add_direction(views[direction], *shape, options);
    }
  }

  void submit(const Job& job) override { (*resources_)[job.queue]->submit(job); }
  void wait(const Job& job) override { (*resources_)[job.queue]->wait(job); }

  [[nodiscard]] std::span<const LatencyHistogram> latency(Direction direction) const override {
    const std::unique_ptr<JobQueue>& queue = (*resources_)[queue_of(direction)];
    return queue ? queue->latency() : std::span<const LatencyHistogram>{};
  }

 private:
  void add_direction(const DirectionView& view, const JobShape& shape, const EngineOptions& options) {
    const bool downlink = view.direction == Direction::downlink;
    const int streams = downlink ? options.downlink_streams : options.uplink_streams;
    std::vector<JobWorkspace> workspaces(streams);
    for (JobWorkspace& workspace : workspaces)
      workspace = shape.workspace(resources_->memory.allocate(shape.workspace_bytes()));

    const auto kernels = [view, shape, workspaces,
                          &blas = resources_->blas[view.direction]](const StreamContext& context) {
      const bool multiplies = view.channel.size.has_distant_links();
      if (multiplies && context.index == std::ssize(blas))
        blas.emplace_back(context.stream);  // In the stream's first run.
      const CudaLauncher launcher{context.stream, multiplies ? blas[context.index].handle() : nullptr};
      const JobView job{view, shape.input(context.input), shape.output(context.output), workspaces[context.index]};
      launcher.receivers(job);
      launcher.measurements(job, shape);
    };
    // The MAC waits for these jobs, while the fading has a whole epoch.
    (*resources_)[queue_of(view.direction)] = std::make_unique<JobQueue>(
        StreamPoolOptions{downlink ? "Downlink" : "Uplink", streams, shape.input_bytes(), shape.output_bytes(),
                          options.launch_mode, options.stream_timeout, true},
        kernels);
  }

  std::unique_ptr<Resources, FreeUnlessHung> resources_;
};

}  // namespace

std::string device_name() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    throw NoGpuError{fmt::format("CUDA finds no GPU: {}.", cudaGetErrorString(status))};
  }
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, current_device()), "reading the GPU's properties");
  if (properties.major * 10 + properties.minor < 75) {
    throw NoGpuError{fmt::format("The {} has compute capability {}.{}, and 7.5 or later is needed.", properties.name,
                                 properties.major, properties.minor)};
  }
  return properties.name;
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return free;
}

std::unique_ptr<Executor> make_executor(const Workload& workload, const EngineOptions& options,
                                        ThreadPool& /*threads*/) {
  return std::make_unique<CudaExecutor>(workload, options);
}

}  // namespace ltemimo::cuda

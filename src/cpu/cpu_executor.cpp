#include "cpu/cpu_executor.hpp"

#include <chrono>
#include <vector>

#include "core/buffer.hpp"
#include "core/pack.hpp"
#include "cpu/cpu_stages.hpp"

namespace ltemimo {
namespace {

class HostMemory final : public SceneMemory {
 public:
  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(bytes).data(); }
  const std::byte* share(std::span<const std::byte> data) override { return data.data(); }
  void refresh(std::span<const std::span<const std::byte>> /*parts*/) override {}

 private:
  std::vector<Buffer<std::byte>> buffers_;
};

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(const Workload& workload, const EngineOptions& options, ThreadPool& threads,
              std::unique_ptr<SceneMemory> memory)
      : threads_{threads},
        memory_{std::move(memory)},
        shapes_{workload.shapes},
        max_samples_{workload.max_samples},
        views_{workload.scene.place(*memory_)},
        log_{make_job_log(workload, {1, 1}, options)},
        detailed_{options.timing == TimingLevel::detailed} {
    for (const Direction direction : directions) {
      if (const auto& shape = shapes_[direction])
        workspaces_[direction] = shape->workspace(memory_->allocate(shape->workspace_bytes()));
    }
  }

  void submit(const Job& job) override {
    const TimePoint start = TimePoint::clock::now();
    compute(job);
    const TimePoint end = TimePoint::clock::now();
    // There is nothing to enqueue or copy, and the host is held for the whole job.
    JobTimes times{.launched = start, .enqueued = start, .finished = end, .waited = end - start};
    if (detailed_) times.device = {.started = start, .uploaded = start, .computed = end, .downloaded = end};
    log_job(log_, job, 0, times);
  }

  void wait(const Job& /*job*/) override {}
  void refresh(const Changes& changes) override { memory_->refresh(changes); }

  [[nodiscard]] const JobLog& log() const override { return log_; }

 private:
  void compute(const Job& job) {
    if (job.queue == Queue::fading) return stages_.fading(threads_, views_.fading, job.input.data(), max_samples_);
    const Direction direction = job.queue == Queue::downlink ? Direction::downlink : Direction::uplink;
    const JobShape& shape = shapes_[direction].value();
    const JobView view{views_.jobs[direction], shape.input(job.input.data()), shape.output(job.output.data()),
                       workspaces_[direction]};
    stages_.receivers(threads_, view);
    stages_.measurements(threads_, view, shape);
  }

  ThreadPool& threads_;
  CpuStages stages_ = cpu_stages();
  std::unique_ptr<SceneMemory> memory_;
  PerDirection<std::optional<JobShape>> shapes_;
  int max_samples_;
  SceneViews views_;
  PerDirection<JobWorkspace> workspaces_{};
  JobLog log_;
  bool detailed_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(const Workload& workload, const EngineOptions& options,
                                            ThreadPool& threads) {
  return make_cpu_executor_in(std::make_unique<HostMemory>(), workload, options, threads);
}

std::unique_ptr<Executor> make_cpu_executor_in(std::unique_ptr<SceneMemory> memory, const Workload& workload,
                                               const EngineOptions& options, ThreadPool& threads) {
  return std::make_unique<CpuExecutor>(workload, options, threads, std::move(memory));
}

std::string cpu_instruction_set() { return uses_avx2() ? "AVX2" : "portable"; }

}  // namespace ltemimo

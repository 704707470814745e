#include "cpu/cpu_executor.hpp"

#include <chrono>
#include <vector>

#include "core/buffer.hpp"
#include "core/pack.hpp"
#include "cpu/cpu_stages.hpp"
#include "mac/admission.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo {
namespace {

class HostMemory final : public SceneMemory {
 public:
  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(bytes).data(); }
  const std::byte* share(std::span<const std::byte> data) override { return data.data(); }
  void refresh(Parts /*parts*/, std::optional<int> /*thread*/) override {}
  void fetch(std::span<const std::span<std::byte>> /*parts*/, std::optional<int> /*thread*/) override {}

 private:
  std::vector<Buffer<std::byte>> buffers_;
};

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(const Workload& workload, const EngineOptions& options, ThreadPool& threads,
              std::unique_ptr<SceneMemory> memory)
      : workload_{workload},
        threads_{threads},
        memory_{std::move(memory)},
        drops_(workload.drops()),
        log_{make_job_log(workload, {1, 1}, options)},
        detailed_{options.timing == TimingLevel::detailed} {
    for (int drop = 0; drop < workload.drops(); ++drop) {
      for (const auto& scenes : workload.scenes)
        drops_[drop].carriers.push_back(Scene::place({&scenes[drop], 1}, *memory_));
      for (const Direction direction : directions) {
        if (workload.runs_mac(direction))
          drops_[drop].macs[direction] = NetworkMac::place({&workload.macs[direction][drop], 1}, *memory_).front();
      }
      if (workload.runs_mac(Direction::downlink) && workload.runs_mac(Direction::uplink))
        share_pdcch(drops_[drop].macs.downlink, drops_[drop].macs.uplink);
    }
    for (const Direction direction : directions) {
      if (!workload.layouts[direction]) continue;
      workspaces_[direction] = memory_->allocate(workload.layouts[direction]->workspace_bytes() / workload.drops());
      inner_[direction] = memory_->allocate(workload.inner_bytes(direction));
    }
  }

  void submit(const Job& job) override {
    const TimePoint start = TimePoint::clock::now();
    for (int drop = 0; drop < workload_.drops(); ++drop)
      job.queue == Queue::fading ? compute_fading(job, drop) : compute(job, drop);
    const TimePoint end = TimePoint::clock::now();
    // There is nothing to enqueue or copy, and the host is held for the whole job.
    JobTimes times{.launched = start, .enqueued = start, .finished = end, .waited = end - start};
    if (detailed_) times.device = {.started = start, .uploaded = start, .computed = end, .downloaded = end};
    log_job(log_, job, 0, times);
  }

  void wait(const Job& /*job*/) override {}

  void follow_news(Tti now) override {
    for (const Direction direction : directions) {
      threads_.for_ranges(workload_.runs_mac(direction) ? workload_.drops() : 0, [&](int begin, int end) {
        for (const PlacedDrop& drop : std::span{drops_}.subspan(begin, end - begin)) {
          const MacView& mac = drop.macs[direction];
          if (*mac.moves.due_tti == now) follow_news_on_cpu(mac, NothingToForward{}, *mac.moves.due_tti);
        }
      });
    }
  }

  [[nodiscard]] SceneMemory& memory() override { return *memory_; }

  [[nodiscard]] JobLog& log() override { return log_; }

 private:
  struct PlacedDrop {
    std::vector<SceneViews> carriers;
    PerDirection<MacView> macs;
  };

  void compute_fading(const Job& job, int drop) {
    for (int carrier = 0; carrier < std::ssize(workload_.scenes); ++carrier) {
      const FadingView& view = drops_[drop].carriers[carrier].fading;
      for (const Direction direction : directions) {
        if (view.channel.size.enabled[direction])
          stages_.fading(threads_, view, direction, workload_.fading_list(job.input.data(), carrier, drop));
      }
    }
  }

  void compute(const Job& job, int drop) {
    const Direction direction = job.queue == Queue::downlink ? Direction::downlink : Direction::uplink;
    const JobLayout& layout = workload_.layouts[direction].value();
    const MacJob own =
        layout.job(workload_.buffers(direction, job.input.data(), job.output.data(), inner_[direction]), drop);
    const MacView& mac = drops_[drop].macs[direction];
    const auto for_each_cell = [&](const auto& stage) {
      threads_.for_ranges(workload_.runs_mac(direction) ? mac.params.cells : 0, [&](int begin, int end) {
        for (int cell = begin; cell < end; ++cell) stage(CellId{cell});
      });
    };
    for_each_cell([&](CellId cell) { step_on_cpu(mac, own, cell); });
    for (int carrier = 0; carrier < std::ssize(layout.shapes()); ++carrier) {
      const SceneViews& views = drops_[drop].carriers[carrier];
      const JobRecord& phy = own.carriers[carrier].phy;
      const JobView view{views.jobs[direction], phy.input, phy.output,
                         layout.workspace(workspaces_[direction], carrier)};
      stages_.transmitters(threads_, view);
      if (view.fades_on_demand) stages_.fading(threads_, views.fading, direction, view.workspace.on_demand);
      stages_.receivers(threads_, view, layout.shapes()[carrier]);
      stages_.measurements(threads_, view, layout.shapes()[carrier]);
    }
    for_each_cell([&](CellId cell) { conclude_on_cpu(mac, own, cell); });
  }

  const Workload& workload_;
  ThreadPool& threads_;
  CpuStages stages_ = cpu_stages();
  std::unique_ptr<SceneMemory> memory_;
  std::vector<PlacedDrop> drops_;
  PerDirection<std::byte*> workspaces_{};  // The drops take turns at them.
  PerDirection<std::byte*> inner_{};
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

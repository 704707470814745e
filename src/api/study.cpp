#include <algorithm>
#include <ltemimo/study.hpp>

#include "api/preparation.hpp"
#include "api/run_drops.hpp"
#include "core/host/machine.hpp"
#include "cuda/cuda_executor.hpp"
#include "study/dispatch.hpp"
#include "study/paired_results.hpp"
#include "study/study_files.hpp"

namespace ltemimo {
namespace {

/// This process's share of its machine's.
int threads_for_sweep(const EngineOptions& options, const Platform& platform, const Messenger::Place& place) {
  const int own = with_thread_count(options, platform).threads;
  const int share = place.cores > 0 ? static_cast<int>(place.cores) : available_cores() / place.machine_processes;
  return options.threads > 0 ? own : std::clamp(share, 1, own);
}

/// Before anything asks about the first GPU, which is another process's.
void take_own_gpu(const Messenger::Place& place) try {
  cuda::use_gpu(place.on_machine);
} catch (const NoGpuError&) {  // `choose_platform` decides what follows from that.
}

/// A run's MAC is serial in part, so several runs on few threads each do more than one on all.
int runs_side_by_side(const study::Plan& plan, const EngineOptions& engine, const Platform& platform,
                      const Messenger::Place& place) {
  // With this many, an enqueue call already spends most of its time waiting for the others'.
  constexpr int most_on_gpu = 16;
  const bool gpu = platform.backend == Backend::cuda;
  double run_bytes = 1;
  double host_bytes = 1;
  for (const Scenario& scenario : plan.scenarios) {
    try {
      const Footprint size = check(scenario, engine);
      run_bytes = std::max(run_bytes, static_cast<double>(size.memory_bytes));
      host_bytes = std::max(host_bytes, static_cast<double>(size.host_memory_bytes));
    } catch (const InputError&) {  // Its runs will report that.
    }
  }
  double room = available_host_bytes() / host_bytes;
  if (gpu) room = std::min(room, static_cast<double>(cuda::free_device_bytes()) / run_bytes);
  const double fitting = 0.8 * room / place.machine_processes;
  const int most = gpu ? engine.threads / divide_up(engine.threads, most_on_gpu) : engine.threads;
  return static_cast<int>(std::clamp<double>(fitting, 1, most));
}

}  // namespace

StudyResults sweep(const Study& study, const std::filesystem::path& directory, const SweepOptions& options) {
  require_range("The number of runs side by side", options.side_by_side, 0, 256);
  require_range("The timeout for a process, in ms,", options.process_timeout.count(), 100, 86'400'000);
  const Messenger::Place place = options.messenger == nullptr ? Messenger::Place{} : options.messenger->place();
  if (place.processes > 1 && options.engine.backend != Backend::cpu) take_own_gpu(place);
  const Platform platform = choose_platform(options.engine);
  const bool on_gpu = platform.backend == Backend::cuda;
  const int gpu = on_gpu ? cuda::gpu_in_use() : 0;
  const study::Plan plan{study, platform.backend};
  std::optional<study::RunStore> store;
  if (place.process == 0) store.emplace(plan, directory);

  EngineOptions engine = options.engine;
  engine.backend = platform.backend;
  engine.timing = TimingLevel::off;
  engine.completion = Completion::polling;  // One thread of the driver would run the callbacks of every run.
  engine.threads = threads_for_sweep(engine, platform, place);
  const int due = store ? static_cast<int>(std::ranges::count_if(store->records(), std::logical_not{})) : plan.runs();
  const int size =
      std::min(options.side_by_side > 0 ? options.side_by_side : runs_side_by_side(plan, engine, platform, place),
               std::max(divide_up(due, place.processes), 1));
  engine.threads = std::max(engine.threads / size, 1);
  study::Workers workers{size, [&](int run, const std::atomic<bool>& stop) {
                           if (on_gpu) cuda::use_gpu(gpu);
                           const StudyVariant& variant = study.variants[plan.variant_of(run)];
                           return run_drops(plan.scenarios[plan.variant_of(run)],
                                            {.engine = engine,
                                             .downlink_scheduler = variant.downlink_scheduler,
                                             .uplink_scheduler = variant.uplink_scheduler,
                                             .on_progress = [&stop](const Progress&) { return !stop; }},
                                            plan.drop_of(run));
                         }};
  if (!store) {
    StudyResults none;
    none.partial = study::follow(plan, workers, options);
    return none;
  }
  StudyResults results = study::lead(plan, *store, workers, options);
  study::compare_variants(plan, store->records(), results);
  if (!results.partial && results.progress.finished > 0) study::write_study(plan, store->records(), results, directory);
  return results;
}

}  // namespace ltemimo

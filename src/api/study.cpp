#include <algorithm>
#include <ltemimo/study.hpp>

#include <ltemimo/batch.hpp>
#include <numeric>
#include "api/overview_map.hpp"
#include "api/preparation.hpp"
#include "api/run_drops.hpp"
#include "core/host/machine.hpp"
#include "cuda/cuda_executor.hpp"
#include "engine/batch_shape.hpp"
#include "study/cell_changes.hpp"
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

SimulationOptions options_of(const StudyVariant& variant, const EngineOptions& engine) {
  return {.engine = engine,
          .downlink_scheduler = variant.downlink_scheduler,
          .uplink_scheduler = variant.uplink_scheduler,
          .downlink_network_scheduler = variant.downlink_network_scheduler,
          .uplink_network_scheduler = variant.uplink_network_scheduler,
          .channel = variant.channel};
}

/// [variant]: the first variant that it can be batched with.
std::vector<int> kinds_of_variants(const study::Plan& plan) {
  // One whose MAC must run on the host would take the others' there too.
  const auto plain_facts = [](const Scenario& scenario) {
    return std::tuple{scenario.run.duration_ms, scenario.coordination.muting,
                      scenario.downlink.scheduler == SchedulerKind::delay_aware,
                      scenario.uplink.scheduler == SchedulerKind::delay_aware};
  };
  std::vector<int> kinds;
  for (const Scenario& own : plan.scenarios) {
    const auto first = std::ranges::find_if(plan.scenarios, [&](const Scenario& other) {
      return plain_facts(own) == plain_facts(other) && !shape_difference(own, other);
    });
    kinds.push_back(static_cast<int>(first - plan.scenarios.begin()));
  }
  return kinds;
}

/// For so many runs. Their set-up is serial in part, so several batches on few threads each do more than one on all.
study::Workers::Batching plan_batches(const study::Plan& plan, const SweepOptions& options, const EngineOptions& engine,
                                      const Platform& platform, const Messenger::Place& place, int runs) {
  if (options.side_by_side > 0) return {.threads = std::min(options.side_by_side, runs)};
  // With this many, an enqueue call already spends most of its time waiting for the others'.
  constexpr int most_on_gpu = 16;
  const bool gpu = platform.backend == Backend::cuda;
  double fitting = std::min(runs, gpu ? engine.threads / divide_up(engine.threads, most_on_gpu) : engine.threads);
  std::vector<std::optional<Footprint>> sizes;
  for (const Scenario& scenario : plan.scenarios) {
    try {
      const Footprint& size = sizes.emplace_back().emplace(check(scenario, engine));
      fitting = std::min(fitting, 0.8 * drops_that_fit(size, platform) / place.machine_processes);
    } catch (const InputError&) {  // Its runs will report that.
    }
  }
  const int threads = std::max(static_cast<int>(fitting), 1);
  int most_runs = divide_up(runs, threads);
  for (int variant = 0; variant < plan.variants(); ++variant) {
    const StudyVariant& own = plan.study.variants[variant];
    const bool batches = sizes[variant] && plan.scenarios[variant].run.duration_ms > 0 && !own.steer && !own.channel;
    most_runs = std::min(most_runs, batches ? drops_per_batch(*sizes[variant], options_of(own, engine), platform,
                                                              threads * place.machine_processes)
                                            : 1);
  }
  if (most_runs == 1) return {.threads = threads};
  return {threads, most_runs, std::min(threads * most_runs, runs),
          [&plan, kinds = kinds_of_variants(plan)](int run) { return kinds[plan.variant_of(run)]; }};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): each run has its own copy, which may keep state.
Results run_steered(const Scenario& scenario, const SimulationOptions& options, int drop, Steering steer,
                    const std::atomic<bool>& stop) {
  Simulation simulation{scenario, options, drop};
  for (Tti tti = 0; tti < scenario.run.warmup_ms + scenario.run.duration_ms && !stop; ++tti) {
    steer(simulation);
    if (simulation.now() != tti)
      throw Error{"The steering function has stepped the simulation. Leave that to the study."};
    simulation.step();
  }
  simulation.finish();
  Results results = simulation.results();
  results.partial = stop;  // A reset of the statistics does not make it so.
  return results;
}

std::vector<Results> run_together(const study::Plan& plan, std::span<const int> runs, const EngineOptions& engine,
                                  const std::atomic<bool>& stop) {
  const int variant = plan.variant_of(runs.front());
  SimulationOptions options = options_of(plan.study.variants[variant], engine);
  options.on_progress = [&stop](const Progress&) { return !stop; };
  if (const Steering& steer = plan.study.variants[variant].steer)
    return {run_steered(plan.scenarios[variant], options, plan.drop_of(runs.front()), steer, stop)};
  if (runs.size() == 1) return {run_drops(plan.scenarios[variant], options, plan.drop_of(runs.front()))};
  std::vector<BatchEntry> entries;
  for (const int run : runs) entries.push_back({plan.scenarios[plan.variant_of(run)], plan.drop_of(run)});
  SimulationBatch batch{entries, options};
  const RunSettings& length = plan.scenarios[variant].run;
  while (batch.now() < length.warmup_ms + length.duration_ms && !stop) batch.step();
  batch.finish();
  std::vector<Results> results;
  while (std::ssize(results) < batch.size()) results.push_back(batch.results(static_cast<int>(results.size())));
  return results;
}

/// Round the focus, or else where the baseline's users may fall.
std::optional<std::array<double, 4>> area_round(const Polygon& focus) {
  if (focus.empty()) return std::nullopt;
  const auto [west, east] = std::ranges::minmax(focus, {}, [](const auto& corner) { return corner[0]; });
  const auto [south, north] = std::ranges::minmax(focus, {}, [](const auto& corner) { return corner[1]; });
  const double margin_m = 0.15 * std::max(east[0] - west[0], north[1] - south[1]);
  return {{west[0] - margin_m, south[1] - margin_m, east[0] + margin_m, north[1] + margin_m}};
}

/// Of the baseline, the variant that leads in the first metric, and the first others.
study::StudyMaps map_variants(const study::Plan& plan, const study::Records& records, const SweepOptions& options,
                              StudyResults& results) try {
  study::StudyMaps maps;
  if (options.map_pixels == 0) return maps;
  const std::vector<std::string> metrics = study::leading_metrics(plan.study, results);
  maps.variants.resize(plan.variants());
  std::iota(maps.variants.begin(), maps.variants.end(), 0);
  std::erase_if(maps.variants, [&](int variant) {
    return variant != plan.study.baseline && results.variants[variant].metrics.empty();
  });
  if (std::ranges::any_of(plan.study.variants, [](const StudyVariant& each) { return bool{each.channel}; }))
    throw Error{"They would show the scenario's channel, and not yours."};
  std::ranges::stable_sort(maps.variants, std::greater{}, [&](int variant) {
    const MetricResult* first =
        metrics.empty() ? nullptr : study::find_result(results.variants[variant], metrics.front());
    return std::pair{variant == plan.study.baseline, first != nullptr && first->standing == Standing::ahead};
  });
  constexpr std::size_t most_maps = 5;
  maps.variants.resize(std::min(maps.variants.size(), most_maps));
  if (std::ranges::any_of(maps.variants, [&](int variant) { return bool{plan.study.variants[variant].steer}; }))
    results.warnings.emplace_back("The maps show each variant's scenario, without what its steering has changed.");
  CoverageOptions frame{.engine = options.engine, .area_m = area_round(plan.study.focus_m)};
  for (const int variant : maps.variants) {
    frame.loads = study::loads_of(plan, records, variant);
    const Coverage& map = maps.maps.emplace_back(map_overview(plan.scenarios[variant], frame, options.map_pixels));
    frame.resolution_m = map.resolution_m;
    frame.area_m = {map.west_m, map.north_m - map.rows * map.resolution_m, map.west_m + map.columns * map.resolution_m,
                    map.north_m};
  }
  return maps;
} catch (const Error& error) {
  results.warnings.push_back(fmt::format("The report has no maps. {}", error.what()));
  return {};
}

}  // namespace

StudyResults sweep(const Study& study, const std::filesystem::path& directory, const SweepOptions& options) {
  require_range("The number of runs side by side", options.side_by_side, 0, 256);
  require_range("The timeout for a process, in ms,", options.process_timeout.count(), 100, 86'400'000);
  require_range("The maps' number of pixels along a side", options.map_pixels.value_or(0), 0, 2000);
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
  const study::Workers::Batching batching =
      plan_batches(plan, options, engine, platform, place, std::max(divide_up(due, place.processes), 1));
  engine.threads = std::max(engine.threads / batching.threads, 1);

  study::Workers workers{batching,
                         [&](std::span<const int> runs, const std::atomic<bool>& stop) {
                           if (on_gpu) cuda::use_gpu(gpu);
                           return run_together(plan, runs, engine, stop);
                         },
                         [&](int run, const Results& results) {
                           return study::record_of(results, study.focus_m,
                                                   study.variants[plan.variant_of(run)].metrics);
                         }};
  if (!store) {
    StudyResults none;
    none.partial = study::follow(plan, workers, options);
    return none;
  }
  StudyResults results = study::lead(plan, *store, workers, options);
  study::compare_variants(plan, store->records(), results);
  if (results.partial || results.progress.finished == 0) return results;
  const study::StudyMaps maps = map_variants(plan, store->records(), options, results);
  study::write_study(plan, store->records(), results, maps, directory);
  return results;
}

}  // namespace ltemimo

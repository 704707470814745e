// Usage: real_time [SCENARIO.toml [TTIS [KEY=VALUE]...]]
// How many simulations one GPU holds to real time, each on one host thread of its own, and what runs out first.
// A number is sustained if every simulation misses at most 1% of its deadlines, in one of two tries.

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <latch>
#include <ltemimo/ltemimo.hpp>
#include <thread>

namespace {

using ltemimo::Simulation;
using ltemimo::StreamTiming;
using ltemimo::TimingLevel;

/// A step's parts are means over the simulations.
struct Trial {
  double worst_missed_pct = 0;
  double host_us = 0;
  double enqueue_us = 0;
  double wait_us = 0;
  double device_us = 0;  // A downlink job's median, from its enqueue calls' end. At the detailed level, like the next.
  double callback_us = 0;  // From there to its callback.

  [[nodiscard]] bool sustained() const { return worst_missed_pct <= 1; }
};

class Bench {
 public:
  Bench(ltemimo::Scenario scenario, int ttis) : scenario_{std::move(scenario)}, ttis_{ttis} {}

  [[nodiscard]] Trial measure(int count, TimingLevel level = TimingLevel::basic) const {
    Trial trial;
    for (const ltemimo::Timing& timing : run(count, level)) {
      const auto steps = static_cast<double>(timing.pacing.work.count);
      const auto per_step = [&](ltemimo::Latency StreamTiming::*part) {
        double total_us = 0;
        for (const auto* pool : {&timing.jobs.downlink, &timing.jobs.uplink, &timing.jobs.fading})
          total_us += (pool->overall.*part).mean_us * static_cast<double>((pool->overall.*part).count);
        return total_us / steps;
      };
      const StreamTiming& downlink = timing.jobs.downlink.overall;
      trial.worst_missed_pct =
          std::max(trial.worst_missed_pct, 100 * static_cast<double>(timing.pacing.missed_deadlines) / steps);
      trial.enqueue_us += per_step(&StreamTiming::enqueue) / count;
      trial.wait_us += per_step(&StreamTiming::wait) / count;
      trial.host_us +=
          (timing.pacing.work.mean_us - per_step(&StreamTiming::enqueue) - per_step(&StreamTiming::wait)) / count;
      trial.device_us +=
          (downlink.queue.p50_us + downlink.upload.p50_us + downlink.kernels.p50_us + downlink.download.p50_us) / count;
      trial.callback_us += downlink.callback.p50_us / count;
    }
    fmt::print("{:>12}{:>16.1f}{:>10.0f}{:>12.0f}{:>10.0f}{}\n", count, trial.worst_missed_pct, trial.host_us,
               trial.enqueue_us, trial.wait_us, level == TimingLevel::detailed ? "  (detailed)" : "");
    std::fflush(stdout);
    return trial;
  }

 private:
  /// Setting up and freeing stall the whole device, so all are made before any runs, and none is freed until all end.
  [[nodiscard]] std::vector<ltemimo::Timing> run(int count, TimingLevel level) const {
    const ltemimo::SimulationOptions options{
        .engine = {.backend = ltemimo::Backend::cuda, .threads = 1, .timing = level}, .pace = 1};
    std::vector<Simulation> simulations = on_threads(count, [&](int drop) {
      return Simulation{scenario_, options, drop};
    });
    std::latch start{count};
    return on_threads(count, [&](int index) {
      Simulation& simulation = simulations[index];
      start.arrive_and_wait();
      while (simulation.now() < scenario_.run.warmup_ms + ttis_) simulation.step();
      simulation.finish();
      return simulation.results().timing;
    });
  }

  template <class Work, class Result = std::invoke_result_t<Work, int>>
  static std::vector<Result> on_threads(int count, const Work& work) {
    std::vector<std::future<Result>> futures(count);
    for (int index = 0; index < count; ++index) futures[index] = std::async(std::launch::async, work, index);
    std::vector<Result> results;
    results.reserve(count);
    for (std::future<Result>& future : futures) results.push_back(future.get());
    return results;
  }

  ltemimo::Scenario scenario_;
  int ttis_;
};

/// Whichever takes most of a step.
const char* bottleneck(const Bench& bench, const Trial& overloaded, int count) {
  if (count > static_cast<int>(std::thread::hardware_concurrency()) &&
      overloaded.host_us + overloaded.enqueue_us + overloaded.wait_us < 1000)
    return "the host's cores";
  if (overloaded.host_us > std::max(overloaded.enqueue_us, overloaded.wait_us))
    return "each simulation's own thread, in the MAC";
  if (overloaded.enqueue_us > overloaded.wait_us) return "the driver's enqueue calls, which the threads share";
  const Trial detailed = bench.measure(count, TimingLevel::detailed);
  fmt::print("A downlink job spends {:.0f} us queued and on the device, and {:.0f} us until its callback.\n",
             detailed.device_us, detailed.callback_us);
  return detailed.device_us > detailed.callback_us ? "the GPU and its queues" : "the driver's delivery of callbacks";
}

}  // namespace

int main(int argc, char** argv) try {
  const Bench bench{
      ltemimo::load_scenario(argc > 1 ? argv[1] : "scenarios/reference.toml", {argv + std::min(argc, 3), argv + argc}),
      std::max(argc > 2 ? std::stoi(argv[2]) : 2000, 100)};
  fmt::print("{:>12}{:>16}{:>10}{:>12}{:>10}\n", "simulations", "worst missed %", "host us", "enqueue us", "wait us");
  int most = 0;
  int too_many = 0;
  Trial overloaded;
  while (too_many != most + 1) {
    const int count = too_many == 0 ? std::max(2 * most, 1) : (most + too_many) / 2;
    Trial trial = bench.measure(count);
    if (!trial.sustained()) trial = bench.measure(count);
    (trial.sustained() ? most : too_many) = count;
    if (!trial.sustained()) overloaded = trial;
  }
  const char* limit = bottleneck(bench, overloaded, too_many);
  fmt::print("Sustained: {}, with {} hardware threads. What runs out first is {}.\n", most,
             std::thread::hardware_concurrency(), limit);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

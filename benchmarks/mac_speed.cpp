// Usage: mac_speed [THREADS [SCENARIO.toml [KEY=VALUE]...]]
// Times the MAC on the host, without a GPU. A run on the CPU keeps every job's output, and since results repeat to
// the bit, further runs can be answered from those. Run it from the project's root.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/ltemimo.hpp>

#include "cpu/cpu_executor.hpp"
#include "engine/closed_loop.hpp"

namespace {

using namespace ltemimo;
using Outputs = std::vector<std::vector<std::byte>>;

/// Computes each job whose output is not yet known.
class Replayer final : public Executor {
 public:
  Replayer(std::unique_ptr<Executor> cpu, Outputs& outputs)
      : cpu_{std::move(cpu)}, outputs_{outputs}, records_{outputs.empty()} {}

  void submit(const Job& job) override {
    if (records_) {
      cpu_->submit(job);
      outputs_.emplace_back(job.output.begin(), job.output.end());
    } else {
      std::ranges::copy(outputs_.at(next_++), job.output.begin());
    }
  }
  void wait(const Job& /*job*/) override {}
  void follow_news(Tti now) override { cpu_->follow_news(now); }
  [[nodiscard]] SceneMemory& memory() override { return cpu_->memory(); }
  [[nodiscard]] JobLog& log() override { return cpu_->log(); }

 private:
  std::unique_ptr<Executor> cpu_;
  Outputs& outputs_;
  bool records_;
  std::size_t next_ = 0;
};

Results run_with(const Scenario& scenario, int threads, Outputs& outputs) {
  const auto replayer = [&](const Workload& workload, const EngineOptions& options, ThreadPool& pool) {
    return std::make_unique<Replayer>(make_cpu_executor(workload, options, pool), outputs);
  };
  ClosedLoop loop{scenario, {.engine = {.threads = threads, .mac_on_host = true}}, 0, {replayer}};
  while (loop.now() < scenario.run.warmup_ms + scenario.run.duration_ms) loop.step();
  loop.finish();
  ResultsBuilder results{scenario, {}};
  loop.report(results);
  return std::move(results).build(1);
}

}  // namespace

int main(int argc, char** argv) try {
  const int threads = argc > 1 ? std::stoi(argv[1]) : 1;
  const Scenario scenario =
      resolve(load_scenario(argc > 2 ? argv[2] : "scenarios/reference.toml", {argv + std::min(argc, 3), argv + argc}));

  Outputs outputs;
  const Results real = run_with(scenario, 0, outputs);
  std::array<double, 7> times_us{};
  for (double& time_us : times_us) {
    const Results replayed = run_with(scenario, threads, outputs);
    if (replayed.downlink.delivered_bits != real.downlink.delivered_bits ||
        replayed.uplink.delivered_bits != real.uplink.delivered_bits)
      throw Error{"A replay differs from its run."};
    time_us = replayed.timing.wall_us_per_tti;
  }
  std::ranges::sort(times_us);
  fmt::print("{:.0f} us per TTI ({:.0f} to {:.0f}) on {} threads, for {} + {} bits\n", times_us[times_us.size() / 2],
             times_us.front(), times_us.back(), threads, real.downlink.delivered_bits, real.uplink.delivered_bits);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

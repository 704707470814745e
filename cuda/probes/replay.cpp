#include "cuda/probes/replay.hpp"

#include <algorithm>

#include "engine/closed_loop.hpp"

namespace ltemimo::cuda {
namespace {

/// The reference workload's radio on 21 cells: short to set up, and small enough for any card.
Scenario replayed_scenario() {
  Scenario scenario;
  scenario.layout.sites = 7;
  scenario.users.count = 210;
  scenario.cells.ports = scenario.cells.rx_antennas = 4;
  scenario.channel.explicit_links = all_links;
  return resolve(scenario);
}

/// Runs a job with nothing else in flight.
std::span<const std::byte> run_alone(StreamPool& pool, std::span<const std::byte> input) {
  std::ranges::copy(input, pool.input(0).begin());
  pool.launch(0);
  pool.wait(0);
  return pool.output(0);
}

StreamPool serial_pool(const ProbeJob& job, StreamPool::Kernels kernels) {
  return {{.name = "Serial",
           .streams = 1,
           .input_bytes = job.input_bytes,
           .output_bytes = job.output_bytes,
           .launch_mode = LaunchMode::single,
           .timeout = probe_timeout},
          std::move(kernels)};
}

class SerialRecorder final : public Executor {
 public:
  SerialRecorder(const Workload& workload, RadioKernels& kernels, PerDirection<ProbeJob>& jobs)
      : memory_{kernels.memory()}, jobs_{jobs} {
    for (const Direction direction : directions)
      pools_.push_back(serial_pool(jobs[direction], jobs[direction].kernels));
    pools_.push_back(serial_pool({.input_bytes = workload.fading_input_bytes()}, kernels.fading()));
  }

  void submit(const Job& job) override {
    std::ranges::copy(run_alone(pools_[static_cast<int>(job.queue)], job.input), job.output.begin());
    for (const Direction direction : directions) {
      if (job.queue == queue_of(direction))
        jobs_[direction].exchanges[job.tti % exchange_count].input.assign(job.input.begin(), job.input.end());
    }
  }

  void wait(const Job& /*job*/) override {}
  void follow_news(Tti /*now*/) override {}  // Nobody moves.
  [[nodiscard]] SceneMemory& memory() override { return memory_; }
  [[nodiscard]] JobLog& log() override { return log_; }

 private:
  SceneMemory& memory_;
  PerDirection<ProbeJob>& jobs_;
  std::vector<StreamPool> pools_;  // [Queue]
  JobLog log_{std::vector<PoolLayout>{}};
};

/// A job writes only a part of its output: the bits that come out the same over zeros and over ones.
void find_expected_outputs(ProbeJob& job) {
  int fill = 0;
  StreamPool pool = serial_pool(job, [&](const StreamContext& context) {
    require(cudaMemsetAsync(context.output, fill, job.output_bytes, context.stream), "filling an output");
    return job.kernels(context);
  });
  for (Exchange& exchange : job.exchanges) {
    fill = 0;
    std::ranges::copy(run_alone(pool, exchange.input), std::back_inserter(exchange.expected));
    fill = 0xFF;
    std::ranges::transform(run_alone(pool, exchange.input), exchange.expected, std::back_inserter(exchange.mask),
                           [](std::byte a, std::byte b) { return ~(a ^ b); });
    if (std::ranges::all_of(exchange.expected, [](std::byte byte) { return byte == std::byte{}; }))
      throw ProbeFault{StreamCause::wrong_results, "A job that ran alone wrote nothing."};
  }
}

}  // namespace

Replay::Replay() {
  const auto make_recorder = [this](const Workload& workload, const EngineOptions& /*options*/, ThreadPool& threads) {
    RadioKernels& kernels = kernels_.emplace(workload, threads);
    for (const Direction direction : directions) {
      jobs_[direction] = {workload.input_bytes(direction), workload.output_bytes(direction),
                          kernels.phy(direction, 16)};
    }
    return std::make_unique<SerialRecorder>(workload, kernels, jobs_);
  };
  // A job without the MAC is a pure function of its input.
  ClosedLoop loop{replayed_scenario(), {.engine = {.mac_on_host = true}}, 0, {make_recorder}};
  while (loop.now() < 32) loop.step();  // By then every user has reported and sounded, and HARQ is busy.
  for (const Direction direction : directions) find_expected_outputs(jobs_[direction]);
}

}  // namespace ltemimo::cuda

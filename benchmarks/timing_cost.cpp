// Usage: timing_cost [ROUNDS [SCENARIO.toml]]
// What each level of timing costs on the GPU. Simulations differ by far more than that, so the levels take short turns
// in one. Exits with 1 unless the basic level is shown to cost under 2%.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ltemimo/ltemimo.hpp>

#include "api/preparation.hpp"
#include "cuda/cuda_executor.hpp"
#include "engine/closed_loop.hpp"

namespace {

using ltemimo::TimingLevel;
using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// A CUDA back end at each level, of which one at a time takes the jobs. The MAC and its threads are then the same for
/// all. Each sees the fading of its own turns, which changes no job's work.
class EachLevel final : public ltemimo::Executor {
 public:
  /// While `level` is negative, every one takes the fading, which fills their rings.
  EachLevel(const ltemimo::Workload& workload, ltemimo::ThreadPool& threads, int first, const int& level)
      : level_{level} {
    for (int turn = first; turn < first + 3; ++turn)
      executors_[turn % 3] = ltemimo::cuda::make_executor(workload, {.timing = TimingLevel{turn % 3}}, threads);
  }

  [[nodiscard]] bool runs_by_itself() const override { return true; }
  void submit(const ltemimo::Job& job) override {
    ltemimo::Job& copy = copies_[&job] = job;
    copy.timed = level_ > 0;
    executors_[std::max(level_, 0)]->submit(copy);
    if (level_ >= 0 || job.queue != ltemimo::Queue::fading) return;
    executors_[1]->submit(copy);
    executors_[2]->submit(copy);
  }
  void wait(const ltemimo::Job& job) override {
    for (const auto& executor : executors_) executor->wait(copies_[&job]);
  }
  void follow_news(ltemimo::Tti /*now*/) override {}  // Nobody moves.
  [[nodiscard]] ltemimo::SceneMemory& memory() override { return executors_[0]->memory(); }
  [[nodiscard]] ltemimo::JobLog& log() override { return executors_[0]->log(); }

 private:
  const int& level_;
  std::map<const ltemimo::Job*, ltemimo::Job> copies_;
  std::array<std::unique_ptr<ltemimo::Executor>, 3> executors_;
};

double block_us_per_tti(ltemimo::ClosedLoop& loop) {
  constexpr int ttis = 40;
  for (int tti = 0; tti < 8; ++tti) loop.step();  // Until the jobs of the level before are done.
  const Clock::time_point start = Clock::now();
  for (int tti = 0; tti < ttis; ++tti) loop.step();
  return Microseconds{Clock::now() - start}.count() / ttis;
}

struct Round {
  double off_us;
  double basic;  // As a multiple of that, like the next.
  double detailed;
};

/// A new simulation, whose levels take turns of a few milliseconds. `first` rotates their order.
Round measure_round(const ltemimo::Scenario& scenario, int first) {
  int level = -1;
  const ltemimo::EngineOptions engine{.backend = ltemimo::Backend::cuda};
  ltemimo::ClosedLoop loop{ltemimo::resolve(scenario),
                           {.engine = with_thread_count(engine, choose_platform(engine))},
                           0,
                           {[&](const auto& workload, const auto& /*options*/, auto& threads) {
                             return std::make_unique<EachLevel>(workload, threads, first, level);
                           }}};
  while (loop.now() < 300) loop.step();
  std::array<std::vector<double>, 3> series;
  for (int block = 0; block < 30; ++block) {
    std::array<double, 3> us{};
    for (int turn = first; turn < first + 3; ++turn) {
      level = (block % 2 == 0 ? turn : 2 * turn) % 3;
      us[level] = block_us_per_tti(loop);
    }
    for (int each = 0; each < 3; ++each) series[each].push_back(each == 0 ? us[0] : us[each] / us[0]);
  }
  return {median(series[0]), median(series[1]), median(series[2])};
}

/// All that the basic level adds to a job, by itself: five readings of the clock, and an entry in a log of 4 + 4
/// streams.
double bookkeeping_us() {
  constexpr int jobs = 1'000'000;
  ltemimo::JobLog log{{{"Downlink", 4}, {"Uplink", 4}}};
  std::array<ltemimo::JobTimes, 8> in_flight{};
  in_flight.fill({Clock::now(), Clock::now()});
  const Clock::time_point start = Clock::now();
  for (int job = 0; job < jobs; ++job) {
    ltemimo::JobTimes& times = in_flight[job % 8];
    times.finished = Clock::now();
    const Clock::time_point wait_begun = Clock::now();
    times.waited = Clock::now() - wait_begun;
    log.record({job % 2, job / 2 % 4, job, times});
    times = {Clock::now(), Clock::now()};
  }
  return Microseconds{Clock::now() - start}.count() / jobs;
}

/// Prints the median with its distribution-free 95% interval, and gives the interval's top.
double print_cost(const char* level, std::vector<double> ratios) {
  std::ranges::sort(ratios);
  const auto n = static_cast<double>(ratios.size());
  const auto outside = static_cast<std::size_t>(std::max((n - 1.96 * std::sqrt(n) - 1) / 2, 0.0));
  const auto pct = [&](std::size_t rank) { return 100 * (ratios[rank] - 1); };
  fmt::print("{:<10}{:+.1f}% ({:+.1f}% to {:+.1f}%)\n", level, pct(ratios.size() / 2), pct(outside),
             pct(ratios.size() - 1 - outside));
  return pct(ratios.size() - 1 - outside);
}

}  // namespace

int main(int argc, char** argv) try {
  const int rounds = std::max(argc > 1 ? std::stoi(argv[1]) : 31, 7);
  const ltemimo::Scenario scenario = ltemimo::load_scenario(argc > 2 ? argv[2] : "scenarios/reference.toml");
  fmt::print("The bookkeeping alone takes {:.2f} us a job.\n", bookkeeping_us());
  std::vector<double> off_us;
  std::vector<double> basic;
  std::vector<double> detailed;
  for (int round = 0; round < rounds; ++round) {
    const Round found = measure_round(scenario, round);
    off_us.push_back(found.off_us);
    basic.push_back(found.basic);
    detailed.push_back(found.detailed);
  }
  fmt::print("With timing off, a TTI takes {:.0f} us. Medians of {} rounds, with 95% intervals:\n", median(off_us),
             rounds);
  const double most_pct = print_cost("basic", basic);
  print_cost("detailed", detailed);
  return most_pct < 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

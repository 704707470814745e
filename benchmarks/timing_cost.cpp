// Usage: timing_cost [ROUNDS [SCENARIO.toml]]
// What each level of timing costs on the GPU. Processes differ by far more than that, so the levels take short turns in
// one. Exits with 1 unless the basic level is shown to cost under 2%.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ltemimo/ltemimo.hpp>

namespace {

using ltemimo::TimingLevel;
using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double block_us_per_tti(ltemimo::Simulation& simulation) {
  constexpr int ttis = 60;
  for (int tti = 0; tti < 20; ++tti) simulation.step();  // Its threads have been asleep, and its pipeline empty.
  const Clock::time_point start = Clock::now();
  for (int tti = 0; tti < ttis; ++tti) simulation.step();
  return Microseconds{Clock::now() - start}.count() / ttis;
}

struct Round {
  double off_us;
  double basic;  // As a multiple of that, like the next.
  double detailed;
};

/// Three new simulations, one at each level, take turns of a few milliseconds. `first` rotates their order.
Round measure_round(const ltemimo::Scenario& scenario, int first) {
  std::vector<ltemimo::Simulation> simulations;
  for (int turn = first; turn < first + 3; ++turn) {
    simulations.emplace_back(
        scenario, ltemimo::SimulationOptions{
                      .engine = {.backend = ltemimo::Backend::cuda, .timing = static_cast<TimingLevel>(turn % 3)}});
    while (simulations.back().now() < scenario.run.warmup_ms) simulations.back().step();
  }
  std::array<std::vector<double>, 3> series;
  for (int block = 0; block < 15; ++block) {
    std::array<double, 3> us{};
    for (int turn = 0; turn < 3; ++turn) us[(first + turn) % 3] = block_us_per_tti(simulations[turn]);
    for (int level = 0; level < 3; ++level) series[level].push_back(level == 0 ? us[0] : us[level] / us[0]);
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

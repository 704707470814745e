// Usage: soak cpu|cuda [TTIS [KEY=VALUE]...]
// Runs scenarios/reference.toml for a million TTIs. Exits with 1 unless its speed and memory hold, and the fading at
// its end has the statistics of that at its start. Run it from the project's root.

#include <fstream>

#include "benchmarks/fresh_process.hpp"
#include "core/statistics.hpp"

namespace {

using namespace ltemimo;
using namespace ltemimo::benchmarks;

double resident_mib() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize() / 0x1p20;
}

bool holds_speed_and_memory(const Scenario& scenario, const EngineOptions& engine, Tti ttis) {
  constexpr int parts = 10;
  const double free_mib = free_gpu_mib(engine.backend);
  Simulation simulation{scenario, {.engine = engine}};
  while (simulation.now() < scenario.run.warmup_ms) simulation.step();
  RunCosts samples;
  fmt::print("{:>10}{:>10}{:>10}{:>10}\n", "TTIs", "us/TTI", "host MiB", "GPU MiB");
  for (int part = 1; part <= parts; ++part) {
    const auto start = std::chrono::steady_clock::now();
    for (Tti i = 0; i < ttis / parts; ++i) simulation.step();
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    const RunCost& sample = samples.emplace_back(RunCost{taken.count() * parts / static_cast<double>(ttis), 0, 0, 0,
                                                         free_mib - free_gpu_mib(engine.backend), resident_mib()});
    fmt::print("{:>10}{:>10.0f}{:>10.1f}{:>10.1f}\n", ttis / parts * part, sample.us_per_tti, sample.host_mib,
               sample.gpu_mib);
    std::fflush(stdout);
  }
  const auto median_us = [&](int first) {
    return RunCosts{{samples.begin() + first, samples.begin() + first + parts / 2}}.median(&RunCost::us_per_tti);
  };
  const auto growth_mib = [&](double RunCost::*memory) { return samples.back().*memory - samples.front().*memory; };
  const bool fast = verdict("The second half is at most 10% slower", median_us(parts / 2) <= 1.1 * median_us(0));
  return verdict("Memory grows by at most 1 MiB",
                 growth_mib(&RunCost::host_mib) + growth_mib(&RunCost::gpu_mib) <= 1) &&
         fast;
}

constexpr int lag_ms = 25;
constexpr int instants = 80;
constexpr std::array statistic_names{"Mean power over the coupling gain and the noise, dB",
                                     "Share of fades over 10 dB deep", "Correlation across 25 ms"};
using Statistics = std::array<std::vector<double>, statistic_names.size()>;  // [statistic][user]

/// Of each user's serving link, from its first port to its first antenna on the lowest PRB.
Statistics fading_from(Phy& phy, Tti first) {
  const std::vector<User>& users = phy.network().users;
  PhyRequest request;
  for (int user = 0; user < std::ssize(users); ++user) {
    request.downlink.grants.push_back({.user = user, .prbs = PrbSet::run(0, 1)});
    request.downlink.capture.push_back(user);
  }
  std::vector<std::array<std::complex<double>, instants>> series(users.size());
  for (int i = 0; i < instants; ++i) {
    request.tti = first + i * lag_ms;
    phy.submit(request);
    for (const Capture& capture : phy.collect().downlink.captures)
      series[capture.grant][i] = capture.prbs[0].channel[0];
  }
  Statistics statistics;
  for (std::size_t user = 0; user < users.size(); ++user) {
    const auto& h = series[user];
    double power = 0;
    double lagged = 0;
    for (int i = 0; i < instants; ++i) {
      power += std::norm(h[i]) / instants;
      if (i > 0) lagged += (h[i] * std::conj(h[i - 1])).real() / (instants - 1);
    }
    const auto fades = std::ranges::count_if(h, [&](std::complex<double> z) { return std::norm(z) < power / 10; });
    statistics[0].push_back(10 * std::log10(power) + users[user].coupling_loss_db);
    statistics[1].push_back(static_cast<double>(fades) / instants);
    statistics[2].push_back(lagged / power);
  }
  return statistics;
}

/// The channel is a function of the TTI, so a `Phy` of the same drop sees what the run saw.
bool fading_stays_the_same(const Scenario& scenario, const EngineOptions& engine, Tti ttis) {
  Phy phy{scenario, {.engine = engine, .window = 1, .max_captures = check(scenario, engine).users}};
  const Statistics start = fading_from(phy, 0);
  const Statistics end = fading_from(phy, ttis - instants * lag_ms);
  bool same = true;
  for (std::size_t i = 0; i < start.size(); ++i) {
    std::vector<double> changes(start[i].size());
    std::ranges::transform(end[i], start[i], changes.begin(), std::minus{});
    const Estimate change = estimate_mean(changes);
    const double margin = change.value - change.lower_bound(0.005);
    same &= verdict(fmt::format("{}: {:.4f} at the start, and a change of {:+.4f} within its 99% margin of {:.4f}",
                                statistic_names[i], estimate_mean(start[i]).value, change.value, margin),
                    std::abs(change.value) <= margin);
  }
  return same;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const EngineOptions engine{backend_named(words, "Usage: soak cpu|cuda [TTIS [KEY=VALUE]...]")};
  const Tti ttis = words.size() > 1 ? std::stoll(words[1]) : 1'000'000;
  if (ttis < 2 * instants * lag_ms) throw InputError{fmt::format("TTIS must be {} or more.", 2 * instants * lag_ms)};
  const Scenario scenario = load_scenario("scenarios/reference.toml", {argv + std::min(argc, 3), argv + argc});
  const bool holds = holds_speed_and_memory(scenario, engine, ttis);
  return fading_stays_the_same(scenario, engine, ttis) && holds ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

// Usage: real_time [SCENARIO.toml [TTIS [KEY=VALUE]...]]
// How many drops one GPU holds to real time as one batch, to within 5%. A number is sustained if the batch misses at
// most 1% of its deadlines, in one of two tries. Run it from the project's root.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/ltemimo.hpp>

namespace {

bool keeps_time(const ltemimo::Scenario& scenario, int drops, int ttis) {
  ltemimo::SimulationBatch batch{scenario, drops, {.engine = {.backend = ltemimo::Backend::cuda}, .pace = 1}};
  while (batch.now() < scenario.run.warmup_ms + ttis) batch.step();
  batch.finish();
  const ltemimo::Timing timing = batch.results(0).timing;
  const double missed_pct = 100 * static_cast<double>(timing.pacing.missed_deadlines) / ttis;
  fmt::print("{:>8}{:>10.1f}{:>10.0f}{:>12.0f}{:>10.1f}\n", drops, missed_pct, timing.pacing.work.mean_us,
             timing.jobs.downlink.overall.total.p50_us, timing.setup_s);
  std::fflush(stdout);
  return missed_pct <= 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const ltemimo::Scenario scenario =
      ltemimo::load_scenario(argc > 1 ? argv[1] : "scenarios/minimal.toml", {argv + std::min(argc, 3), argv + argc});
  const int ttis = std::max(argc > 2 ? std::stoi(argv[2]) : 2000, 100);
  const auto users = static_cast<int>(ltemimo::check(scenario, {.backend = ltemimo::Backend::cuda}).users);
  fmt::print("{:>8}{:>10}{:>10}{:>12}{:>10}\n", "drops", "missed %", "step us", "DL p50 us", "set-up s");
  constexpr int first_users = 15'000;
  int most = 0;
  for (int too_many = 0; too_many == 0 || too_many > most + std::max(most / 20, 1);) {
    const int drops = too_many > 0 ? (most + too_many) / 2 : std::max({2 * most, first_users / users, 1});
    bool sustained = false;
    for (int attempt = 0; attempt < 2 && !sustained; ++attempt) sustained = keeps_time(scenario, drops, ttis);
    (sustained ? most : too_many) = drops;
  }
  fmt::print("Sustained: {} drops\n", most);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

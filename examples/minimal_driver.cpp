// Builds a scenario in code, steps it one TTI at a time, and watches what one user receives.

#include <cstdio>
#include <ltemimo/ltemimo.hpp>

int main() try {
  ltemimo::Scenario scenario;
  scenario.layout.sites = 7;
  scenario.users.count = 100;
  scenario.run.duration_ms = 100;

  int blocks = 0;
  ltemimo::SimulationOptions options;
  options.on_tti = [&](const ltemimo::TtiOutcome& outcome) {
    for (const ltemimo::GrantOutcome& sent : outcome.downlink) {
      if (!outcome.measured || sent.grant.user != 0) continue;
      for (const ltemimo::BlockOutcome& block : sent.blocks) blocks += block.decoded ? 1 : 0;
    }
  };

  // ltemimo::run(scenario, options) does all of this in one call.
  ltemimo::Simulation simulation{scenario, options};
  while (simulation.now() < scenario.run.warmup_ms + scenario.run.duration_ms) simulation.step();
  simulation.finish();
  const ltemimo::Results results = simulation.results();

  std::printf("On %s, the mean cell carries %.1f Mbit/s down and %.1f up.\n", results.platform.device.c_str(),
              results.downlink.mean_cell_mbps, results.uplink.mean_cell_mbps);
  std::printf("User 0 decoded %d blocks: %.2f Mbit/s.\n", blocks, results.users[0].dl_mbps);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

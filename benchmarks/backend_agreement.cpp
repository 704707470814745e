// Usage: backend_agreement SCENARIO.toml [KEY=VALUE]...
// Runs a scenario on both back ends. Exits with 1 unless their mean cell throughputs agree within 2%.

#include <fmt/format.h>

#include <cmath>
#include <ltemimo/ltemimo.hpp>

int main(int argc, char** argv) try {
  if (argc < 2) throw ltemimo::InputError{"Usage: backend_agreement SCENARIO.toml [KEY=VALUE]..."};
  const ltemimo::Scenario scenario = ltemimo::load_scenario(argv[1], {argv + 2, argv + argc});
  const ltemimo::Results gpu = ltemimo::run(scenario, {.engine = {.backend = ltemimo::Backend::cuda}});
  const ltemimo::Results cpu = ltemimo::run(scenario, {.engine = {.backend = ltemimo::Backend::cpu}});

  fmt::print("{} cells, {} users, {} TTIs\n", gpu.cells.size(), gpu.users.size(), gpu.ttis);
  for (const ltemimo::Results* results : {&gpu, &cpu}) {
    fmt::print("{}: {:.3f} Mbit/s down and {:.3f} up in the mean cell; {:.0f} us per TTI after {:.2f} s of set-up\n",
               results->platform.device, results->downlink.mean_cell_mbps, results->uplink.mean_cell_mbps,
               results->timing.wall_us_per_tti, results->timing.setup_s);
  }
  const auto percent = [](const ltemimo::DirectionSummary& a, const ltemimo::DirectionSummary& b) {
    return a.delivered_bits == b.delivered_bits ? 0 : 100 * (a.mean_cell_mbps / b.mean_cell_mbps - 1);
  };
  const double down = percent(gpu.downlink, cpu.downlink);
  const double up = percent(gpu.uplink, cpu.uplink);
  fmt::print("The GPU differs by {:+.3f}% down and {:+.3f}% up.\n", down, up);
  return std::abs(down) <= 2 && std::abs(up) <= 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

// Usage: scaling cpu|cuda [KEY=VALUE]...
// Times the reference radio on wrapped grids of 111 to 10,101 cells, with 8 explicit links. Growth is linear if the
// figures for one cell stay the same. Run it from the project's root.

#include "benchmarks/fresh_process.hpp"

int main(int argc, char** argv) try {
  using namespace ltemimo;
  using namespace ltemimo::benchmarks;
  const std::vector<std::string> words{argv + 1, argv + argc};
  const Backend backend = backend_named(words, "Usage: scaling cpu|cuda [KEY=VALUE]...");
  const bool gpu = backend == Backend::cuda;
  fmt::print("{:>8}{:>12}{:>10}{:>10}   For one cell: us/TTI, set-up ms, MiB\n", "Cells", "us/TTI", "set-up s", "MiB");
  for (const int sites : {37, 127, 331, 1027, 3367}) {
    std::vector<std::string> settings{fmt::format("layout.sites={}", sites), "channel.explicit_links=8",
                                      gpu ? "run.duration_ms=2000" : "run.duration_ms=40"};
    settings.insert(settings.end(), words.begin() + 1, words.end());
    const Scenario scenario = load_scenario("scenarios/reference.toml", settings);
    const RunCost sample = sample_in_child(scenario, {.backend = backend});
    const int cells = sites * scenario.layout.sectors;
    const double mib = gpu ? sample.gpu_mib : sample.host_mib;
    fmt::print("{:>8}{:>12.0f}{:>10.2f}{:>10.0f}{:>23.2f}{:>11.2f}{:>6.2f}\n", cells, sample.us_per_tti, sample.setup_s,
               mib, sample.us_per_tti / cells, 1e3 * sample.setup_s / cells, mib / cells);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

// Usage: map_speed cpu|cuda SCENARIO.toml WEST SOUTH EAST NORTH [KEY=VALUE]...
// Times a map of that area at 5 m, after the scenario has been loaded: 5 times, or for 3 s. The CPU has one thread.

#include <chrono>
#include <ltemimo/coverage.hpp>
#include <numeric>

#include "fresh_process.hpp"

int main(int argc, char** argv) try {
  using namespace ltemimo;
  constexpr const char* usage = "Usage: map_speed cpu|cuda SCENARIO.toml WEST SOUTH EAST NORTH [KEY=VALUE]...";
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.size() < 6) throw InputError{usage};
  const Backend backend = benchmarks::backend_named(words, usage);
  const Scenario scenario = load_scenario(words[1], {words.begin() + 6, words.end()});
  const CoverageOptions options{
      .engine = {.backend = backend, .threads = backend == Backend::cpu ? 1 : 0},
      .area_m = {{std::stod(words[2]), std::stod(words[3]), std::stod(words[4]), std::stod(words[5])}},
      .resolution_m = 5};
  const Coverage first = map_coverage(scenario, options);
  std::vector<double> times_ms;
  while (times_ms.size() < 5 && std::reduce(times_ms.begin(), times_ms.end()) < 3000) {
    const auto start = std::chrono::steady_clock::now();
    std::ignore = map_coverage(scenario, options);
    times_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times_ms);
  fmt::print("{:.1f} ms ({:.1f} to {:.1f}) for {} by {} pixels and {} cells\n", times_ms[times_ms.size() / 2],
             times_ms.front(), times_ms.back(), first.columns, first.rows, first.cells.size());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}

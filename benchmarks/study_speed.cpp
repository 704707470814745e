// Usage: study_speed cpu|cuda [map|together|tilts]...
// Times maps and studies as a whole, files included. Run it from the project's root.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ltemimo/coverage.hpp>
#include <ltemimo/study.hpp>

namespace {

using namespace ltemimo;
namespace fs = std::filesystem;

const fs::path& scratch() {
  static const fs::path path = fs::temp_directory_path() / fmt::format("ltemimo-study-speed-{}", getpid());
  return path;
}

template <class Work>
double time_s(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fs::remove_all(scratch());
  return taken.count();
}

void print(const char* what, std::vector<double> times_s) {
  const double first_s = times_s.front();
  std::ranges::sort(times_s);
  fmt::print("{:<58}{:>8.2f} s ({:.2f} to {:.2f}; the first {:.2f})\n", what, times_s[times_s.size() / 2],
             times_s.front(), times_s.back(), first_s);
}

double sweep_s(const Study& study, const SweepOptions& options) {
  return time_s([&] {
    const StudyResults results = sweep(study, scratch(), options);
    if (!results.failures.empty()) throw Error{results.failures.front()};
  });
}

void time_map(const EngineOptions& engine) {
  Scenario scenario;
  for (int cell = 0; cell < 1000; ++cell) {
    // Sites on a sunflower's spiral, about 500 m apart.
    const auto [site, sector] = std::div(cell, 3);
    const double distance_m = 265 * std::sqrt(site);
    scenario.cell.push_back({.x_m = distance_m * std::cos(2.39996 * site),
                             .y_m = distance_m * std::sin(2.39996 * site),
                             .azimuth_deg = 120 * sector});
  }
  const CoverageOptions options{.engine = engine, .area_m = {{-5000, -5000, 5000, 5000}}, .pixels = 2000};
  std::vector<double> computing_s;
  std::vector<double> writing_s;
  for (int round = 0; round < (engine.backend == Backend::cuda ? 5 : 1); ++round) {
    Coverage map;
    computing_s.push_back(time_s([&] { map = map_coverage(scenario, options); }));
    writing_s.push_back(time_s([&] { write_coverage(map, scratch()); }));
  }
  print("A map of 2,000 x 2,000 pixels and 1,000 cells", computing_s);
  print("  and writing its files", writing_s);
}

void time_small_drops(const EngineOptions& engine) {
  const bool gpu = engine.backend == Backend::cuda;
  const Study study{
      .variants = {{"21 cells", load_scenario("scenarios/reference.toml",
                                              {"layout.sites=7", gpu ? "run.drops=32" : "run.drops=4"})}}};
  std::vector<double> apart_s;
  std::vector<double> together_s;
  for (int round = 0; round < 3; ++round) {
    apart_s.push_back(sweep_s(study, {engine, 1}));
    together_s.push_back(sweep_s(study, {engine}));
  }
  print(gpu ? "32 drops of 21 cells and 1 s, one after another" : "4 drops of 21 cells and 1 s, one after another",
        apart_s);
  print("  and side by side", together_s);
}

void time_tilts(const EngineOptions& engine) {
  Study study;
  for (int tilt_deg = 2; tilt_deg <= 16; tilt_deg += 2) {
    const std::string setting = fmt::format("cells.tilt_deg={}", tilt_deg);
    study.variants.push_back({setting, load_scenario("scenarios/reference.toml", {setting, "run.drops=10"})});
  }
  print("8 tilts x 10 drops x 1 s of the reference network", {sweep_s(study, {engine})});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.empty() || (words[0] != "cpu" && words[0] != "cuda"))
    throw Error{"Usage: study_speed cpu|cuda [map|together|tilts]..."};
  const EngineOptions engine{.backend = words[0] == "cuda" ? Backend::cuda : Backend::cpu};
  const auto is_wanted = [&](const char* part) { return words.size() == 1 || std::ranges::count(words, part) > 0; };
  if (is_wanted("map")) time_map(engine);
  if (is_wanted("together")) time_small_drops(engine);
  if (is_wanted("tilts")) time_tilts(engine);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

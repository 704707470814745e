// Usage: speed cpu|cuda [PROCESSES [CASE]...]
// Times scenarios/reference.toml and its variants, which take turns. Exits with 1 if a target is missed.
// Run it from the project's root.

#include <cmath>

#include "benchmarks/fresh_process.hpp"
#include "core/thread_pool.hpp"

namespace {

using namespace ltemimo;
using namespace ltemimo::benchmarks;

struct Limits {
  std::optional<double> us_per_tti{};
  std::optional<double> setup_s{};
  std::optional<double> mib{};  // Of the back end's memory.
};

struct Case {
  std::string name;
  EngineOptions engine{};
  std::vector<std::string> settings{};
  Limits limits{};
  std::string file = "scenarios/reference.toml";
  int cores = CPU_SETSIZE;
  int ttis = 0;  // 0 for the back end's usual number.
  RunCosts samples{};
};

const std::vector<std::string> default_impairments{"downlink.impairments=true", "uplink.impairments=true"};

std::vector<Case> cases_for(Backend backend) {
  // Everybody drives straight on and is handed over, and has files in both directions.
  const std::vector<std::string> moving{"users.speed_kmh=30",          "users.movement=line",
                                        "downlink.traffic.model=ftp3", "downlink.traffic.files_per_s=0.2",
                                        "uplink.traffic.model=ftp3",   "uplink.traffic.files_per_s=0.1"};
  const std::string metropolis = "scenarios/metropolis.toml";
  if (backend == Backend::cpu) {
    std::vector<Case> cases{{"1-thread", {.threads = 1}},
                            {"2-threads", {.threads = 2}, {}, {.us_per_tti = 60e3, .mib = 2048}},
                            {"ideal-control", {.threads = 2}, {"downlink.ideal_control=true"}},
                            {"moving", {.threads = 2}, moving}};
    if (available_cores() >= 16) cases.push_back({"16-threads", {.threads = 16}});
    return cases;
  }
  const std::string reference = "scenarios/reference.toml";
  const auto on_two_cores = [&](std::string name, std::vector<std::string> settings, std::optional<double> us_per_tti,
                                EngineOptions engine = {}) {
    return Case{std::move(name), engine, std::move(settings), {us_per_tti}, reference, 2};
  };
  return {on_two_cores("4+4", {}, 50),
          on_two_cores("impairments", default_impairments, 75),
          on_two_cores("ideal-control", {"downlink.ideal_control=true"}, 75),
          on_two_cores("sic", {"downlink.receiver=mmse_sic", "uplink.receiver=mmse_sic"}, 75),
          on_two_cores("multi-user",
                       {"downlink.transmission_mode=9", "downlink.multi_user=true", "uplink.multi_user=true"}, 75),
          on_two_cores("120-kmh", {"users.speed_kmh=120"}, 160),
          on_two_cores("8-ports", {"cells.ports=8", "downlink.transmission_mode=9"}, 200),
          on_two_cores("1+1", {}, {}, {.downlink_streams = 1, .uplink_streams = 1}),
          on_two_cores("single-launches", {}, {}, {.launch_mode = LaunchMode::single}),
          on_two_cores("polling", {}, {}, {.completion = Completion::polling}),
          on_two_cores("host-mac", {}, {}, {.mac_on_host = true}),
          {"host-mac-all-cores", {.mac_on_host = true}},
          {"all-cores"},
          {"flat-city", {}, {}, {}, "scenarios/city.toml", 2},
          {"hill-town", {}, {}, {}, "scenarios/hill-town.toml", 2},
          {"moving", {}, moving, {.us_per_tti = 500}, reference, CPU_SETSIZE, 2000},
          {"metropolis", {}, {}, {.us_per_tti = 600, .setup_s = 5, .mib = 16 * 1024}, metropolis, 2, 1000},
          // Three times the cells, each at up to 1.3 times the cost.
          {"three-band-metropolis",
           {},
           {"band=[{frequency_mhz=800}, {frequency_mhz=2000}, {frequency_mhz=2600}]"},
           {.us_per_tti = 3 * 1.3 * 600},
           metropolis,
           2,
           1000},
          {"moving-metropolis",
           {},
           {"users.speed_kmh=30", "users.movement=line"},
           {.us_per_tti = 1500, .mib = 16 * 1024},
           metropolis,
           CPU_SETSIZE,
           200}};
}

void take_sample(Case& run, Backend backend, int ttis) {
  Scenario scenario = load_scenario(run.file, run.settings);
  scenario.run.duration_ms = run.ttis > 0 ? run.ttis : ttis;
  run.engine.backend = backend;
  run.samples.push_back(sample_in_child(scenario, run.engine, run.cores));
}

/// The one-sided Mann-Whitney test at the 1% level, by its normal approximation. It needs five samples of each.
bool is_faster(const Case& one, const Case& other) {
  double wins = 0;
  for (const RunCost& a : one.samples) {
    for (const RunCost& b : other.samples) wins += a.us_per_tti < b.us_per_tti ? 1 : 0;
  }
  const auto n = static_cast<double>(one.samples.size());
  fmt::print("{} beats {} in {} of {} pairs of samples.\n", one.name, other.name, wins, n * n);
  return wins - n * n / 2 > 2.33 * n * std::sqrt((2 * n + 1) / 12);
}

bool meets_targets(Backend backend, const std::vector<Case>& cases) {
  bool met = true;
  for (const Case& run : cases) {
    const auto hold = [&](std::optional<double> limit, double RunCost::*figure, const char* unit) {
      if (limit)
        met &= verdict(fmt::format("{}, at most {} {}", run.name, *limit, unit), run.samples.median(figure) <= *limit);
    };
    hold(run.limits.us_per_tti, &RunCost::us_per_tti, "us per TTI");
    hold(run.limits.setup_s, &RunCost::setup_s, "s of set-up");
    hold(run.limits.mib, backend == Backend::cuda ? &RunCost::gpu_mib : &RunCost::host_mib, "MiB");
  }
  const auto named = [&](const char* name) { return std::ranges::find(cases, name, &Case::name); };
  if (const auto many = named("4+4"), few = named("1+1");
      many != cases.end() && few != cases.end() && many->samples.size() >= 5)
    met &= verdict("4 + 4 streams are faster than 1 + 1", is_faster(*many, *few));
  if (const auto hills = named("hill-town"), flat = named("flat-city"); hills != cases.end() && flat != cases.end()) {
    const double cost = hills->samples.median(&RunCost::us_per_tti) / flat->samples.median(&RunCost::us_per_tti);
    met &= verdict(fmt::format("a TTI on real ground, {:.2f} times one without, at most 1.1", cost), cost <= 1.1);
  }
  if (const auto many = named("16-threads"), few = named("1-thread"); many != cases.end() && few != cases.end()) {
    const double gain = few->samples.median(&RunCost::us_per_tti) / many->samples.median(&RunCost::us_per_tti);
    met &= verdict(fmt::format("16 threads, {:.1f} times as fast as one, at least 8", gain), gain >= 8);
  }
  return met;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const Backend backend = backend_named(words, "Usage: speed cpu|cuda [PROCESSES [CASE]...]");
  const int processes = std::max(words.size() > 1 ? std::stoi(words[1]) : 5, 1);
  const int ttis = backend == Backend::cuda ? 4000 : 300;
  std::vector<Case> cases = cases_for(backend);
  if (words.size() > 2) {
    std::erase_if(cases,
                  [&](const Case& run) { return std::find(words.begin() + 2, words.end(), run.name) == words.end(); });
    if (cases.size() + 2 != words.size()) throw InputError{"A case is unknown. Name none to see them all."};
  }
  for (int process = 0; process < processes; ++process) {
    for (Case& run : cases) take_sample(run, backend, ttis);
  }
  fmt::print("Medians of {} processes\n{:<20}{:>10}{:>18}{:>11}{:>11}{:>10}{:>10}{:>10}\n", processes, "", "us/TTI",
             "range", "DL p50 us", "UL p50 us", "set-up s", "host MiB", "GPU MiB");
  for (const Case& run : cases) {
    const RunCosts& all = run.samples;
    const std::vector<double> times = all.sorted(&RunCost::us_per_tti);
    fmt::print("{:<20}{:>10.0f}{:>18}{:>11.0f}{:>11.0f}{:>10.2f}{:>10.0f}{:>10.0f}\n", run.name,
               all.median(&RunCost::us_per_tti), fmt::format("{:.0f} to {:.0f}", times.front(), times.back()),
               all.median(&RunCost::downlink_p50_us), all.median(&RunCost::uplink_p50_us),
               all.median(&RunCost::setup_s), all.median(&RunCost::host_mib), all.median(&RunCost::gpu_mib));
  }
  return meets_targets(backend, cases) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

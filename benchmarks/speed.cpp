// Usage: speed cpu|cuda [PROCESSES [SCENARIO.toml]]
// Times scenarios/reference.toml. Enqueue cost varies between healthy processes, so each sample is a fresh one, and the
// cases take turns. Exits with 1 if a target is missed.

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ltemimo/ltemimo.hpp>

namespace {

using ltemimo::Backend;
using ltemimo::LaunchMode;

struct Sample {
  double us_per_tti;
  double setup_s;
  double downlink_p50_us;
  double uplink_p50_us;
  double peak_mib;
};

struct Case {
  std::string name;
  ltemimo::EngineOptions engine;
  const char* hardware_queues = nullptr;  // CUDA_DEVICE_MAX_CONNECTIONS
  bool moving = false;
  std::vector<Sample> samples{};

  [[nodiscard]] std::vector<double> sorted(double Sample::*figure) const {
    std::vector<double> values(samples.size());
    std::ranges::transform(samples, values.begin(), figure);
    std::ranges::sort(values);
    return values;
  }
  [[nodiscard]] double median(double Sample::*figure) const { return sorted(figure)[samples.size() / 2]; }
};

/// Everybody drives straight on and is handed over, and has files of FTP model 3 in both directions.
ltemimo::Scenario set_moving(ltemimo::Scenario scenario) {
  scenario.users.speed_kmh = 30;
  scenario.users.movement = ltemimo::Movement::line;
  scenario.downlink.traffic = scenario.uplink.traffic = {.model = ltemimo::TrafficModel::ftp3, .files_per_s = 0.2};
  scenario.uplink.traffic.files_per_s = 0.1;
  return scenario;
}

/// The parent never starts CUDA, so a child may.
Sample sample_in_child(const ltemimo::Scenario& scenario, const Case& run) {
  auto* shared =
      static_cast<Sample*>(mmap(nullptr, sizeof(Sample), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    if (run.hardware_queues != nullptr) setenv("CUDA_DEVICE_MAX_CONNECTIONS", run.hardware_queues, 1);
    const ltemimo::Timing timing =
        ltemimo::run(run.moving ? set_moving(scenario) : scenario, {.engine = run.engine}).timing;
    *shared = {timing.wall_us_per_tti, timing.setup_s, timing.jobs.downlink.overall.total.p50_us,
               timing.jobs.uplink.overall.total.p50_us, 0};
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
    throw ltemimo::Error{run.name + " did not finish."};
  Sample sample = *shared;
  munmap(shared, sizeof(Sample));
  sample.peak_mib = static_cast<double>(usage.ru_maxrss) / 1024;
  return sample;
}

std::vector<Case> cases_for(bool gpu) {
  if (!gpu)
    return {{"2 threads", {.backend = Backend::cpu, .threads = 2}},
            {"1 thread", {.backend = Backend::cpu, .threads = 1}},
            {"2 threads, moving", {.backend = Backend::cpu, .threads = 2}, nullptr, true}};
  return {{"4 + 4 streams", {.backend = Backend::cuda}},
          {"1 + 1 streams", {.backend = Backend::cuda, .downlink_streams = 1, .uplink_streams = 1}},
          {"4 + 4, single launches", {.backend = Backend::cuda, .launch_mode = LaunchMode::single}},
          {"4 + 4, 32 hardware queues", {.backend = Backend::cuda}, "32"},
          {"4 + 4, four host threads", {.backend = Backend::cuda, .threads = 4}},
          {"4 + 4, one host thread", {.backend = Backend::cuda, .threads = 1}},
          {"4 + 4, moving", {.backend = Backend::cuda}, nullptr, true}};
}

bool verdict(const char* target, bool met) {
  fmt::print("{}: {}\n", target, met ? "met" : "MISSED");
  return met;
}

/// The one-sided Mann-Whitney test at the 1% level, by its normal approximation. It needs five samples of each.
bool is_faster(const Case& one, const Case& other) {
  double wins = 0;
  for (const Sample& a : one.samples) {
    for (const Sample& b : other.samples) wins += a.us_per_tti < b.us_per_tti ? 1 : 0;
  }
  const auto n = static_cast<double>(one.samples.size());
  fmt::print("\"{}\" beats \"{}\" in {} of {} pairs of samples.\n", one.name, other.name, wins, n * n);
  return wins - n * n / 2 > 2.33 * n * std::sqrt((2 * n + 1) / 12);
}

bool meets_targets(bool gpu, const std::vector<Case>& cases) {
  const Case& standard = cases[0];
  if (!gpu) {
    const bool fast = verdict("At most 60 ms per TTI on two cores", standard.median(&Sample::us_per_tti) <= 60e3);
    return verdict("At most 2 GiB", standard.sorted(&Sample::peak_mib).back() <= 2048) && fast;
  }
  const bool fast = verdict("At most 250 us per TTI", standard.median(&Sample::us_per_tti) <= 250);
  const bool lively = verdict("Moving, twice as fast as real time", cases.back().median(&Sample::us_per_tti) <= 500);
  return verdict("4 + 4 streams are faster than 1 + 1", is_faster(standard, cases[1])) && fast && lively;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.empty() || (words[0] != "cpu" && words[0] != "cuda"))
    throw ltemimo::InputError{"Usage: speed cpu|cuda [PROCESSES [SCENARIO.toml]]"};
  const bool gpu = words[0] == "cuda";
  const int processes = std::max(words.size() > 1 ? std::stoi(words[1]) : 9, 1);
  ltemimo::Scenario scenario = ltemimo::load_scenario(words.size() > 2 ? words[2] : "scenarios/reference.toml");
  scenario.run.duration_ms = gpu ? 4000 : 300;

  std::vector<Case> cases = cases_for(gpu);
  for (int process = 0; process < processes; ++process) {
    for (Case& run : cases) run.samples.push_back(sample_in_child(scenario, run));
  }
  fmt::print("Medians of {} processes of {} TTIs\n{:<28}{:>10}{:>18}{:>11}{:>11}{:>10}{:>10}\n", processes,
             scenario.run.duration_ms, "", "us/TTI", "range", "DL p50 us", "UL p50 us", "set-up s", "host MiB");
  for (const Case& run : cases) {
    const std::vector<double> times = run.sorted(&Sample::us_per_tti);
    fmt::print("{:<28}{:>10.0f}{:>18}{:>11.0f}{:>11.0f}{:>10.2f}{:>10.0f}\n", run.name, run.median(&Sample::us_per_tti),
               fmt::format("{:.0f} to {:.0f}", times.front(), times.back()), run.median(&Sample::downlink_p50_us),
               run.median(&Sample::uplink_p50_us), run.median(&Sample::setup_s), run.median(&Sample::peak_mib));
  }
  return meets_targets(gpu, cases) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

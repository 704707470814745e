#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <ltemimo/ltemimo.hpp>
#include <nlohmann/json.hpp>

#include "cli/progress_bar.hpp"

namespace ltemimo::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<int> stop_signal{0};

/// The first signal ends the run after the current TTI; a second one kills it.
void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { stop_signal = signal; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void refuse_to_replace(const fs::path& out, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    for (const char* name : {"cells.csv", "users.csv", "summary.json"}) {
      if (std::error_code error; fs::equivalent(out / name, input, error)) {
        throw InputError{fmt::format("--out is {}, where the results would replace the input {}. Choose another.",
                                     out.string(), input.string())};
      }
    }
  }
}

bool holds_whole_results(const fs::path& out) {
  std::ifstream file{out / "summary.json"};
  const nlohmann::json summary = nlohmann::json::parse(file, nullptr, false);
  return summary.is_object() && summary.contains("partial") && summary["partial"] == false;
}

void print_setup(const Scenario& scenario, const LoadReport& report, const Footprint& size, const Platform& platform) {
  if (!scenario.name.empty()) fmt::print("{}\n", scenario.name);
  for (const std::string& note : report.notes) fmt::print("{}\n", note);
  fmt::print("Network:  {} sites, {} cells, {} users, {} MHz at {} GHz\n", size.sites, size.cells, size.users,
             scenario.carrier.bandwidth_mhz, scenario.carrier.frequency_ghz);
  fmt::print("Back end: {} ({})\n", platform.backend == Backend::cuda ? "cuda" : "cpu", platform.device);
  fmt::print("Memory:   up to {:.0f} MiB, for {} explicit links each way\n",
             static_cast<double>(size.memory_bytes) / 0x1p20, size.explicit_links);
  std::fflush(stdout);
}

void print_summary(const Results& results) {
  const auto row = [&](const char* label, int decimals, const auto& value) {
    const auto entry = [&](bool enabled, const DirectionSummary& summary, const DirectionLatency& latency) {
      return enabled ? fmt::format("{:.{}f}", value(summary, latency.overall), decimals) : "off";
    };
    fmt::print("{:<42}{:>10}{:>10}\n", label,
               entry(results.scenario.downlink.enabled, results.downlink, results.timing.downlink),
               entry(results.scenario.uplink.enabled, results.uplink, results.timing.uplink));
  };
  using S = const DirectionSummary&;
  using L = const Latency&;
  fmt::print("\n{:<42}{:>10}{:>10}\n", "", "Downlink", "Uplink");
  row("Mean cell throughput, Mbit/s", 2, [](S s, L) { return s.mean_cell_mbps; });
  row("Cell spectral efficiency, bit/s/Hz", 3, [](S s, L) { return s.cell_spectral_efficiency; });
  row("5th-percentile user, bit/s/Hz", 4, [](S s, L) { return s.edge_spectral_efficiency; });
  row("First transmissions that failed, %", 1, [](S s, L) { return 100 * s.first_tx_bler; });
  row("Mean rank", 2, [](S s, L) { return s.mean_rank; });
  row("PRBs in use, %", 1, [](S s, L) { return 100 * s.prb_use; });
  row("Enqueue to callback, median, us", 0, [](S, L l) { return l.p50_us; });
  row("Enqueue to callback, 99th percentile, us", 0, [](S, L l) { return l.p99_us; });
  fmt::print("\n{} TTIs at {:.0f} us each, after {:.2f} s of set-up.\n", results.ttis, results.timing.wall_us_per_tti,
             results.timing.setup_s);
}

}  // namespace

int check_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  print_setup(scenario, report, check(scenario, arguments.engine), choose_platform(arguments.engine));
  if (!report.assumed.empty()) fmt::print("\nAssumed:\n  {}\n", fmt::join(report.assumed, "\n  "));
  fmt::print("\n{} is valid.\n", arguments.scenario.string());
  return exit_status::success;
}

int run_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  fs::path out = arguments.out.empty() ? "results" / arguments.scenario.stem() : arguments.out;
  check_results_directory(out);
  refuse_to_replace(out, report.files);
  print_setup(scenario, report, check(scenario, arguments.engine), choose_platform(arguments.engine));

  const Results results = [&] {
    ProgressBar bar;
    bool started = false;
    return run(scenario, {.engine = arguments.engine, .on_progress = [&](const Progress& progress) {
                            // Until now there was nothing to save, and a signal ended the set-up at once.
                            if (!std::exchange(started, true)) catch_stop_signals();
                            bar.show(progress);
                            return stop_signal == 0;
                          }});
  }();
  if (results.partial && holds_whole_results(out)) out /= "partial";
  write_results(results, out);
  for (const std::string& warning : results.warnings) fmt::print(stderr, "warning: {}\n", warning);
  if (results.ttis > 0) print_summary(results);
  fmt::print("{} are in {}\n", results.partial ? "Interrupted. The partial results" : "The results", out.string());
  return results.partial ? exit_status::signalled + stop_signal : exit_status::success;
}

}  // namespace ltemimo::cli

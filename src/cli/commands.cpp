#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <ltemimo/ltemimo.hpp>
#include <nlohmann/json.hpp>

#include "cli/progress_bar.hpp"
#include "cli/stop_signal.hpp"
#include "core/backend_name.hpp"

namespace ltemimo::cli {
namespace {

namespace fs = std::filesystem;

bool holds_whole_results(const fs::path& out) {
  std::ifstream file{out / "summary.json"};
  const nlohmann::json summary = nlohmann::json::parse(file, nullptr, false);
  return summary.is_object() && summary.contains("partial") && summary["partial"] == false;
}

void print_setup(const Scenario& scenario, const LoadReport& report, const Footprint& size, const Platform& platform) {
  print_inputs(scenario.name, report);
  fmt::print("Network:  {} sites, {} cells, {} users, {} MHz at {} GHz\n", size.sites, size.cells, size.users,
             scenario.carrier.bandwidth_mhz, scenario.carrier.frequency_ghz);
  if (scenario.carrier.tdd_config) fmt::print("          TDD configuration {}\n", *scenario.carrier.tdd_config);
  for (const SecondaryCarrier& carrier : scenario.secondary_carrier)
    fmt::print("          and {} MHz of downlink at {} GHz\n", carrier.bandwidth_mhz, carrier.frequency_ghz);
  print_platform(platform);
  fmt::print("Memory:   up to {:.0f} MiB, for {} explicit links each way\n",
             static_cast<double>(size.memory_bytes) / 0x1p20, size.explicit_links);
  std::fflush(stdout);
}

void print_summary(const Results& results) {
  const JobTiming& jobs = results.timing.jobs;
  const auto row = [&](const char* label, int decimals, const auto& value) {
    const auto entry = [&](bool enabled, const DirectionSummary& summary, const PoolTiming& timing) {
      return enabled ? fmt::format("{:.{}f}", value(summary, timing.overall), decimals) : "off";
    };
    fmt::print("{:<42}{:>10}{:>10}\n", label, entry(results.scenario.downlink.enabled, results.downlink, jobs.downlink),
               entry(results.scenario.uplink.enabled, results.uplink, jobs.uplink));
  };
  const auto measured = [&](Latency StreamTiming::*part) {
    return (jobs.downlink.overall.*part).count + (jobs.uplink.overall.*part).count > 0;
  };
  using S = const DirectionSummary&;
  using T = const StreamTiming&;
  fmt::print("\n{:<42}{:>10}{:>10}\n", "", "Downlink", "Uplink");
  row("Mean cell throughput, Mbit/s", 2, [](S s, T) { return s.mean_cell_mbps; });
  row("Cell spectral efficiency, bit/s/Hz", 3, [](S s, T) { return s.cell_spectral_efficiency; });
  row("5th-percentile user, bit/s/Hz", 4, [](S s, T) { return s.edge_spectral_efficiency; });
  row("First transmissions that failed, %", 1, [](S s, T) { return 100 * s.first_tx_bler; });
  row("Mean rank", 2, [](S s, T) { return s.mean_rank; });
  row("PRBs in use, %", 1, [](S s, T) { return 100 * s.prb_use; });
  if (results.scenario.downlink.multi_user || results.scenario.uplink.multi_user)
    row("Of those, shared by two users, %", 1, [](S s, T) { return 100 * s.multi_user_fraction; });
  if (results.downlink.traffic.delivered_packets + results.uplink.traffic.delivered_packets > 0) {
    row("Packets delivered", 0, [](S s, T) { return static_cast<double>(s.traffic.delivered_packets); });
    row("User-perceived throughput, mean, Mbit/s", 2, [](S s, T) { return s.traffic.mean_perceived_mbps; });
    row("Packet delay, median, ms", 0, [](S s, T) { return s.traffic.p50_delay_ms; });
    row("Packet delay, 95th percentile, ms", 0, [](S s, T) { return s.traffic.p95_delay_ms; });
    row("Users in outage, %", 1, [](S s, T) { return 100 * s.traffic.outage_fraction; });
  }
  if (const UplinkSummary& uplink = results.uplink; results.scenario.uplink.enabled) {
    fmt::print("{:<52}{:>10.1f}\n", "Interference over thermal, dB", uplink.interference_over_thermal_db);
    fmt::print("{:<52}{:>10.1f}\n", "Power-limited users, %", 100 * uplink.power_limited_fraction);
  }
  if (measured(&StreamTiming::total)) {
    row("Enqueue to callback, 99th percentile, us", 0, [](S, T t) { return t.total.p99_us; });
    row("Enqueue to callback, median, us", 0, [](S, T t) { return t.total.p50_us; });
  }
  if (measured(&StreamTiming::kernels)) {
    row("  enqueue calls", 0, [](S, T t) { return t.enqueue.p50_us; });
    row("  queue", 0, [](S, T t) { return t.queue.p50_us; });
    row("  upload", 0, [](S, T t) { return t.upload.p50_us; });
    row("  kernels", 0, [](S, T t) { return t.kernels.p50_us; });
    row("  download", 0, [](S, T t) { return t.download.p50_us; });
    row("  device done to callback", 0, [](S, T t) { return t.callback.p50_us; });
    row("Jobs on the device at once", 2, [](S, T t) { return t.device_overlap; });
  }
  if (const HandoverSummary& counts = results.handover; results.scenario.handover.enabled.value()) {
    fmt::print("\nHandovers: {}, of which ping-pongs: {}. Failed handovers: {}. Radio link failures: {}.\n",
               counts.handovers, counts.ping_pongs, counts.handover_failures, counts.radio_link_failures);
  }
  fmt::print("\n{} TTIs at {:.0f} us each, after {:.2f} s of set-up.\n", results.ttis, results.timing.wall_us_per_tti,
             results.timing.setup_s);
  if (const Pacing& pacing = results.timing.pacing; pacing.pace > 0) {
    fmt::print("At {} x real time, {} of {} deadlines were missed. The latest step ended {:.0f} us into its {:.0f}.\n",
               pacing.pace, pacing.missed_deadlines, pacing.response.count, pacing.response.max_us, 1000 / pacing.pace);
  }
}

void print_audit(const char* direction, const std::vector<AuditRow>& rows) {
  if (rows.empty()) return;
  fmt::print("\n{:<26}{:>8}{:>14}{:>26}{:>12}\n", fmt::format("Audit of the {}", direction), "Blocks", "Predicted, %",
             "Failed, % (95% interval)", "Offset, dB");
  for (const AuditRow& row : rows) {
    if (row.mcs) continue;
    const Proportion& failed = row.decoded_bler;
    fmt::print(
        "{:<26}{:>8}{:>14.1f}{:>26}{:>12}\n",
        row.rank ? fmt::format("First, at rank {}", *row.rank) : fmt::format("Transmission {}", row.transmission),
        row.blocks, 100 * row.predicted_bler,
        fmt::format("{:.1f} ({:.1f} to {:.1f})", 100 * failed.value, 100 * failed.low, 100 * failed.high),
        row.offset_db ? fmt::format("{:+.2f}", *row.offset_db) : "");
  }
}

}  // namespace

void print_inputs(const std::string& name, const LoadReport& report) {
  if (!name.empty()) fmt::print("{}\n", name);
  for (const std::string& note : report.notes) fmt::print("{}\n", note);
}

void print_platform(const Platform& platform) {
  fmt::print("Back end: {} ({})\n", name_of(platform.backend), platform.device);
  std::fflush(stdout);
}

bool same_place(const fs::path& a, const fs::path& b) {
  const auto place = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)) / ""; };
  return !a.empty() && !b.empty() && place(a) == place(b);
}

void refuse_to_replace(const char* flag, const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code error; fs::equivalent(output, input, error))
      throw InputError{fmt::format("{} would replace the input {}. Choose another.", flag, input.string())};
  }
}

int check_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  print_setup(scenario, report, check(scenario, arguments.engine), choose_platform(arguments.engine));
  if (!report.skipped.empty()) fmt::print("\nSkipped:\n  {}\n", fmt::join(report.skipped, "\n  "));
  if (!report.assumed.empty()) fmt::print("\nAssumed:\n  {}\n", fmt::join(report.assumed, "\n  "));
  fmt::print("\n{} is valid.\n", arguments.scenario.string());
  return exit_status::success;
}

int run_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  fs::path out = arguments.out.empty() ? "results" / arguments.scenario.stem() : arguments.out;
  check_results_directory(out);
  for (const char* name : {"audit.csv", "cells.csv", "users.csv", "report.html", "summary.json"}) {
    refuse_to_replace("--out", out / name, report.files);
    if (same_place(arguments.timeline, out / name) || same_place(arguments.timeline, out))
      throw InputError{"--timeline would replace the run's results. Choose another file."};
  }
  if (!arguments.timeline.empty()) {
    check_output_file(arguments.timeline);
    refuse_to_replace("--timeline", arguments.timeline, report.files);
  }
  print_setup(scenario, report, check(scenario, arguments.engine), choose_platform(arguments.engine));

  const Results results = [&] {
    ProgressBar bar;
    bool started = false;
    return run(scenario, {.engine = arguments.engine,
                          .on_progress =
                              [&](const Progress& progress) {
                                // Until now there was nothing to save, and a signal ended the set-up at once.
                                if (!std::exchange(started, true)) catch_stop_signals();
                                bar.show(progress);
                                return stop_signal == 0;
                              },
                          .pace = arguments.pace,
                          .audit_fraction = arguments.audit_fraction});
  }();
  if (results.partial && holds_whole_results(out)) out /= "partial";
  write_results(results, out);
  if (!arguments.timeline.empty()) write_timeline(results.timing.jobs.timeline, arguments.timeline);
  for (const std::string& warning : results.warnings) fmt::print(stderr, "warning: {}\n", warning);
  if (results.ttis > 0) print_summary(results);
  print_audit("downlink", results.audit.downlink);
  print_audit("uplink", results.audit.uplink);
  fmt::print("{} are in {}\n", results.partial ? "Interrupted. The partial results" : "The results and report.html",
             out.string());
  return results.partial ? exit_status::signalled + stop_signal : exit_status::success;
}

}  // namespace ltemimo::cli

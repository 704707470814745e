#include "cli/printing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/terminal.hpp"
#include "core/backend_name.hpp"
#include "core/host/text.hpp"

namespace ltemimo::cli {
namespace {

void print_carriers(const Scenario& resolved) {
  if (resolved.band.size() > 1) {
    say(", on {} bands\n", resolved.band.size());
    for (const BandSpec& band : resolved.band) {
      say("          {}: {} cells of up to {} MHz, {}\n", band.name,
          std::ranges::count(resolved.cell, band.frequency_mhz, &CellSpec::frequency_mhz), band.bandwidth_mhz.value(),
          band.tdd_config       ? fmt::format("TDD configuration {}", *band.tdd_config)
          : band.uplink.value() ? "FDD"
                                : "downlink only");
    }
    return;
  }
  say(", {} MHz at {:g} GHz\n", resolved.carrier.bandwidth_mhz, resolved.carrier.frequency_ghz);
  if (resolved.carrier.tdd_config) say("          TDD configuration {}\n", *resolved.carrier.tdd_config);
  for (const SecondaryCarrier& carrier : resolved.secondary_carrier)
    say("          and {} MHz of downlink at {} GHz\n", carrier.bandwidth_mhz, carrier.frequency_ghz);
}

}  // namespace

void print_inputs(const std::string& name, const LoadReport& report) {
  if (!name.empty()) say("{}\n", name);
  for (const std::string& note : report.notes) say("{}\n", note);
}

void print_platform(const Platform& platform) {
  say("Back end: {} ({})\n", name_of(platform.backend), platform.device);
  std::fflush(stdout);
}

void print_setup(const Scenario& scenario, const LoadReport& report, const Footprint& size, const Platform& platform) {
  print_inputs(scenario.name, report);
  say("Network:  {} sites, {} cells, {} users", size.sites, size.cells, size.users);
  print_carriers(resolve(scenario));
  print_platform(platform);
  const auto mib = [](std::int64_t bytes) { return static_cast<double>(bytes) / 0x1p20; };
  say("Memory:   up to {:.0f} MiB{}, for {} explicit links each way\n", mib(size.memory_bytes),
      platform.backend == Backend::cuda ? fmt::format(" on the GPU and {:.0f} on the host", mib(size.host_memory_bytes))
                                        : "",
      size.explicit_links);
  print_warnings(size.warnings);
}

void print_summary(const Results& results) {
  const JobTiming& jobs = results.timing.jobs;
  const auto row = [&](const char* label, int decimals, const auto& value) {
    const auto entry = [&](bool enabled, const DirectionSummary& summary, const PoolTiming& timing) {
      const double figure = value(summary, timing.overall);
      return !enabled ? "off" : std::isnan(figure) ? "none" : fmt::format("{:.{}f}", figure, decimals);
    };
    say("{:<42}{:>10}{:>10}\n", label, entry(results.scenario.downlink.enabled, results.downlink, jobs.downlink),
        entry(results.scenario.uplink.enabled, results.uplink, jobs.uplink));
  };
  const auto measured = [&](Latency StreamTiming::*part) {
    return (jobs.downlink.overall.*part).count + (jobs.uplink.overall.*part).count > 0;
  };
  using S = const DirectionSummary&;
  using T = const StreamTiming&;
  say("\n{:<42}{:>10}{:>10}\n", "", "Downlink", "Uplink");
  const auto has_packets = [](S s) {
    return s.traffic.delivered_packets + s.traffic.lost_packets + s.traffic.waiting_packets > 0;
  };
  if (has_packets(results.downlink) || has_packets(results.uplink)) {
    row("Perceived throughput, mean, Mbit/s", 2, [](S s, T) { return s.traffic.mean_perceived_mbps; });
    row("  5th-percentile user", 2, [](S s, T) { return s.traffic.edge_perceived_mbps; });
    row("Packet delay, median, ms", 0, [](S s, T) { return s.traffic.p50_delay_ms; });
    row("  95th percentile", 0, [](S s, T) { return s.traffic.p95_delay_ms; });
    row("Packets delivered", 0, [](S s, T) { return static_cast<double>(s.traffic.delivered_packets); });
    row("Packets still waiting", 0, [](S s, T) { return static_cast<double>(s.traffic.waiting_packets); });
    row("Users in outage, %", 1, [](S s, T) { return 100 * s.traffic.outage_fraction; });
  }
  row("Mean cell throughput, Mbit/s", 2, [](S s, T) { return s.mean_cell_mbps; });
  row("Cell spectral efficiency, bit/s/Hz", 3, [](S s, T) { return s.cell_spectral_efficiency; });
  // With packets, the slowest users are the idle ones.
  if ((results.scenario.downlink.enabled && !has_packets(results.downlink)) ||
      (results.scenario.uplink.enabled && !has_packets(results.uplink)))
    row("5th-percentile user, bit/s/Hz", 4,
        [&](S s, T) { return has_packets(s) ? no_data : s.edge_spectral_efficiency; });
  row("Users out of coverage, %", 1, [](S s, T) { return 100 * s.out_of_coverage_fraction; });
  for (const BandResult& band : results.bands) {
    row(fmt::format("PRBs in use on {:.23}, %", band.name).c_str(), 1,
        [&](S s, T) { return 100 * (&s == &results.downlink ? band.downlink : band.uplink).prb_use; });
  }
  for (std::size_t i = 0; i < results.scenario.bearer.size(); ++i) {
    const std::string name = terminal_text(results.scenario.bearer[i].name);
    row(fmt::format("{:.18}: 95th-percentile delay, ms", name).c_str(), 0,
        [&](S s, T) { return s.bearers.at(i).p95_delay_ms; });
    row(fmt::format("{:.18}: users in outage, %", name).c_str(), 1,
        [&](S s, T) { return 100 * s.bearers.at(i).outage_fraction; });
  }
  row("First transmissions that failed, %", 1, [](S s, T) { return 100 * s.first_tx_bler; });
  if (!results.scenario.downlink.ideal_control) {
    row("Grants with no room on the PDCCH, %", 1, [](S s, T) { return 100 * s.pdcch.blocked_fraction; });
    row("Grants that were missed, %", 1, [](S s, T) { return 100 * s.pdcch.missed_fraction; });
  }
  row("Mean rank", 2, [](S s, T) { return s.mean_rank; });
  row("PRBs in use, %", 1, [](S s, T) { return 100 * s.prb_use; });
  if (results.scenario.downlink.multi_user || results.scenario.uplink.multi_user)
    row("Of those, shared by several users, %", 1, [](S s, T) { return 100 * s.multi_user_fraction; });
  if (const UplinkSummary& uplink = results.uplink; results.scenario.uplink.enabled) {
    say("{:<52}{:>10.1f}\n", "Interference over thermal, dB", uplink.interference_over_thermal_db);
    say("{:<52}{:>10.1f}\n", "Power-limited users, %", 100 * uplink.power_limited_fraction);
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
  const TargetSettings& targets = results.scenario.targets;
  const TargetShares& met = results.meeting_targets;
  say("\n{:.1f}% of the users have what [targets] asks: {} dBm of RSRP, {} dB of SINR{}{}.\n", 100 * met.all_fraction,
      targets.rsrp_dbm, targets.sinr_db,
      std::isnan(met.dl_fraction) ? "" : fmt::format(", {} Mbit/s down", targets.dl_mbps),
      std::isnan(met.ul_fraction) ? "" : fmt::format(", {} Mbit/s up", targets.ul_mbps));
  if (const HandoverSummary& counts = results.handover; results.scenario.handover.enabled.value()) {
    say("\nHandovers: {}, of which ping-pongs: {}. Failed handovers: {}. Radio link failures: {}.\n", counts.handovers,
        counts.ping_pongs, counts.handover_failures, counts.radio_link_failures);
  }
  say("\n{} TTIs at {:.0f} us each, after {:.2f} s of set-up.\n", results.ttis, results.timing.wall_us_per_tti,
      results.timing.setup_s);
  if (const Pacing& pacing = results.timing.pacing; pacing.pace > 0) {
    say("At {} x real time, {} of {} deadlines were missed. The latest step ended {:.0f} us into its {:.0f}.\n",
        pacing.pace, pacing.missed_deadlines, pacing.response.count, pacing.response.max_us, 1000 / pacing.pace);
  }
}

void print_audit(const char* direction, const std::vector<AuditRow>& rows) {
  if (rows.empty()) return;
  say("\n{:<26}{:>8}{:>14}{:>26}{:>12}\n", fmt::format("Audit of the {}", direction), "Blocks", "Predicted, %",
      "Failed, % (95% interval)", "Offset, dB");
  for (const AuditRow& row : rows) {
    if (row.mcs) continue;
    const Proportion& failed = row.decoded_bler;
    say("{:<26}{:>8}{:>14.1f}{:>26}{:>12}\n",
        row.rank ? fmt::format("First, at rank {}", *row.rank) : fmt::format("Transmission {}", row.transmission),
        row.blocks, 100 * row.predicted_bler,
        fmt::format("{:.1f} ({:.1f} to {:.1f})", 100 * failed.value, 100 * failed.low, 100 * failed.high),
        row.offset_db ? fmt::format("{:+.2f}", *row.offset_db) : "");
  }
}

}  // namespace ltemimo::cli

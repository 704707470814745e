#include <fmt/format.h>

#include <ltemimo/errors.hpp>
#include <ltemimo/files.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include "core/backend_name.hpp"
#include "core/format_versions.hpp"
#include "core/host/text.hpp"
#include "input/tables/csv.hpp"
#include "output/output_directory.hpp"
#include "output/page.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

constexpr std::string_view written_mark = "# Written by ltemimo: the scenario of the results beside it.";

constexpr std::string_view audit_header =
    "direction,transmission,rank,mcs,blocks,failures,predicted_bler,decoded_bler,decoded_bler_low,decoded_bler_high,"
    "offset_db";

Json json_of(const Latency& latency) {
  return {{"mean_us", latency.mean_us},
          {"p50_us", latency.p50_us},
          {"p90_us", latency.p90_us},
          {"p99_us", latency.p99_us},
          {"max_us", latency.max_us}};
}

Json json_of(const StreamTiming& timing) {
  Json json{{"jobs", timing.total.count}, {"jobs_per_s", timing.jobs_per_s}, {"overlap", timing.overlap}};
  if (timing.kernels.count > 0) json["device_overlap"] = timing.device_overlap;
  json.update(json_of(timing.total));
  for (const auto& [name, part] : {std::pair{"enqueue", timing.enqueue},
                                   {"queue", timing.queue},
                                   {"upload", timing.upload},
                                   {"kernels", timing.kernels},
                                   {"download", timing.download},
                                   {"callback", timing.callback},
                                   {"wait", timing.wait}}) {
    if (part.count > 0) json[name] = json_of(part);
  }
  return json;
}

Json json_of(const PoolTiming& timing) {
  Json json = json_of(timing.overall);
  json["streams"] = Json::array();
  for (const StreamTiming& stream : timing.streams) json["streams"].push_back(json_of(stream));
  return json;
}

Json json_of(const Timing& timing) {
  Json json{{"setup_s", timing.setup_s},
            {"wall_us_per_tti", timing.wall_us_per_tti},
            {"downlink_latency", json_of(timing.jobs.downlink)},
            {"uplink_latency", json_of(timing.jobs.uplink)},
            {"fading_latency", json_of(timing.jobs.fading)}};
  if (const Pacing& pacing = timing.pacing; pacing.pace > 0) {
    json["pacing"] = {{"pace", pacing.pace},
                      {"deadlines", pacing.response.count},
                      {"missed_deadlines", pacing.missed_deadlines},
                      {"response", json_of(pacing.response)},
                      {"work", json_of(pacing.work)}};
  }
  return json;
}

Json json_of(const TrafficSummary& traffic) {
  return {{"delivered_packets", traffic.delivered_packets},
          {"lost_packets", traffic.lost_packets},
          {"waiting_packets", traffic.waiting_packets},
          {"mean_perceived_mbps", traffic.mean_perceived_mbps},
          {"p50_perceived_mbps", traffic.p50_perceived_mbps},
          {"edge_perceived_mbps", traffic.edge_perceived_mbps},
          {"mean_delay_ms", traffic.mean_delay_ms},
          {"p50_delay_ms", traffic.p50_delay_ms},
          {"p95_delay_ms", traffic.p95_delay_ms},
          {"p99_delay_ms", traffic.p99_delay_ms},
          {"outage_fraction", traffic.outage_fraction}};
}

Json json_of(const DirectionSummary& summary) {
  Json by_mcs = Json::array();
  for (const McsCount& count : summary.by_mcs)
    by_mcs.push_back({{"blocks", count.blocks}, {"failures", count.failures}});
  return {{"cell_spectral_efficiency", summary.cell_spectral_efficiency},
          {"edge_spectral_efficiency", summary.edge_spectral_efficiency},
          {"mean_cell_mbps", summary.mean_cell_mbps},
          {"out_of_coverage_fraction", summary.out_of_coverage_fraction},
          {"carrier_out_of_coverage_fractions", summary.carrier_out_of_coverage_fractions},
          {"offered_bits", summary.offered_bits},
          {"delivered_bits", summary.delivered_bits},
          {"dropped_bits", summary.dropped_bits},
          {"queued_bits", summary.queued_bits},
          {"first_tx_bler", summary.first_tx_bler},
          {"mean_rank", summary.mean_rank},
          {"prb_use", summary.prb_use},
          {"multi_user_fraction", summary.multi_user_fraction},
          {"traffic", json_of(summary.traffic)},
          {"rank_fractions", summary.rank_fractions},
          {"by_mcs", by_mcs}};
}

Json json_of(const UplinkSummary& summary) {
  Json json = json_of(static_cast<const DirectionSummary&>(summary));
  json["interference_over_thermal_db"] = summary.interference_over_thermal_db;
  json["power_limited_fraction"] = summary.power_limited_fraction;
  return json;
}

Json json_of(const std::vector<AuditRow>& rows) {
  if (rows.empty()) return nullptr;
  const AuditRow& first = rows.front();
  return {
      {"first_transmissions", first.blocks},          {"predicted_bler", first.predicted_bler},
      {"decoded_bler", first.decoded_bler.value},     {"decoded_bler_low", first.decoded_bler.low},
      {"decoded_bler_high", first.decoded_bler.high}, {"offset_db", first.offset_db ? Json(*first.offset_db) : Json()}};
}

std::string audit_csv(const Audit& audit) {
  const auto or_all = [](std::optional<int> value) { return value ? fmt::to_string(*value) : "all"; };
  std::string text{audit_header};
  for (const auto& [direction, rows] : {std::pair{"downlink", &audit.downlink}, {"uplink", &audit.uplink}}) {
    for (const AuditRow& r : *rows) {
      text +=
          fmt::format("\n{},{},{},{},{},{},{:.5f},{:.5f},{:.5f},{:.5f},{}", direction, r.transmission, or_all(r.rank),
                      or_all(r.mcs), r.blocks, r.failures, r.predicted_bler, r.decoded_bler.value, r.decoded_bler.low,
                      r.decoded_bler.high, r.offset_db ? fmt::format("{:.2f}", *r.offset_db) : "");
    }
  }
  return text + "\n";
}

std::string summary_json(const Results& results) {
  const std::size_t drops = std::max(results.drops, 1);
  Json json{{"format_version", format_versions::results},
            {"version", version()},
            {"name", to_valid_utf8(results.scenario.name)},
            {"backend", name_of(results.platform.backend)},
            {"device", results.platform.device},
            {"partial", results.partial},
            {"seed", results.scenario.run.seed},
            {"drops", results.drops},
            {"cells", results.cells.size() / drops},
            {"users", results.users.size() / drops},
            {"ttis", results.ttis},
            {"out_of_coverage_fraction", results.out_of_coverage_fraction},
            {"downlink", json_of(results.downlink)},
            {"uplink", json_of(results.uplink)},
            {"handovers", results.handover.handovers},
            {"ping_pongs", results.handover.ping_pongs},
            {"handover_failures", results.handover.handover_failures},
            {"radio_link_failures", results.handover.radio_link_failures},
            {"timing", json_of(results.timing)},
            {"warnings", results.warnings},
            {"notes", results.scenario.notes}};
  if (const Audit& audit = results.audit; audit.fraction > 0)
    json["audit"] = {
        {"fraction", audit.fraction}, {"downlink", json_of(audit.downlink)}, {"uplink", json_of(audit.uplink)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Four fields, of which those that have no value are empty.
std::string csv_fields(const UserTraffic& traffic) {
  if (!traffic.perceived_mbps) return "0,,,0";
  return fmt::format("{},{:.6f},{},{:d}", traffic.delivered_packets, *traffic.perceived_mbps,
                     std::isnan(traffic.mean_delay_ms) ? "" : fmt::format("{:.2f}", traffic.mean_delay_ms),
                     traffic.in_outage);
}

/// Five fields.
std::string csv_fields(const std::optional<OfferedLoad>& offered) {
  if (!offered) return ",,,,";
  return fmt::format("{:.6f},{:.4f},{:.4f},{:.4f},{:d}", offered->mbps, offered->load, offered->low, offered->high,
                     offered->overloaded);
}

std::string users_csv(const Results& results) {
  std::string text =
      "drop,user,cell,x_m,y_m,height_m,indoor,line_of_sight,coupling_loss_db,geometry_db,dl_mbps,ul_mbps,antennas,"
      "ul_full_power_fraction,group,handovers,dl_packets,dl_perceived_mbps,dl_delay_ms,dl_outage,ul_packets,"
      "ul_perceived_mbps,ul_delay_ms,ul_outage,rsrp_dbm,in_coverage,dl_in_coverage,ul_in_coverage,dl_waiting_packets,"
      "ul_waiting_packets\n";
  for (const UserResult& u : results.users) {
    text += fmt::format(
        "{},{},{},{:.2f},{:.2f},{},{:d},{:d},{:.3f},{:.3f},{:.6f},{:.6f},{},{:.4f},{},{},{},{},{:.3f},{:d},{:d},{:d},{}"
        ",{}\n",
        u.drop, u.user, u.cell, u.x_m, u.y_m, u.height_m, u.indoor, u.line_of_sight, u.coupling_loss_db, u.geometry_db,
        u.dl_mbps, u.ul_mbps, u.antennas, u.ul_full_power_fraction,
        u.group ? csv_text(results.scenario.group[*u.group].name) : "", u.handovers, csv_fields(u.dl_traffic),
        csv_fields(u.ul_traffic), u.rsrp_dbm, u.in_coverage(), u.dl_in_coverage, u.ul_in_coverage,
        u.dl_traffic.waiting_packets, u.ul_traffic.waiting_packets);
  }
  return text;
}

std::string cells_csv(const Results& results) {
  std::string text =
      "drop,cell,site,name,x_m,y_m,height_m,azimuth_deg,tilt_deg,mechanical_tilt_deg,power_dbm,ports,rx_antennas,users,"
      "dl_mbps,ul_mbps,dl_prb_use,ul_prb_use,interference_over_thermal_db,small,on,dl_offered_mbps,dl_load,dl_load_low,"
      "dl_load_high,dl_overloaded,ul_offered_mbps,ul_load,ul_load_low,ul_load_high,ul_overloaded\n";
  for (const CellResult& c : results.cells) {
    text += fmt::format(
        "{},{},{},{},{:.2f},{:.2f},{},{},{},{},{},{},{},{},{:.6f},{:.6f},{:.4f},{:.4f},{:.2f},{:d},{:d},{},{}\n",
        c.drop, c.cell, c.site, csv_text(c.name), c.x_m, c.y_m, c.height_m,
        c.azimuth_deg ? fmt::to_string(*c.azimuth_deg) : "", c.tilt_deg, c.mechanical_tilt_deg, c.power_dbm, c.ports,
        c.rx_antennas, c.users, c.dl_mbps, c.ul_mbps, c.dl_prb_use, c.ul_prb_use, c.interference_over_thermal_db,
        c.small, c.on, csv_fields(c.dl_offered), csv_fields(c.ul_offered));
  }
  return text;
}

}  // namespace

void check_results_directory(const fs::path& directory) {
  if (std::error_code error; fs::exists(directory / "sweep.csv", error) || fs::exists(directory / "runs/lock", error))
    throw InputError{
        fmt::format("The results cannot go to {}, which holds a study. Choose another directory.", directory.string())};
  check_output_directory(directory, {"scenario.toml", "cells.csv", "users.csv", "report.html", "summary.json"});
}

void write_results(const Results& results, const fs::path& directory) {
  check_results_directory(directory);
  // Scripts wait for the summary, so it comes last.
  std::vector<NamedText> files{{"scenario.toml", fmt::format("{}\n{}", written_mark, to_toml(results.scenario))},
                               {"cells.csv", cells_csv(results)},
                               {"users.csv", users_csv(results)},
                               {"report.html", run_page(results)},
                               {"summary.json", summary_json(results)}};
  if (results.audit.fraction > 0) files.insert(files.begin(), {"audit.csv", audit_csv(results.audit)});
  // An earlier run's audit must not pass for this one's.
  write_outputs(directory, files,
                results.audit.fraction > 0 ? std::vector<std::string>{} : std::vector<std::string>{"audit.csv"});
}

}  // namespace ltemimo

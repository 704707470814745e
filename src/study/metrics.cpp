#include "study/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include "core/format_versions.hpp"
#include "core/host/text.hpp"
#include "core/statistics.hpp"
#include "scenario/dimensions.hpp"
#include "study/model_id.hpp"

namespace ltemimo::study {
namespace {

struct Side {
  const DirectionSummary& summary;
  const std::vector<double>& user_mbps;
};

struct SideMetric {
  MetricKind kind;
  double (*of)(const Side&);
};

const std::vector<SideMetric>& side_metrics() {
  using enum Better;
  using S = const Side&;
  static const std::vector<SideMetric> metrics{
      {{"cell_mbps", "mean cell throughput, Mbit/s", higher}, [](S s) { return s.summary.mean_cell_mbps; }},
      {{"median_mbps", "median user, Mbit/s", higher}, [](S s) { return s.user_mbps[50]; }},
      {{"edge_mbps", "5th-percentile user, Mbit/s", higher}, [](S s) { return s.user_mbps[5]; }},
      {{"cell_bps_hz", "cell spectral efficiency, bit/s/Hz", higher},
       [](S s) { return s.summary.cell_spectral_efficiency; }},
      {{"first_tx_bler", "first transmissions that failed", neither}, [](S s) { return s.summary.first_tx_bler; }},
      {{"mean_rank", "mean rank", neither}, [](S s) { return s.summary.mean_rank; }},
      {{"prb_use", "share of PRBs in use", neither}, [](S s) { return s.summary.prb_use; }},
      {{"perceived_mbps", "mean perceived throughput, Mbit/s", higher},
       [](S s) { return s.summary.traffic.mean_perceived_mbps; }},
      {{"edge_perceived_mbps", "5th-percentile perceived throughput, Mbit/s", higher},
       [](S s) { return s.summary.traffic.edge_perceived_mbps; }},
      {{"p95_delay_ms", "95th-percentile packet delay, ms", lower}, [](S s) { return s.summary.traffic.p95_delay_ms; }},
      {{"outage_fraction", "share of users in outage", lower}, [](S s) { return s.summary.traffic.outage_fraction; }}};
  return metrics;
}

std::vector<double> percentiles_of(const std::vector<UserResult>& users, double UserResult::*member) {
  std::vector<double> values;
  values.reserve(users.size());
  for (const UserResult& user : users) values.push_back(user.*member);
  return percentiles(std::move(values));
}

}  // namespace

const std::vector<MetricKind>& metric_kinds() {
  static const std::vector<MetricKind> kinds = [] {
    using enum Better;
    std::vector<MetricKind> all;
    for (const auto& [prefix, side] : {std::pair{"dl_", "Downlink "}, {"ul_", "Uplink "}}) {
      for (const SideMetric& metric : side_metrics())
        all.push_back({prefix + metric.kind.name, side + metric.kind.label, metric.kind.better});
    }
    all.insert(all.end(), {{"ul_interference_over_thermal_db", "Uplink interference over thermal noise, dB", lower},
                           {"ul_power_limited_fraction", "Share of users at full power", neither},
                           {"out_of_coverage_fraction", "Share of users out of coverage", lower},
                           {"dl_out_of_coverage_fraction", "Share of users out of downlink coverage", lower},
                           {"ul_out_of_coverage_fraction", "Share of users out of uplink coverage", lower},
                           {"median_geometry_db", "Median geometry, dB", higher},
                           {"edge_geometry_db", "5th-percentile geometry, dB", higher},
                           {"handovers", "Handovers in a drop", neither},
                           {"ping_pongs", "Ping-pongs in a drop", lower},
                           {"link_failures", "Handover and radio link failures in a drop", lower}});
    return all;
  }();
  return kinds;
}

const MetricKind* find_metric(const std::string& name) {
  const auto found = std::ranges::find(metric_kinds(), name, &MetricKind::name);
  return found == metric_kinds().end() ? nullptr : &*found;
}

RunRecord record_of(const Results& results) {
  RunRecord record;
  record.origin = origin_on(results.platform.device);
  for (const std::string& warning : results.warnings) record.warnings.push_back(to_valid_utf8(warning));
  const std::vector<double> geometry_db = percentiles_of(results.users, &UserResult::geometry_db);
  record.metrics = {{"median_geometry_db", geometry_db[50]}, {"edge_geometry_db", geometry_db[5]}};
  const auto note = [&](const std::string& name, double value) {
    if (!std::isnan(value)) record.metrics[name] = value;
  };
  note("out_of_coverage_fraction", results.out_of_coverage_fraction);
  note("dl_out_of_coverage_fraction", results.downlink.out_of_coverage_fraction);
  note("ul_out_of_coverage_fraction", results.uplink.out_of_coverage_fraction);
  if (results.ttis == 0) return record;

  const auto measure = [&](const char* prefix, const Side& side) {
    for (const SideMetric& metric : side_metrics()) note(prefix + metric.kind.name, metric.of(side));
  };
  if (results.scenario.downlink.enabled)
    measure("dl_", {results.downlink, record.dl_user_mbps = percentiles_of(results.users, &UserResult::dl_mbps)});
  if (results.scenario.uplink.enabled) {
    measure("ul_", {results.uplink, record.ul_user_mbps = percentiles_of(results.users, &UserResult::ul_mbps)});
    record.metrics["ul_interference_over_thermal_db"] = results.uplink.interference_over_thermal_db;
    record.metrics["ul_power_limited_fraction"] = results.uplink.power_limited_fraction;
  }
  if (const HandoverSummary& counts = results.handover; results.scenario.handover.enabled.value()) {
    record.metrics["handovers"] = static_cast<double>(counts.handovers);
    record.metrics["ping_pongs"] = static_cast<double>(counts.ping_pongs);
    record.metrics["link_failures"] = static_cast<double>(counts.handover_failures + counts.radio_link_failures);
  }
  return record;
}

std::string to_json(const RunRecord& record) {
  return nlohmann::json{{"format_version", format_versions::kept_run},
                        {"origin", record.origin},
                        {"metrics", record.metrics},
                        {"dl_user_mbps", record.dl_user_mbps},
                        {"ul_user_mbps", record.ul_user_mbps},
                        {"warnings", record.warnings}}
      .dump();
}

std::optional<RunRecord> parse_record(const std::string& text) try {
  const nlohmann::json json = nlohmann::json::parse(text);
  if (const int version = json.at("format_version"); version > format_versions::kept_run) {
    throw InputError{fmt::format("format_version is {}, but this ltemimo reads up to {}. Use a later release.", version,
                                 format_versions::kept_run)};
  }
  return RunRecord{json.at("metrics"), json.at("dl_user_mbps"), json.at("ul_user_mbps"), json.at("origin"),
                   json.at("warnings")};
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace ltemimo::study

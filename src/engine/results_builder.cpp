#include "engine/results_builder.hpp"

#include <algorithm>
#include <numeric>

#include "core/statistics.hpp"
#include "engine/executor.hpp"

namespace ltemimo {
namespace {

double ratio(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}
double mbps(std::int64_t bits, Tti ttis) { return ratio(bits, ttis) / 1e3; }

}  // namespace

ResultsBuilder::ResultsBuilder(Scenario scenario, Platform platform, int timeline_jobs)
    : timeline_jobs_{timeline_jobs} {
  results_.scenario = std::move(scenario);
  results_.platform = std::move(platform);
}

void ResultsBuilder::add(const DropRecord& record) {
  const Network& network = record.network;
  results_.audit.fraction = record.audit_fraction;
  for (const Direction d : directions) {
    if (record.audits[d] != nullptr) audits_[d] += *record.audits[d];
  }
  const std::size_t first_cell = results_.cells.size();
  for (int cell = 0; cell < std::ssize(network.cells); ++cell) {
    PerDirection<Tally> tally{};
    for (const Direction d : directions) {
      if (!record.cells[d].empty()) tally[d] = record.cells[d][cell].tally();
      tally_[d] += tally[d];
    }
    const std::int64_t prbs = record.ttis * network.prbs;
    results_.cells.push_back({network.cells[cell], record.drop, cell, 0,
                              mbps(tally.downlink.delivered_bits, record.ttis),
                              mbps(tally.uplink.delivered_bits, record.ttis), ratio(tally.downlink.used_prbs, prbs),
                              ratio(tally.uplink.used_prbs, prbs)});
  }
  for (int user = 0; user < std::ssize(network.users); ++user) {
    const int cell = network.users[user].cell;
    PerDirection<double> rate{};
    for (const Direction d : directions) {
      if (!record.cells[d].empty()) rate[d] = mbps(record.cells[d][cell].tally(user).delivered_bits, record.ttis);
      if (record.ttis > 0) measured_user_mbps_[d].push_back(rate[d]);
    }
    results_.users.push_back({network.users[user], record.drop, user, rate.downlink, rate.uplink});
    ++results_.cells[first_cell + cell].users;
  }
  if (record.ttis > 0 && !record.cells.uplink.empty()) add_uplink_powers(record);
  if (record.jobs != nullptr) (jobs_ ? *jobs_ : jobs_.emplace(record.jobs->pools(), timeline_jobs_)) += *record.jobs;
  if (record.deadlines != nullptr) deadlines_ += *record.deadlines;
  results_.timing.pacing.pace = record.pace;
  // Later drops would say the same with other counts.
  if (results_.warnings.empty()) results_.warnings = network.warnings;
  ++results_.drops;
  results_.ttis += record.ttis;
  results_.timing.setup_s += record.setup_time.count();
  cell_ttis_ += record.ttis * std::ssize(network.cells);
  measured_time_ += record.measured_time;
  cut_short_ = cut_short_ || record.ttis < results_.scenario.run.duration_ms;
}

void ResultsBuilder::add_uplink_powers(const DropRecord& record) {
  const Network& network = record.network;
  const std::int64_t data_prb_ttis = record.ttis * (network.prbs - results_.scenario.uplink.control_prbs.value());
  std::vector<double> mean_prb_mw;
  for (UserResult& user : std::span{results_.users}.last(network.users.size())) {
    const UserTally& tally = record.cells.uplink[user.cell].tally(user.user);
    mean_prb_mw.push_back(tally.energy_mw_ttis / static_cast<double>(data_prb_ttis));
    user.ul_full_power_fraction = ratio(tally.full_power_grants, tally.grants);
    power_limited_users_ += user.ul_full_power_fraction > 0.5 ? 1 : 0;
  }
  const std::vector<double> interference = mean_uplink_interference(*record.channel, mean_prb_mw);
  for (CellResult& cell : std::span{results_.cells}.last(network.cells.size()))
    cell.interference_over_thermal_db = interference_over_thermal_db_.emplace_back(to_db(1 + interference[cell.cell]));
}

DirectionSummary ResultsBuilder::summarise_direction(Direction direction) const {
  const Tally& tally = tally_[direction];
  const double bandwidth_mhz = results_.scenario.carrier.bandwidth_mhz;
  const double cell_mbps = mbps(tally.delivered_bits, cell_ttis_);
  return {.cell_spectral_efficiency = cell_mbps / bandwidth_mhz,
          .edge_spectral_efficiency = quantile(measured_user_mbps_[direction], 0.05) / bandwidth_mhz,
          .mean_cell_mbps = cell_mbps,
          .delivered_bits = tally.delivered_bits,
          .dropped_bits = tally.dropped_bits,
          .first_tx_bler = ratio(tally.first_failures, tally.first_transmissions),
          .mean_rank = ratio(tally.layer_prbs, tally.prbs),
          .prb_use = ratio(tally.used_prbs, cell_ttis_ * make_carrier(bandwidth_mhz).prbs),
          .multi_user_fraction = ratio(tally.prbs - tally.used_prbs, tally.used_prbs)};
}

Results ResultsBuilder::build(int drops_wanted) && {
  results_.partial = cut_short_ || results_.drops < drops_wanted;
  results_.audit.downlink = audits_.downlink.rows();
  results_.audit.uplink = audits_.uplink.rows();
  results_.downlink = summarise_direction(Direction::downlink);
  const std::vector<double>& rises_db = interference_over_thermal_db_;
  results_.uplink = {
      summarise_direction(Direction::uplink),
      std::reduce(rises_db.begin(), rises_db.end()) / std::max(static_cast<double>(rises_db.size()), 1.0),
      ratio(power_limited_users_, std::ssize(measured_user_mbps_.uplink))};
  if (results_.ttis > 0)
    results_.timing.wall_us_per_tti = measured_time_.count() * 1e6 / static_cast<double>(results_.ttis);
  if (jobs_) results_.timing.jobs = summarise(*jobs_);
  results_.timing.pacing = deadlines_.summary(results_.timing.pacing.pace);
  return std::move(results_);
}

}  // namespace ltemimo

#include "engine/results_builder.hpp"

#include <algorithm>
#include <numeric>

#include "core/statistics.hpp"
#include "engine/band_results.hpp"
#include "engine/executor.hpp"
#include "engine/traffic_verdict.hpp"
#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"
#include "scenario/targets.hpp"

namespace ltemimo {
namespace {

double ratio(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? no_data : static_cast<double>(part) / static_cast<double>(whole);
}
double mbps(std::int64_t bits, Tti ttis) { return ratio(bits, ttis) / 1e3; }
double mean_of(const std::vector<double>& values) {
  return values.empty() ? no_data : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double quantile_of(const std::vector<double>& values, double fraction) {
  return values.empty() ? no_data : quantile(values, fraction);
}

Tti present_ttis(const Scenario& scenario, const DropRecord& record, int user, Tti measured_ttis) {
  return record.attendance.ttis_within(UeId{user}, scenario.run.warmup_ms, scenario.run.warmup_ms + measured_ttis);
}

/// Over which a cell's throughput is spread, or with `of_sector` a user's: the mean of the cells', or of the sectors'.
double nominal_bandwidth_mhz(const Results& results, Direction direction, bool of_sector) {
  const Scenario& scenario = results.scenario;
  double mhz = 0;
  double cells = 0;
  for (const CellResult& cell : scenario.band.empty() ? std::span<const CellResult>{} : results.cells) {
    if (stays_off(cell) || cell.band >= carriers_of(scenario, direction)) continue;
    mhz += cell.bandwidth_mhz;
    ++cells;
  }
  if (of_sector && cells > 0 && has_several_bands(scenario)) {
    const auto sectors = cells_by_sector(scenario);
    cells = 0;
    for (std::size_t first = 0; first < results.cells.size(); first += scenario.cell.size()) {
      const auto counts = [&](int cell) { return cell >= 0 && !stays_off(results.cells[first + cell]); };
      for (const std::vector<int>& sector : sectors) cells += std::ranges::any_of(sector, counts) ? 1 : 0;
    }
  }
  mhz = cells == 0 ? scenario.carrier.bandwidth_mhz : mhz / cells;
  for (const SecondaryCarrier& carrier : scenario.secondary_carrier)
    mhz += direction == Direction::downlink ? carrier.bandwidth_mhz : 0;
  return mhz;
}

/// Both lists end with their last entry that is not zero.
void summarise_grants(const CellTally& tally, DirectionSummary& summary) {
  McsCount first;
  for (std::size_t mcs = 0; mcs < tally.by_mcs.size(); ++mcs) {
    first = {first.blocks + tally.by_mcs[mcs].blocks, first.failures + tally.by_mcs[mcs].failures};
    if (tally.by_mcs[mcs].blocks > 0) summary.by_mcs.assign(tally.by_mcs.begin(), tally.by_mcs.begin() + mcs + 1);
  }
  const std::int64_t prbs = std::reduce(tally.rank_prbs.begin(), tally.rank_prbs.end());
  std::int64_t layer_prbs = 0;
  for (int rank = 1; rank <= std::ssize(tally.rank_prbs); ++rank) {
    if (tally.rank_prbs[rank - 1] == 0) continue;
    layer_prbs += rank * tally.rank_prbs[rank - 1];
    summary.rank_fractions.resize(rank);
    summary.rank_fractions.back() = ratio(tally.rank_prbs[rank - 1], prbs);
  }
  summary.first_tx_bler = ratio(first.failures, first.blocks);
  summary.mean_rank = ratio(layer_prbs, prbs);
  const PdcchTally& pdcch = tally.pdcch;
  summary.pdcch = {ratio(pdcch.cces, pdcch.grants), ratio(pdcch.blocked, pdcch.grants + pdcch.blocked),
                   ratio(pdcch.missed, pdcch.grants), ratio(pdcch.control_symbols, pdcch.subframes)};
  summary.multi_user_fraction = ratio(tally.shared_prbs, tally.used_prbs);
}

}  // namespace

ResultsBuilder::ResultsBuilder(Scenario scenario, Platform platform, int timeline_jobs)
    : timeline_jobs_{timeline_jobs} {
  results_.scenario = std::move(scenario);
  results_.platform = std::move(platform);
  for (const Direction direction : directions) pooled_[direction].bearers.resize(1 + results_.scenario.bearer.size());
}

void ResultsBuilder::add(const DropRecord& record) {
  const Network& network = record.network;
  results_.audit.fraction = record.audit_fraction;
  for (const Direction d : directions) audits_[d] += record.audits[d];
  const std::size_t first_cell = results_.cells.size();
  const Tti first_tti = results_.scenario.run.warmup_ms;
  for (int cell = 0; cell < std::ssize(network.cells); ++cell) {
    results_.cells.push_back({network.cells[cell], record.drop, cell});
    results_.cells.back().on_fraction =
        record.switches.on_fraction(cell, network.cells[cell].on, first_tti, first_tti + record.ttis);
  }
  for (int user = 0; user < std::ssize(network.users); ++user) {
    results_.users.push_back({network.users[user], record.drop, user});
    const Tti ttis = std::max<Tti>(record.ttis, 1);
    const double fraction = results_.users.back().present_fraction =
        ratio(present_ttis(results_.scenario, record, user, ttis), ttis);
    results_.cells[first_cell + network.users[user].cell].users += fraction > 0 ? 1 : 0;
  }
  for (const Direction d : directions) {
    if (record.macs[d] == nullptr || record.ttis == 0) continue;
    add_cells(record, d);
    add_users(record, d);
    if (d == Direction::uplink) add_uplink_powers(record);
  }
  if (record.mobility != nullptr) add_handovers(*record.mobility);
  if (record.jobs != nullptr) (jobs_ ? *jobs_ : jobs_.emplace(record.jobs->pools(), timeline_jobs_)) += *record.jobs;
  if (record.deadlines != nullptr) deadlines_ += *record.deadlines;
  results_.timing.pacing.pace = record.pace;
  results_.warnings = network.warnings;
  coverage_.add_mean(record.coverage);
  ++results_.drops;
  results_.ttis += record.ttis;
  results_.timing.setup_s += record.setup_time.count();

  measured_time_ += record.measured_time;
  cut_short_ = cut_short_ || record.ttis < results_.scenario.run.duration_ms;
}

void ResultsBuilder::add_cells(const DropRecord& record, Direction direction) {
  const Scenario& scenario = results_.scenario;
  const bool downlink = direction == Direction::downlink;
  Pooled& pooled = pooled_[direction];

  const NetworkMac& mac = *record.macs[direction];
  pooled.counts.queued_bits += mac.bits_in_harq();
  for (CellResult& cell : std::span{results_.cells}.last(record.network.cells.size())) {
    if (cell.band >= mac.view().params.carriers || stays_off(cell)) continue;
    const bool own_band = has_several_bands(scenario);
    const CellId id = own_band ? mac.setup().drop->cell_places[cell.cell].cell : CellId{cell.cell};
    const std::int64_t prbs = measured_prbs(scenario, cell, direction, record.ttis);
    CellTally tally;
    for (int carrier = cell.band; carrier < (own_band ? cell.band + 1 : mac.view().params.carriers); ++carrier)
      tally += mac.view().carriers[carrier].state.cells[id].tally;
    (downlink ? cell.dl_mbps : cell.ul_mbps) = mbps(tally.delivered_bits, record.ttis);
    (downlink ? cell.dl_prb_use : cell.ul_prb_use) = ratio(tally.used_prbs, std::max<std::int64_t>(prbs, 1));
    (downlink ? cell.dl_offered : cell.ul_offered) =
        record.offered[direction].load(mac, CarrierId{cell.band}, id, tally, record.ttis);
    pooled.tally += tally;
    pooled.cell_prbs += prbs;
    pooled.cell_ttis += record.ttis;
  }
  for (const CellId id : IdsBelow<CellId>{mac.view().params.has_packets ? mac.view().params.cells : 0}) {
    for (std::size_t bearer = 0; bearer < pooled.bearers.size(); ++bearer)
      pooled.bearers[bearer].delays += mac.packets().delays(id)[bearer];
  }
}

void ResultsBuilder::add_users(const DropRecord& record, Direction direction) {
  const bool downlink = direction == Direction::downlink;
  Pooled& pooled = pooled_[direction];
  for (UserResult& user : std::span{results_.users}.last(record.network.users.size())) {
    const NetworkMac& mac = *record.macs[direction];
    const UeSlot slot = mac.setup().slots.of(UeId{user.user});
    const UserTally& tally = mac.view().bearers.bearers[slot].tally;
    const Tti end =
        std::min(results_.scenario.run.warmup_ms + record.ttis, record.attendance.latest_stay(UeId{user.user}).end);
    for (int bearer = 0; bearer < std::ssize(pooled.bearers); ++bearer) {
      if (!mac.packets().has_queue(slot, bearer)) continue;
      PooledBearer& of_bearer = pooled.bearers[bearer];
      const Flow& flow = mac.packets().flow({slot, bearer});
      UserTraffic traffic = flow.summarise(*mac.setup().traffic[slot][bearer], end, of_bearer.delays);
      // Whatever its budget, no packet will reach it.
      if (traffic.perceived_mbps == 0 && !(downlink ? user.dl_in_coverage : user.ul_in_coverage))
        traffic.in_outage = true;
      if (bearer == 0) (downlink ? user.dl_traffic : user.ul_traffic) = traffic;
      of_bearer.add(traffic);
      of_bearer.counts.lost_packets += flow.lost;
      pooled.counts.queued_bits += flow.queue.waiting_bits(mac.view().bearers.backlogs[slot][bearer]);
      pooled.counts.offered_bits += flow.arrivals.offered_bits;
      pooled.counts.dropped_bits += flow.arrivals.dropped_bits;
      pooled.files += flow.arrivals.files;
    }
    if (const Tti ttis = present_ttis(results_.scenario, record, user.user, record.ttis); ttis > 0)
      (downlink ? user.dl_mbps : user.ul_mbps) = pooled.user_mbps.emplace_back(mbps(tally.delivered_bits, ttis));
    pooled.counts.offered_bits += tally.offered_bits;
    pooled.counts.delivered_bits += tally.delivered_bits;
    pooled.counts.dropped_bits += tally.dropped_bits;
  }
}

void ResultsBuilder::PooledBearer::add(const UserTraffic& traffic) {
  counts.delivered_packets += traffic.delivered_packets;
  counts.waiting_packets += traffic.waiting_packets;
  if (traffic.perceived_mbps) perceived_mbps.push_back(*traffic.perceived_mbps);
  users_in_outage += traffic.in_outage ? 1 : 0;
  judged_users += traffic.in_outage || traffic.delivered_packets > 0 ? 1 : 0;
}

TrafficSummary ResultsBuilder::PooledBearer::summary() const {
  TrafficSummary traffic = counts;
  traffic.mean_perceived_mbps = mean_of(perceived_mbps);
  traffic.p50_perceived_mbps = quantile_of(perceived_mbps, 0.5);
  traffic.edge_perceived_mbps = quantile_of(perceived_mbps, 0.05);
  traffic.outage_fraction = ratio(users_in_outage, judged_users);
  if (traffic.delivered_packets + traffic.waiting_packets == 0) return traffic;
  const auto percentile_ms = [&](double percent) { return std::round(delays.percentile_ns(percent) / 1e6); };
  traffic.mean_delay_ms = delays.summary().mean_us / 1e3;
  traffic.p50_delay_ms = percentile_ms(50);
  traffic.p95_delay_ms = percentile_ms(95);
  traffic.p99_delay_ms = percentile_ms(99);
  return traffic;
}

void ResultsBuilder::add_handovers(const Mobility& mobility) {
  for (UserResult& user : std::span{results_.users}.last(mobility.handovers().size()))
    user.handovers = mobility.handovers()[user.user];
  for (const auto count : {&HandoverSummary::handovers, &HandoverSummary::ping_pongs,
                           &HandoverSummary::handover_failures, &HandoverSummary::radio_link_failures})
    results_.handover.*count += mobility.summary().*count;
}

void ResultsBuilder::add_uplink_powers(const DropRecord& record) {
  const Network& network = record.network;
  const NetworkMac& mac = *record.macs.uplink;
  const std::span cells = std::span{results_.cells}.last(network.cells.size());
  for (UserResult& user : std::span{results_.users}.last(network.users.size())) {
    const UserTally& tally = mac.view().bearers.bearers[mac.setup().slots.of(UeId{user.user})].tally;
    user.ul_full_power_fraction = ratio(tally.full_power_grants, std::max(tally.grants, 1));
    power_limited_users_ += user.ul_full_power_fraction > 0.5 ? 1 : 0;
  }
  for (const CarrierId carrier : IdsBelow<CarrierId>{mac.view().params.carriers}) {
    for (const CellId id : IdsBelow<CellId>{mac.view().params.cells}) {
      const int number = mac.setup().drop->cell_number(carrier, id);
      if (number < 0 || stays_off(cells[number])) continue;
      CellResult& cell = cells[number];
      // A TTI's energy is tallied with its feedback, so it is booked to the cells that are on by then.
      const Tti first = results_.scenario.run.warmup_ms + fdd_timing.feedback_ms;
      const double listened = record.switches.on_fraction(number, cell.on, first, first + record.ttis);
      if (listened == 0) continue;
      const Tti subframes = measured_subframes(results_.scenario, cell, Direction::uplink, record.ttis);
      const std::int64_t data_prb_ttis = std::max<Tti>(subframes, 1) * mac.setup().carriers[carrier].data_prbs.size();
      cell.interference_over_thermal_db = interference_over_thermal_db_.emplace_back(
          to_db(1 + record.interference.heard(carrier, id) / (listened * static_cast<double>(data_prb_ttis))));
    }
  }
}

DirectionSummary ResultsBuilder::summarise_direction(Direction direction) const {
  const Pooled& pooled = pooled_[direction];
  const CellTally& tally = pooled.tally;

  DirectionSummary summary = pooled.counts;
  summary.traffic = pooled.bearers.front().summary();
  for (const PooledBearer& bearer : std::span{pooled.bearers}.subspan(1)) summary.bearers.push_back(bearer.summary());
  if (pooled.user_mbps.empty()) return summary;
  summary.mean_cell_mbps = mbps(tally.delivered_bits, pooled.cell_ttis);
  summary.cell_spectral_efficiency = summary.mean_cell_mbps / nominal_bandwidth_mhz(results_, direction, false);
  summary.edge_spectral_efficiency =
      quantile_of(pooled.user_mbps, 0.05) / nominal_bandwidth_mhz(results_, direction, true);
  summarise_grants(tally, summary);
  summary.prb_use = ratio(tally.used_prbs, pooled.cell_prbs);
  return summary;
}

Results ResultsBuilder::build(int drops_wanted) && {
  results_.partial = cut_short_ || results_.drops < drops_wanted;
  results_.audit.downlink = audits_.downlink.rows();
  results_.audit.uplink = audits_.uplink.rows();
  results_.downlink = summarise_direction(Direction::downlink);

  results_.uplink = {summarise_direction(Direction::uplink), mean_of(interference_over_thermal_db_),
                     ratio(power_limited_users_, std::ssize(pooled_.uplink.user_mbps))};
  if (!coverage_.empty()) coverage_.write(results_);
  results_.bands = summarise_bands(results_);
  judge_against_targets(results_);
  for (const Direction d : directions)
    std::ranges::copy(traffic_verdict(results_, d, pooled_[d].files), std::back_inserter(results_.warnings));
  if (results_.ttis > 0)
    results_.timing.wall_us_per_tti = measured_time_.count() * 1e6 / static_cast<double>(results_.ttis);
  if (jobs_) results_.timing.jobs = summarise(*jobs_);
  results_.timing.pacing = deadlines_.summary(results_.timing.pacing.pace);
  return std::move(results_);
}

}  // namespace ltemimo

#pragma once

#include <cstdint>
#include <limits>
#include <ltemimo/audit.hpp>
#include <ltemimo/engine.hpp>
#include <ltemimo/network.hpp>
#include <ltemimo/scenario.hpp>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// A figure that has no data behind it. Test for it with `std::isnan`; summary.json has null.
inline constexpr double no_data = std::numeric_limits<double>::quiet_NaN();

/// The packets of one direction that ended in the measured time, or were still waiting at its end. A full buffer has
/// none.
struct TrafficSummary {
  std::int64_t delivered_packets = 0;
  std::int64_t lost_packets = 0;
  double mean_perceived_mbps = no_data;  ///< Over users, like the next two: see `UserTraffic`.
  double p50_perceived_mbps = no_data;
  double edge_perceived_mbps = no_data;  ///< The 5th percentile.
  double mean_delay_ms = no_data;  ///< Like the next three, over delivered packets, and waiting ones at their age.
  double p50_delay_ms = no_data;
  double p95_delay_ms = no_data;
  double p99_delay_ms = no_data;
  double outage_fraction = no_data;  ///< Of the users that had packets: those with over 2% of them lost or late.
  std::int64_t waiting_packets = 0;
};

/// One direction of one user's packets.
struct UserTraffic {
  std::int64_t delivered_packets = 0;
  double mean_delay_ms = no_data;
  /// The mean of size over delay. A lost packet counts as 0, and one that has waited longer than the user's delivered
  /// ones took with the rate that it has had so far. Unset without a packet.
  std::optional<double> perceived_mbps{};
  bool in_outage = false;
  std::int64_t waiting_packets = 0;  ///< They count in the mean delay at their age.
};

struct HandoverSummary {
  std::int64_t handovers = 0;   ///< That succeeded.
  std::int64_t ping_pongs = 0;  ///< Among those.
  std::int64_t handover_failures = 0;
  std::int64_t radio_link_failures = 0;
};

/// The first transmissions at one MCS.
struct McsCount {
  std::int64_t blocks = 0;
  std::int64_t failures = 0;
};

/// One direction's grants on the control channel. With `ideal_control` there are none.
struct PdcchSummary {
  double mean_cces = no_data;             ///< Of a grant.
  double blocked_fraction = no_data;      ///< Of the grants that were tried: those that found no room.
  double missed_fraction = no_data;       ///< Of those that were sent.
  double mean_control_symbols = no_data;  ///< Only in the downlink.
};

/// One direction over the measured TTIs of all drops.
struct DirectionSummary {
  double cell_spectral_efficiency = no_data;  ///< bit/s/Hz for each cell, over the nominal bandwidth of all carriers
  double edge_spectral_efficiency = no_data;  ///< bit/s/Hz of the 5th-percentile user
  double mean_cell_mbps = no_data;
  std::int64_t offered_bits = 0;  ///< With those queued at the start: the sum of the next three.
  std::int64_t delivered_bits = 0;
  std::int64_t dropped_bits = 0;
  std::int64_t queued_bits = 0;  ///< At the end, with those in HARQ.
  double first_tx_bler = no_data;
  double mean_rank = no_data;            ///< Weighted by PRBs.
  double prb_use = no_data;              ///< The share of the PRBs, in that direction's subframes, that held data.
  double multi_user_fraction = no_data;  ///< Of those: the share that several users held.
  TrafficSummary traffic{};
  std::vector<double> rank_fractions{};       ///< Of the granted PRBs, from one layer to the most that were sent.
  std::vector<McsCount> by_mcs{};             ///< From MCS 0 to the highest that was sent.
  double out_of_coverage_fraction = no_data;  ///< Of the users; of their time, if they move.
  std::vector<double> carrier_out_of_coverage_fractions{};  ///< The same on each carrier by itself.
  PdcchSummary pdcch{};
  std::vector<TrafficSummary> bearers{};  ///< Of each `Scenario::bearer`. `traffic` is of the users' own.
};

struct UplinkSummary : DirectionSummary {
  double interference_over_thermal_db = no_data;  ///< The mean of the cells'.
  double power_limited_fraction = no_data;        ///< Of the users: those at full power in most of their grants.
};

/// The first reason why a user misses one of `Scenario::targets`. docs/planning.md has the rule.
enum class Shortfall { none, weak_signal, weak_uplink, interference, load };

/// Of the users: those that meet each of `Scenario::targets`. A throughput is judged where there was something to send.
struct TargetShares {
  double rsrp_fraction = no_data;
  double sinr_fraction = no_data;
  double dl_fraction = no_data;
  double ul_fraction = no_data;
  double all_fraction = no_data;
};

struct UserResult : User {
  int drop = 0;
  int user = 0;
  double dl_mbps = 0;
  double ul_mbps = 0;
  double ul_full_power_fraction = 0;  ///< Of its grants.
  UserTraffic dl_traffic{};
  UserTraffic ul_traffic{};
  int handovers = 0;
  /// Of the measured time. Its rates are over that part, and with none it counts in no summary.
  double present_fraction = 1;
  Shortfall shortfall = Shortfall::none;
};

/// The packets that came to one direction of a cell, for users in coverage.
struct OfferedLoad {
  double mbps = 0;
  double load = 0;  ///< The share of its PRBs that they need, at the bits that a PRB has carried.
  double low = 0;   ///< With the next, the load's 95% interval over the chance of arrivals.
  double high = 0;
  bool overloaded = false;  ///< The load is over 1, and not by chance.
};

struct CellResult : Cell {
  int drop = 0;
  int cell = 0;
  int users = 0;
  double dl_mbps = 0;
  double ul_mbps = 0;
  double dl_prb_use = 0;
  double ul_prb_use = 0;
  /// (I + N) / N at one antenna, where I is from other cells' users, averaged over data PRBs, fading and the time
  /// that the cell was on.
  double interference_over_thermal_db = 0;
  std::optional<OfferedLoad> dl_offered{};  ///< Unset if it has a full buffer, or carried nothing. Like the next.
  std::optional<OfferedLoad> ul_offered{};
  int users_short = 0;     ///< Of `users`: those that miss a target.
  double on_fraction = 1;  ///< Of the measured TTIs. At 0, the cell counts in no average.
};

/// One direction of one band.
struct BandDirection {
  double mean_cell_mbps = no_data;
  double cell_spectral_efficiency = no_data;
  double prb_use = no_data;
  /// Of the users whose cell is on it, with all that they aggregate, and as for a target. Like the next.
  double median_user_mbps = no_data;
  double edge_user_mbps = no_data;  ///< The 5th percentile.
};

struct BandResult {
  std::string name;
  int cells = 0;
  double users = 0;  ///< Whose cell is on it at the end, in the mean drop.
  BandDirection downlink{};
  BandDirection uplink{};
};

/// A simulation's jobs. The CPU back end counts as one stream for each kind; a direction that is
/// off has none.
struct JobTiming {
  PoolTiming downlink;
  PoolTiming uplink;
  PoolTiming fading;
  Timeline timeline;
};

/// How a paced simulation kept its time. Each TTI's step must end before the next is released.
struct Pacing {
  double pace = 0;                    ///< As in `SimulationOptions`.
  std::int64_t missed_deadlines = 0;  ///< Of `response.count`.
  Latency response;                   ///< From a step's release to its end.
  Latency work;                       ///< From its start to its end.
};

/// Wall-clock figures: the only part of the results that differs between two runs on one platform.
struct Timing {
  double setup_s = 0;          ///< Of all drops.
  double wall_us_per_tti = 0;  ///< Over the whole measured phase, with the drain at its end.
  JobTiming jobs;              ///< Of the measured TTIs, like the next.
  Pacing pacing;
};

struct Results {
  Scenario scenario;  ///< Resolved.
  Platform platform;
  bool partial = false;  ///< Less than the scenario's duration, or fewer than its drops, was measured.
  int drops = 0;
  Tti ttis = 0;  ///< Measured, in all drops together.
  DirectionSummary downlink;
  UplinkSummary uplink;
  HandoverSummary handover;
  std::vector<UserResult> users;  ///< Drop by drop.
  std::vector<CellResult> cells;
  Timing timing;
  std::vector<std::string> warnings;
  Audit audit;
  double out_of_coverage_fraction = no_data;  ///< In either direction: see `DirectionSummary`.
  std::vector<BandResult> bands{};            ///< As in `Scenario::band`, if that has several.
  TargetShares meeting_targets{};
};

}  // namespace ltemimo
#pragma GCC visibility pop

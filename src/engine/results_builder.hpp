#pragma once

#include <chrono>
#include <ltemimo/results.hpp>

#include "engine/cell_switches.hpp"
#include "engine/coverage_tally.hpp"
#include "engine/mobility.hpp"
#include "engine/offered_traffic.hpp"
#include "engine/pacer.hpp"
#include "engine/uplink_interference.hpp"
#include "link/audit_tally.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo {

/// What one drop has measured.
struct DropRecord {
  int drop;
  const Network& network;
  const Attendance& attendance;
  Tti ttis = 0;
  std::chrono::duration<double> setup_time{};
  std::chrono::duration<double> measured_time{};
  PerDirection<const NetworkMac*> macs{};  ///< Null if the direction did not run.
  const Mobility* mobility = nullptr;
  const JobLog* jobs = nullptr;
  double pace = 0;
  const DeadlineTally* deadlines = nullptr;
  double audit_fraction = 0;
  PerDirection<chain::AuditTally> audits{};
  CoverageTally coverage{};
  CellSwitches switches{};
  UplinkInterference interference{};
  PerDirection<OfferedTraffic> offered{};
};

/// Pools drops.
class ResultsBuilder {
 public:
  ResultsBuilder(Scenario scenario, Platform platform, int timeline_jobs = 0);

  void add(const DropRecord& record);

  /// `drops_wanted` of the scenario's full duration make the results whole.
  [[nodiscard]] Results build(int drops_wanted) &&;

 private:
  /// One direction of all drops.
  struct PooledBearer {
    TrafficSummary counts;  // Its packets.
    LatencyHistogram delays;
    std::vector<double> perceived_mbps;
    std::int64_t users_in_outage = 0;
    std::int64_t judged_users = 0;  // Those with a packet that has ended, or is overdue.

    void add(const UserTraffic& traffic);
    [[nodiscard]] TrafficSummary summary() const;
  };

  struct Pooled {
    CellTally tally;
    DirectionSummary counts;  // Its bits.
    std::int64_t cell_prbs = 0;
    std::int64_t cell_ttis = 0;     // Of the cells that have the direction.
    std::vector<double> user_mbps;  // Of the measured ones.
    std::vector<PooledBearer> bearers;
    std::int64_t files = 0;
  };

  // These add to the cells and users that were added last.
  void add_cells(const DropRecord& record, Direction direction);
  void add_users(const DropRecord& record, Direction direction);
  void add_handovers(const Mobility& mobility);
  void add_uplink_powers(const DropRecord& record);
  [[nodiscard]] DirectionSummary summarise_direction(Direction direction) const;

  Results results_;

  std::vector<double> interference_over_thermal_db_;  // Of each measured cell.
  std::int64_t power_limited_users_ = 0;
  bool cut_short_ = false;
  std::chrono::duration<double> measured_time_{};
  PerDirection<Pooled> pooled_{};
  int timeline_jobs_;
  std::optional<JobLog> jobs_;
  DeadlineTally deadlines_;
  CoverageTally coverage_;
  PerDirection<chain::AuditTally> audits_;
};

}  // namespace ltemimo

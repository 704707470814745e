#pragma once

#include <deque>

#include "engine/carrier_radio.hpp"
#include "mac/network_mac.hpp"
#include "rrc/handover.hpp"

namespace ltemimo {

/// What changes a drop at each update: the users' routes, their handovers, and a driver's adjustments.
class Mobility {
 public:
  /// The carriers' channels must change. They and the pool must outlive it.
  Mobility(std::deque<CarrierRadio>& carriers, ThreadPool& threads);

  void add_waypoint(int user, const Waypoint& waypoint) { routes_[user].add(waypoint); }
  void adjust_cell(int cell, const CellAdjustment& adjustment) { adjustments_.emplace_back(cell, adjustment); }

  /// Waits for the jobs in flight, and gives every carrier its channel up to the next update. Without a
  /// `downlink`, the cells count as fully loaded.
  void update(Tti now, const NetworkMac* downlink);

  /// Of the latest update. The next one comes after they have been delivered.
  [[nodiscard]] std::span<const CellChange> changes() const { return changes_; }

  /// Over the measured TTIs, like the next.
  [[nodiscard]] const HandoverSummary& summary() const { return summary_; }
  [[nodiscard]] std::span<const int> handovers() const { return handovers_; }  ///< [user]

 private:
  void adjust_cells();
  void note_loads(const NetworkMac& downlink);
  void count(const CellChange& change);

  std::deque<CarrierRadio>& carriers_;
  ThreadPool& threads_;
  const Scenario& scenario_;
  std::vector<std::pair<int, CellAdjustment>> adjustments_;
  std::vector<Handover::Activity> activity_;  // [cell]
  std::vector<Route> routes_;                 // [user], like the next five.
  std::vector<Passage> passages_;
  std::vector<int> serving_;
  std::vector<Handover> monitors_;  // Empty without handover, like the next.
  std::vector<std::optional<CellChange>> decisions_;
  std::vector<int> handovers_;
  std::vector<CellChange> changes_;
  HandoverSummary summary_;
};

}  // namespace ltemimo

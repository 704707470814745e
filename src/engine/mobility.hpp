#pragma once

#include "mac/network_mac.hpp"
#include "rrc/handover.hpp"

namespace ltemimo {

/// What changes a drop at each update: the users' routes, their handovers, and a driver's adjustments. A copy goes on
/// as its original does.
class Mobility {
 public:
  /// The primary carrier's channel must change, and its drop must outlive it.
  explicit Mobility(const Scene& primary);

  void add_waypoint(UeId user, const Waypoint& waypoint) { routes_[user].add(waypoint); }
  void adjust_cell(CellId cell, const CellAdjustment& adjustment) { adjustments_.emplace_back(cell, adjustment); }

  /// Gives every carrier its channel up to the next update, and appends what has changed in them. No job may be
  /// running. Without a `downlink`, the cells count as fully loaded.
  void update(Tti now, std::span<const std::shared_ptr<Scene>> carriers, const NetworkMac* downlink,
              ThreadPool& threads, Changes& changed);

  /// Of the latest update. The next one comes after they have been delivered.
  [[nodiscard]] std::span<const CellChange> changes() const { return changes_; }

  /// Over the measured TTIs, like the next.
  [[nodiscard]] const HandoverSummary& summary() const { return summary_; }
  [[nodiscard]] std::span<const int> handovers() const { return handovers_; }  ///< [user]

 private:
  void note_loads(const NetworkMac& downlink);
  void count(const CellChange& change);

  std::vector<std::pair<CellId, CellAdjustment>> adjustments_;
  IdArray<CellId, CellActivity> activity_;
  std::vector<Route> routes_;  // [user], like the next four.
  std::vector<Passage> passages_;
  std::vector<CellId> serving_;
  std::vector<std::optional<CellChange>> decisions_;
  std::vector<int> handovers_;
  std::vector<CellChange> changes_;
  std::optional<RrcState> rrc_;  // Unset without handover.
  HandoverSummary summary_;
};

}  // namespace ltemimo

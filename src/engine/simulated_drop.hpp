#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/auditor.hpp"
#include "engine/mobility.hpp"
#include "engine/results_builder.hpp"

namespace ltemimo {

/// What the host holds of one drop: its channel and movement, and in a `ClosedLoop` its MAC.
class SimulatedDrop {
 public:
  /// Drops and attaches the users. `window` is the most TTIs in flight. Any thread may call it.
  SimulatedDrop(SharedDrop drop, int window, ThreadPool& threads, GainSolverFactory make_gain_solver);
  /// With every job concluded, and the MAC's state fetched. It has no auditors yet.
  /// @throws Error if a scheduler cannot be cloned.
  SimulatedDrop(const SimulatedDrop& original);
  SimulatedDrop& operator=(const SimulatedDrop&) = delete;
  ~SimulatedDrop() = default;

  /// Once after the first of those, on the driver's thread. `entry` is its place in the batch.
  void start_macs(const SimulationOptions& options, int entry, int threads);
  /// Each takes over from that of an `original`, or else from the one that it had.
  void start_auditors(const SimulationOptions& options, const chain::DeviceFactory& make_link, ThreadPool& threads,
                      const SimulatedDrop* original);

  [[nodiscard]] const Scenario& scenario() const { return drop_->scenario; }
  [[nodiscard]] int number() const { return drop_->seed.drop; }
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] std::span<const std::shared_ptr<Scene>> scenes() const { return scenes_; }  ///< [carrier]
  /// [carrier]; empty without an audit.
  [[nodiscard]] std::span<const std::unique_ptr<Auditor>> auditors(Direction direction) const {
    return auditors_[direction];
  }
  // Each is null if there is none.
  [[nodiscard]] NetworkMac* mac(Direction direction) const { return macs_[direction].get(); }
  [[nodiscard]] const Mobility* mobility() const { return mobility_ ? &*mobility_ : nullptr; }

  [[nodiscard]] const Drop& drop() const { return *drop_; }

  // As in `Simulation`, with legal numbers of users and cells. They touch nothing that a job reads.
  std::int64_t push_packet(Direction direction, UeId user, int bearer, int bytes, Tti now, std::int64_t tag);
  void add_waypoint(UeId user, const Waypoint& waypoint, Tti now);
  void place_user(UeId user, Point place, Tti now);
  void set_present(UeId user, bool present, Tti now);
  void hand_over(UeId user, int cell, Tti now);
  void adjust_cell(int cell, const CellAdjustment& adjustment);
  /// Whether those have left anything for an update.
  [[nodiscard]] bool has_commands() const { return !commands_.empty(); }
  /// Whether the next update must settle packets, or the last blocks of a user that leaves. Only the host can.
  [[nodiscard]] bool must_update_on_host() const;

  // These four have the same conditions as a copy.
  /// Sets a channel that cannot change up again, as one that can. It must then be placed again.
  void make_steerable(int window, Tti measured_from, Tti now, ThreadPool& threads, GainSolverFactory make_gain_solver);
  /// See `Mobility::update`. Unless its MACs follow `on_host`, they only get their news, and need just their loads
  /// and the uplink's tallies fetched.
  bool update(Tti now, ThreadPool& threads, bool on_host);
  /// Of the TTIs before this one.
  void forget_counts(Tti before);
  /// Whether its channel changes must be as it was when it was saved.
  void transfer(Archive& archive);

  /// What the latest update has changed in the scenes. The pipeline adds its MACs' parts.
  [[nodiscard]] Changes& changes() { return changes_; }
  void forget_changes() {
    changes_.clear();
    for (const auto& scene : scenes_) scene->forget_changes();
  }

  /// Without the times. The MAC's state must have been fetched.
  [[nodiscard]] DropRecord record(Tti measured_ttis) const;

 private:
  [[nodiscard]] std::vector<const Scene*> scenes_of(Direction direction) const;
  void make_scenes(int window, ThreadPool& threads, GainSolverFactory make_gain_solver, bool steered);
  void publish(const Attendance& attendance, Tti now);
  void require_channel_at(UeId user, Point place) const;
  /// Adds the stretch since the latest update to these.
  void book(UplinkInterference& interference, PerDirection<OfferedTraffic>& offered, ThreadPool& threads) const;
  std::vector<Route>& routes();
  Route& route_of(UeId user, Tti now);

  SharedDrop drop_;
  Attendance attendance_;
  std::vector<Route> routes_;  // [user]; empty until somebody may move.
  Commands commands_;
  std::vector<std::shared_ptr<Scene>> scenes_;  // Clones share those whose channel never changes.
  std::vector<CarrierChannel*> channels_;       // Of those.
  std::optional<ServingCells> serving_;
  Network network_;         // A copy, which stays where it is for the references that a driver holds.
  CoverageTally coverage_;  // At the measured updates.
  CellSwitches switches_;
  UplinkInterference interference_;  // Up to the latest update, like the next.
  PerDirection<OfferedTraffic> offered_;
  std::optional<Mobility> mobility_;
  Changes changes_;
  PerDirection<std::unique_ptr<NetworkMac>> macs_;
  PerDirection<std::vector<std::unique_ptr<Auditor>>> auditors_;
};

}  // namespace ltemimo

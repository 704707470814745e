#pragma once

#include <chrono>
#include <ltemimo/simulation.hpp>
#include <optional>

#include "engine/auditor.hpp"
#include "engine/mobility.hpp"
#include "engine/pacer.hpp"
#include "engine/results_builder.hpp"
#include "mac/network_mac.hpp"

namespace ltemimo {

/// One drop's MAC and PHY, stepped together. Feedback takes effect at its simulated time and never at its arrival, so
/// the results do not depend on when jobs finish.
class ClosedLoop {
 public:
  /// Takes a resolved scenario. An audit needs `make_link`.
  ClosedLoop(Scenario scenario, SimulationOptions options, int drop, const ExecutorFactory& make_executor,
             const chain::DeviceFactory& make_link = {});

  /// Between two steps of an `original` that has been drained. It is not paced, and the timing of its jobs starts
  /// afresh.
  /// @throws Error if a scheduler cannot be cloned.
  ClosedLoop(const ClosedLoop& original, std::function<void(const TtiOutcome&)> on_tti,
             const ExecutorFactory& make_executor, const chain::DeviceFactory& make_link);

  /// With room for any drop's jobs.
  [[nodiscard]] static PipelineShape largest_shape(const Scenario& scenario, bool audited = false);

  [[nodiscard]] const Scenario& scenario() const { return drop_->scenario; }
  [[nodiscard]] const SimulationOptions& options() const { return options_; }
  [[nodiscard]] const Network& network() const { return carriers_.front().scene->channel().network; }
  [[nodiscard]] Tti now() const { return now_; }

  void step();
  void finish();
  /// Waits for the jobs in flight, and delivers nothing.
  void drain();

  // As in `Simulation`, with legal numbers of users and cells.
  std::int64_t push_packet(Direction direction, UeId user, int bytes);
  void add_waypoint(UeId user, const Waypoint& waypoint);
  void adjust_cell(CellId cell, const CellAdjustment& adjustment);

  void report(ResultsBuilder& results) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] NetworkMac::Records records(Direction direction) const;
  [[nodiscard]] std::vector<const Scene*> scenes_of(Direction direction) const;
  void start_back_end(const ExecutorFactory& make_executor, const chain::DeviceFactory& make_link,
                      const ClosedLoop* original);
  void merge_coverage();
  void update_network();
  void step_groups(std::span<const std::pair<Direction, int>> groups, int thread);
  void advance();
  /// Submits the TTIs before `now_`, and waits for those that the MAC needs at `tti`.
  void exchange_jobs(Tti tti);
  void deliver(Tti tti);

  Clock::time_point created_ = Clock::now();
  SharedDrop drop_;
  const Scenario& scenario_;
  SimulationOptions options_;
  ThreadPool threads_;
  PipelineShape shape_;
  std::deque<CarrierRadio> carriers_;
  std::vector<const CarrierChannel*> channels_;  // [carrier]
  CoverageTally coverage_;                       // At the measured updates.
  std::optional<Mobility> mobility_;
  PerDirection<std::optional<NetworkMac>> macs_;
  std::vector<std::pair<Direction, int>> shared_groups_;   // Of cells, that any thread may run.
  std::vector<std::pair<Direction, int>> callers_groups_;  // Those with the driver's schedulers.
  PerDirection<std::vector<GrantOutcome>> outcomes_;
  std::vector<PacketOutcome> packets_;
  PerDirection<std::unique_ptr<Auditor>> auditors_;
  std::optional<Pacer> pacer_;
  bool submits_late_ = false;  // In the next step, beside its MAC.
  Tti now_ = 0;
  Tti delivered_ = 0;
  Clock::duration setup_time_{};
  Clock::time_point measuring_since_;
  Clock::time_point last_delivery_;
};

}  // namespace ltemimo

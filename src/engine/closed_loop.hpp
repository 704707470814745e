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

  /// With room for any drop's jobs.
  [[nodiscard]] static PipelineShape largest_shape(const Scenario& scenario, bool audited = false);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const SimulationOptions& options() const { return options_; }
  [[nodiscard]] const Network& network() const { return carriers_.front().scene.channel().network; }
  [[nodiscard]] Tti now() const { return now_; }

  void step();
  void finish();

  // As in `Simulation`, with legal numbers of users and cells.
  std::int64_t push_packet(Direction direction, int user, int bytes);
  void add_waypoint(int user, const Waypoint& waypoint);
  void adjust_cell(int cell, const CellAdjustment& adjustment);

  void report(ResultsBuilder& results) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] NetworkMac::Records records(Direction direction) const;
  void make_macs();
  void merge_coverage();
  void update_network();
  void step_teams(std::span<const std::pair<Direction, int>> teams);
  void advance();
  /// Submits the TTIs before `now_`, and waits for those that the MAC needs at `tti`.
  void exchange_jobs(Tti tti);
  void deliver(Tti tti);

  Clock::time_point created_ = Clock::now();
  Scenario scenario_;
  SimulationOptions options_;
  int drop_;
  ThreadPool threads_;
  PipelineShape shape_;
  std::deque<CarrierRadio> carriers_;
  std::vector<const CarrierChannel*> drops_;  // [carrier]
  CoverageTally reach_;                       // At the measured updates.
  std::optional<Mobility> mobility_;
  PerDirection<std::optional<NetworkMac>> macs_;
  std::vector<std::pair<Direction, int>> shared_teams_;   // Those that any thread may run.
  std::vector<std::pair<Direction, int>> callers_teams_;  // Those with the driver's schedulers.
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

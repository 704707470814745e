#pragma once

#include "mac/cell_mac.hpp"

namespace ltemimo {

/// One direction of every cell, and LTE's timing: what is known at each step, and what is decided then.
class NetworkMac {
 public:
  /// Takes a resolved scenario. The roster must outlive it. `factory` may be empty.
  NetworkMac(const Scenario& scenario, const Network& network, const Roster& roster, int drop, Direction direction,
             const SchedulerFactory& factory, bool keep_outcomes);
  NetworkMac(const NetworkMac&) = delete;
  NetworkMac& operator=(const NetworkMac&) = delete;
  ~NetworkMac() = default;

  [[nodiscard]] JobCapacity capacity() const;

  /// Step n learns what was measured in TTI n - this.
  [[nodiscard]] static int measurement_lag_ms(const Scenario& scenario, Direction direction);

  /// A step calls this once, and then the next three, in order, for each cell.
  void begin_job(Tti now, const JobInput& input) const;
  void feed_back(int cell, const JobRecord& job);
  void learn(int cell, const JobRecord& job);
  /// Schedules, and fills the cell's part of the job.
  void transmit(int cell, const JobInput& input);

  [[nodiscard]] std::span<const CellMac> cells() const { return cells_; }

 private:
  /// Calls `use(seat, index)` for each of the cell's users that measure in `tti`.
  template <class Use>
  void for_each_measurement(int cell, Tti tti, const Use& use) const;

  MacContext context_;
  std::vector<CellMac> cells_;
  std::vector<std::vector<int>> measuring_seats_;  // [TTI modulo the period], rising.
};

}  // namespace ltemimo

#pragma once

#include "mac/cell_mac.hpp"

namespace ltemimo {

/// One direction of every cell, and LTE's timing: what is known at each step, and what is decided then.
class NetworkMac {
 public:
  /// Takes a resolved scenario. `factory` may be empty.
  NetworkMac(const Scenario& scenario, const Network& network, int drop, Direction direction,
             const SchedulerFactory& factory, bool keep_outcomes);
  NetworkMac(const NetworkMac&) = delete;
  NetworkMac& operator=(const NetworkMac&) = delete;
  ~NetworkMac() = default;

  [[nodiscard]] JobCapacity capacity() const;

  /// Step n learns what was measured in TTI n - this.
  [[nodiscard]] static int measurement_lag_ms(const Scenario& scenario, Direction direction);

  // A step calls these three for each cell, in this order, and then `write_job`.
  void feed_back(int cell, const JobRecord& job);
  void learn(int cell, const JobRecord& job);
  void schedule(int cell, Tti now);

  void write_job(Tti now, const JobInput& input);

  [[nodiscard]] std::span<const CellMac> cells() const { return cells_; }

 private:
  /// Who measures in one TTI of the period.
  struct Round {
    std::vector<int> users;
    std::vector<int> cells;  // Theirs, rising.
  };

  [[nodiscard]] const Round& round_of(Tti tti) const { return rounds_[tti % std::ssize(rounds_)]; }

  MacContext context_;
  std::vector<CellMac> cells_;
  std::vector<Round> rounds_;
  int most_grants_ = 0;
  JobWriter writer_;
};

}  // namespace ltemimo

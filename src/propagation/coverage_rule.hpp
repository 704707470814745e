#pragma once

#include "propagation/heard_cells.hpp"

namespace ltemimo {

/// Decides who is in coverage on one carrier, from mean gains alone, so that no scheduler or seed of traffic moves it.
class CoverageRule {
 public:
  explicit CoverageRule(const RadioEnvironment& environment);

  /// A direction that is off counts as covered.
  [[nodiscard]] PerDirection<bool> covers(const RadioEnvironment& environment, CellId serving,
                                          const HeardCells& heard) const;

 private:
  [[nodiscard]] double downlink_sinr(const RadioEnvironment& environment, CellId serving,
                                     const HeardCells& heard) const;

  std::vector<double> idle_share_;  // [cell]: of its power, when it sends CRS alone.
  double load_;                     // That the neighbours are sure to have.
  int prbs_;
};

}  // namespace ltemimo

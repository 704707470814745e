#pragma once

#include "mac/params.hpp"

namespace ltemimo {

/// Which users report CSI or sound in which TTI.
class MeasurementPlan {
 public:
  /// Those of one job.
  struct Measuring {
    std::vector<int> rows;           ///< Of the job, rising.
    std::vector<int> first_of_cell;  ///< [cell], and one more: an index into those.
  };

  MeasurementPlan(const MacParams& mac, const Scene& scene);

  /// After users have changed cell.
  void renew(const MacParams& mac, const Scene& scene);

  [[nodiscard]] const Measuring& at(const MacParams& mac, Tti tti) const;
  /// The most users that measure in one job.
  [[nodiscard]] int most(const MacParams& mac) const;

 private:
  int period_ms_;
  std::vector<int> gaps_ms_;      // Those that `MacParams::measuring_gap_ms` gives.
  std::vector<Measuring> lists_;  // [gap][TTI modulo the period]
};

}  // namespace ltemimo

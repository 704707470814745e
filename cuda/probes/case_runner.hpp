#pragma once

#include "cuda/probes/probe_job.hpp"
#include "driver_check/recording.hpp"

namespace ltemimo::cuda {

/// For any work but the real.
[[nodiscard]] ProbeJob synthetic_job(Direction direction, driver_check::Work work);

[[nodiscard]] StreamPool make_pool(Direction direction, const ProbeJob& job, const driver_check::Case& shape);

/// A pool for each direction, fed as fast as it goes. Every job's output is checked.
class CaseRunner {
 public:
  CaseRunner(const driver_check::Case& shape, PerDirection<ProbeJob> jobs);

  [[nodiscard]] bool serves(const driver_check::Case& other) const { return other.with(shape_.traffic) == shape_; }

  /// One sample of each figure. @throws ProbeFault, DeviceError
  [[nodiscard]] driver_check::Series run(const driver_check::Case& which);

 private:
  driver_check::Case shape_;
  PerDirection<ProbeJob> jobs_;
  PerDirection<StreamPool> pools_;
};

}  // namespace ltemimo::cuda

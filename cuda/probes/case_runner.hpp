#pragma once

#include "cuda/probes/probe_job.hpp"
#include "detector/recording.hpp"

namespace ltemimo::cuda {

/// For any work but the real.
[[nodiscard]] ProbeJob synthetic_job(Direction direction, detector::Work work);

[[nodiscard]] StreamPool make_pool(Direction direction, const ProbeJob& job, const detector::Case& shape);

/// A pool for each direction, fed as fast as it goes. Every job's output is checked.
class CaseRunner {
 public:
  CaseRunner(const detector::Case& shape, PerDirection<ProbeJob> jobs);

  [[nodiscard]] bool serves(const detector::Case& other) const { return other.with(shape_.traffic) == shape_; }

  /// One sample of each figure. @throws ProbeFault, DeviceError
  [[nodiscard]] detector::Series run(const detector::Case& which);

 private:
  detector::Case shape_;
  PerDirection<ProbeJob> jobs_;
  PerDirection<StreamPool> pools_;
};

}  // namespace ltemimo::cuda

#pragma once

#include "cuda/probes/probe_job.hpp"
#include "cuda/radio_kernels.hpp"

namespace ltemimo::cuda {

/// Simulates a small network for a moment, one job at a time, and keeps its channel and its last TTIs' jobs.
class Replay {
 public:
  Replay();

  /// For pools of up to 16 streams, one pair at a time. This object must outlive them.
  [[nodiscard]] const PerDirection<ProbeJob>& jobs() const { return jobs_; }

 private:
  std::optional<RadioKernels> kernels_;
  PerDirection<ProbeJob> jobs_;
};

}  // namespace ltemimo::cuda

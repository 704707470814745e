#pragma once

#include <deque>
#include <ltemimo/streams.hpp>

#include "cuda/blas.hpp"
#include "cuda/device_memory.hpp"
#include "engine/executor.hpp"

namespace ltemimo::cuda {

/// A workload's channel on the device, and the kernels of its jobs. It must outlive the pools that run them.
class RadioKernels {
 public:
  RadioKernels(const Workload& workload, ThreadPool& threads);

  [[nodiscard]] StreamPool::Kernels fading() const;

  /// With new workspaces, for one pool of so many streams.
  [[nodiscard]] StreamPool::Kernels phy(Direction direction, int streams);

  [[nodiscard]] SceneMemory& memory() { return memory_; }

 private:
  DeviceMemory memory_;
  SceneViews views_;
  PerDirection<std::optional<JobShape>> shapes_;
  int max_samples_;
  std::deque<std::vector<Blas>> blas_;  // [pool][stream]
};

}  // namespace ltemimo::cuda

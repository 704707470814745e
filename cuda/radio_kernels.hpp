#pragma once

#include <deque>
#include <ltemimo/streams.hpp>

#include "cuda/blas.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/mac_kernels.hpp"
#include "cuda/streams/resources.hpp"
#include "engine/executor.hpp"

namespace ltemimo::cuda {

/// A workload's channel and MAC on the device, and the kernels of its jobs. It must outlive the pools that run them,
/// and needs the workload's scenes and MACs only while it is made.
class RadioKernels {
 public:
  RadioKernels(const Workload& workload, ThreadPool& threads);

  [[nodiscard]] StreamPool::Kernels fading() const;

  /// With new workspaces, for one pool of so many streams. If the jobs run the MAC, the streams must take them in turn.
  [[nodiscard]] StreamPool::Kernels phy(Direction direction, int streams);

  /// See `Executor`.
  void follow_news(Tti now);

  [[nodiscard]] DeviceMemory& memory() { return memory_; }
  /// They have no views where the jobs run none.
  [[nodiscard]] const PerDirection<PlacedMacs>& macs() const { return macs_; }

 private:
  /// What one stream of a pool has for itself.
  struct OfStream {
    std::byte* workspace;
    std::byte* inner;
    Owned<cudaEvent_t> stepped;  ///< Its latest job's MAC has run.
    std::optional<Blas> blas{};
  };

  void enqueue(Direction direction, std::deque<OfStream>& pool, const StreamContext& context) const;

  Workload workload_;
  DeviceMemory memory_;
  std::vector<SceneViews> carriers_;
  PerDirection<PlacedMacs> macs_{};
  std::deque<std::deque<OfStream>> pools_;
};

}  // namespace ltemimo::cuda

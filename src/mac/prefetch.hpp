#pragma once

#include "mac/cell_view.hpp"
#include "mac/mac_step.hpp"

namespace ltemimo {

/// Brings the start of some arrays into the nearest cache. Every member of a team must use it alike.
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  /// Up to so many KiB of them.
  template <int Kib = 1, class T>
  LTEMIMO_HOST_DEVICE void fetch(const T* values, int count = 1) {
    const auto* bytes = reinterpret_cast<const char*>(values);
    const int size = count * static_cast<int>(sizeof(T));
#ifdef __CUDA_ARCH__
    // Only a real load fills a GPU's first cache.
    constexpr int sector_bytes = 1024 / warp_threads;
    LTEMIMO_UNROLL
    for (int turn = 0; turn < Kib; ++turn)
      seen_ += __ldca(bytes + min((turn * warp_threads + static_cast<int>(threadIdx.x)) * sector_bytes, size - 1));
#else
    for (int byte = 0; byte < std::min(size, Kib * 1024); byte += 64) prefetch(bytes[byte]);
#endif
  }

#ifdef __CUDA_ARCH__
  __device__ ~Prefetcher() {
    if (seen_ == std::numeric_limits<int>::min()) __trap();  // It never is, but the compiler cannot know that.
  }
#endif

 private:
  [[maybe_unused]] int seen_ = 0;
};

/// The PHY's matrices have pushed a cell's data out of the caches since its last step. This asks for what its scheduler
/// and its grants will read. Until a handover, the slots of its UEs follow each other.
LTEMIMO_HOST_DEVICE void prefetch_cell(const CellView& cell, const Subframe& scheduled) {
  if (cell.users == 0) return;
  const CarrierState& state = cell.state;
  const CsiState& csi = state.csi[scheduled.set];
  const UeSlot first = cell.served().front();
  const int count = std::min(cell.users, state.ues.size - first);
  Prefetcher near;
  near.fetch(&cell.params);
  near.fetch(&state.cells[cell.id].on);
  near.fetch(&state.harq.sets[cell.id][scheduled.process]);
  near.fetch(&state.harq.in_use[cell.id][scheduled.process * cell.mac.most_grants],
             std::min(count, cell.mac.most_grants));
  near.fetch(&state.ues[first], count);
  near.fetch<2>(&cell.bearers.bearers[first], count);
  near.fetch<2>(&state.harq.senders[scheduled.process][first], count);
  near.fetch(&state.harq.receivers[scheduled.process][first], count);
  near.fetch(&csi.ues[first], count);
  near.fetch<5>(csi.bits_per_prb[first].data(), count * csi.bits_per_prb.width);
  if (cell.mac.downlink()) return near.fetch(&csi.cqi[first], count);
  near.fetch(&state.power_control[first], count);
  near.fetch<5>(csi.sinr_per_mw[first].data(), count * csi.sinr_per_mw.width);
}

/// A warp reads the table of mutual information where it likes, and waits long for each new line.
LTEMIMO_HOST_DEVICE void prefetch_information([[maybe_unused]] const MacParams& mac) {
#ifdef __CUDA_ARCH__
  Prefetcher{}.fetch<sizeof(InformationTable) / 1024>(&mac.bler->information);
#endif
}

}  // namespace ltemimo

#pragma once

#include "mac/cell_view.hpp"
#include "mac/mac_step.hpp"

namespace ltemimo {

/// Starts to bring so many values into the nearest cache.
template <class T>
LTEMIMO_HOST_DEVICE void prefetch_near(const T* values, int count = 1) {
  const auto* bytes = reinterpret_cast<const char*>(values);
#ifdef __CUDA_ARCH__
  constexpr int line_bytes = 32;
  const auto fetch = [&](int byte) { asm volatile("prefetch.L1 [%0];" ::"l"(bytes + byte)); };
#else
  constexpr int line_bytes = 64;
  const auto fetch = [&](int byte) { prefetch(bytes[byte]); };
#endif
  const int size = count * static_cast<int>(sizeof(T));
  for (int byte = 0; byte < size; byte += line_bytes) fetch(byte);
  if (alignof(T) < line_bytes) fetch(size - 1);
}

/// The PHY's matrices have pushed a cell's data out of the caches since its last step. This asks for all that its
/// scheduler and its grants will read.
template <class Team>
LTEMIMO_HOST_DEVICE void prefetch_cell(const Team& team, const CellView& cell, const MacStep& step) {
  const CarrierState& state = cell.state;
  const Subframe& scheduled = step.scheduled_count > 0 ? step.scheduled[0] : step.sent;
  const CsiState& csi = state.csi[scheduled.set];
  const auto prefetch_process = [&](int number, UeSlot slot) {
    if (number < 0) return;
    prefetch_near(&state.harq.senders[number][slot]);
    prefetch_near(&state.harq.receivers[number][slot]);
    prefetch_near(&state.harq.in_use[cell.id][number * cell.mac.most_grants]);
  };
  team.for_each(cell.users, [&](int i) {
    const UeSlot slot = cell.served()[i];
    if (i == 0) {
      prefetch_near(&cell.params);
      prefetch_near(&state.cells[cell.id].on);
      prefetch_near(cell.rows.plan.first + std::ptrdiff_t{step.measuring_list} * cell.mac.cells + cell.id, 2);
    }
    prefetch_near(&state.ues[slot]);
    prefetch_near(&cell.bearers.bearers[slot]);
    prefetch_near(&csi.ues[slot]);
    prefetch_near(csi.bits_per_prb[slot].data(), csi.bits_per_prb.width);
    if (cell.mac.has_packets) prefetch_near(&cell.bearers.backlogs[slot]);
    prefetch_process(scheduled.process, slot);
    if (cell.mac.downlink()) return prefetch_near(&csi.cqi[slot]);
    prefetch_process(step.sent.process, slot);
    prefetch_near(&state.power_control[slot]);
    prefetch_near(csi.sinr_per_mw[slot].data(), csi.sinr_per_mw.width);
  });
}

/// A warp reads the table of mutual information where it likes, and waits long for each new line.
template <class Team>
LTEMIMO_HOST_DEVICE void prefetch_information([[maybe_unused]] const Team& team,
                                              [[maybe_unused]] const MacParams& mac) {
#ifdef __CUDA_ARCH__
  constexpr int rows_each = InformationTable::points / warp_threads;
  team.for_each(warp_threads, [&](int i) { prefetch_near(mac.bler->information.rows + i * rows_each, rows_each); });
#endif
}

}  // namespace ltemimo

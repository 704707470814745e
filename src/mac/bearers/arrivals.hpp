#pragma once

#include "mac/cell_view.hpp"

namespace ltemimo {

/// For `BearerState::files`.
[[nodiscard]] std::vector<FileArrivals> make_file_arrivals(const MacParams& mac, const RadioEnvironment& environment);

// A step decides a cell's grants, on all its carriers, between these two.

/// Queues the packets that have come for the cell's UEs.
void take_arrivals(const CellView& cell, Tti now);
/// Moves the averages that schedulers divide by.
void update_averages(const CellView& cell);

}  // namespace ltemimo

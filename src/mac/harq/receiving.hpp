#pragma once

// What the receiving halves of a cell's HARQ processes do.

#include "mac/cell_view.hpp"

namespace ltemimo {

/// Takes in the output of the job of `tti`: decides which blocks decode, and delivers them to their bearers.
void receive_blocks(const CellView& cell, Tti tti, const JobOutput& output);

/// Lets the OLLA learn from the ACKs and NACKs that reach the cell at `now`.
void acknowledge(const CellView& cell, Tti now);

}  // namespace ltemimo

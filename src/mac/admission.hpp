#pragma once

// UEs come to a cell, stay while the network changes, and leave.

#include "mac/cell_view.hpp"

namespace ltemimo {

/// Starts a UE afresh in the cell: its OLLA, power control and CSI.
void admit(const CellView& cell, UeSlot slot);

/// Ends the UE's HARQ processes. Their blocks go back to its bearer.
void release(const CellView& cell, UeSlot slot, Tti now);

/// Takes in the network's latest powers, losses and geometries, and the rows of the cell's UEs.
void follow_network(const CellView& cell, Tti now);

}  // namespace ltemimo

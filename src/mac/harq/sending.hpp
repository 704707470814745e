#pragma once

// What the sending halves of a cell's HARQ processes do.

#include "mac/cell_view.hpp"

namespace ltemimo {

/// After the cell's scheduler has run for `tti`, at `now`: settles each grant's power, precoder, MCS and blocks.
void fill_grants(const CellView& cell, Tti now, Tti tti);

/// Writes the cell's rows of the job of `tti`. The array is the whole job's.
void write_transmissions(const CellView& cell, Tti tti, Transmission* transmissions);

}  // namespace ltemimo

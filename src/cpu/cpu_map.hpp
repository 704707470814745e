#pragma once

#include "coverage/map_tables.hpp"

namespace ltemimo {

/// Fills the map's grids.
void fill_map_on_cpu(MapTables& tables, Coverage& map, ThreadPool& threads);

}  // namespace ltemimo

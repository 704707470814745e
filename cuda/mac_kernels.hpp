#pragma once

#include <cuda_runtime_api.h>

#include "mac/mac_job.hpp"
#include "mac/observed_columns.hpp"

namespace ltemimo::cuda {

/// One direction's MAC of every drop, on the device.
struct PlacedMacs {
  const MacView* views;  ///< [drop]
  int drops;
  int cells;
  int carriers;
};

// The two stages of mac/cell_step.hpp, with a warp for each cell.
void step_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream);
void conclude_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream);

/// The two stages of mac/admission.hpp, likewise, in the drops whose news are due `now`.
void follow_news_of_cells(const PlacedMacs& macs, int now, cudaStream_t stream);

/// The columns are on the device.
void observe_macs(const PlacedMacs& macs, const MacColumns& columns, cudaStream_t stream);

}  // namespace ltemimo::cuda

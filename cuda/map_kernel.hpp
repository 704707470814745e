#pragma once

#include <cuda_runtime_api.h>

#include "propagation/map_stage.hpp"

namespace ltemimo::cuda {

void launch_map(const MapView& map, cudaStream_t stream);

}  // namespace ltemimo::cuda

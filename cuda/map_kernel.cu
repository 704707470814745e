#include "cuda/map_kernel.hpp"
#include "cuda/run_stage.cuh"

namespace ltemimo::cuda {

void launch_map(const MapView& map, cudaStream_t stream) {
  const MapPixels<float> stage{map};
  CudaLauncher{stream, nullptr}.run(stage, stage.items());
}

}  // namespace ltemimo::cuda

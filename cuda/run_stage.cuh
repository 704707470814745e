#pragma once

#include <algorithm>

#include "cuda/cuda_launcher.hpp"

namespace ltemimo::cuda {

template <int Threads>
struct Block {
  template <class Body>
  __host__ __device__ __forceinline__ void for_each(int count, const Body& body) const {
#ifdef __CUDA_ARCH__
    LTEMIMO_ROLLED
    for (int i = threadIdx.x; i < count; i += Threads) body(i);
    __syncthreads();
#endif
  }
};

/// The grid is fixed, as a graph needs, and the job's input says how many items there are.
template <class Stage>
__global__ void __launch_bounds__(Stage::team_threads) run_stage(const __grid_constant__ Stage stage) {
  __shared__ typename Stage::Scratch scratch;
  const int items = stage.items();
  for (int item = blockIdx.x; item < items; item += gridDim.x) stage.run(Block<Stage::team_threads>{}, scratch, item);
}

template <class Stage>
void CudaLauncher::run(const Stage& stage, int max_items) const {
  // Enough to fill the largest GPU several times over. Blocks beyond the job's items cost time too.
  constexpr unsigned max_blocks = 16384;
  const dim3 grid(std::min<unsigned>(max_items, divide_up(max_blocks, drops)), drops);
  if (max_items == 0) return;
  // The blocks of a kernel that fills the GPU start after those of other jobs' small ones, which would wait long.
  constexpr unsigned filling_threads = 32768;
  cudaLaunchAttribute priority{.id = cudaLaunchAttributePriority, .val = {.priority = filling_priority}};
  const cudaLaunchConfig_t launch{grid,      Stage::team_threads,
                                  0,         stream,
                                  &priority, grid.x * drops * Stage::team_threads > filling_threads ? 1U : 0U};
  cudaLaunchKernelEx(&launch, run_stage<Stage>, stage);
}

}  // namespace ltemimo::cuda

#include "cuda/mac_kernels.hpp"
#include "cuda/warp.cuh"
#include "mac/cell_step.hpp"

namespace ltemimo::cuda {
namespace {

constexpr int stepping_warps = 6;
constexpr int concluding_warps = 4;

/// A few cells leave the GPU empty, and what counts is how soon each is done. Many need all the room that there is.
dim3 block_of(const PlacedMacs& macs, int most_warps) {
  constexpr int few_cells = 128;
  const int warps = macs.cells * macs.drops <= few_cells ? most_warps : 1;
  return dim3(warp_threads, warps);
}

/// A warp reads its view and its step hundreds of times, one read after the other, so it keeps them in shared memory.
struct Nearby {
  static_assert(sizeof(MacStep) % sizeof(uint4) == 0);
  alignas(16) std::byte step[sizeof(MacStep)];
  alignas(16) std::byte view[sizeof(MacView)];

  __device__ void load(const PlacedMacs& macs, const MacJob& job) {
    // All loads start before the first is needed.
    constexpr int step_words = sizeof step / sizeof(uint4);
    constexpr int first_words = (sizeof view - (max_carriers - 1) * sizeof(MacView::OnCarrier)) / sizeof(uint4);
    static_assert(step_words <= warp_threads);
    const auto* from = reinterpret_cast<const uint4*>(macs.views + blockIdx.y);
    auto* to = reinterpret_cast<uint4*>(view);
    if (threadIdx.y == 0) {
      constexpr int turns = (first_words + warp_threads - 1) / warp_threads;
      const int step_word = min(threadIdx.x, step_words - 1);
      const uint4 of_step = reinterpret_cast<const uint4*>(job.step)[step_word];
      uint4 of_view[turns];
      LTEMIMO_UNROLL
      for (int turn = 0; turn < turns; ++turn) of_view[turn] = from[turn * warp_threads + threadIdx.x];
      if (threadIdx.x < step_words) reinterpret_cast<uint4*>(step)[step_word] = of_step;
      LTEMIMO_UNROLL
      for (int turn = 0; turn < turns; ++turn) to[turn * warp_threads + threadIdx.x] = of_view[turn];
      const int words =
          first_words + (macs.carriers - 1) * static_cast<int>(sizeof(MacView::OnCarrier) / sizeof(uint4));
      for (int word = turns * warp_threads + threadIdx.x; word < words; word += warp_threads) to[word] = from[word];
    }
    __syncthreads();
  }

  __device__ const MacStep& the_step() const { return *reinterpret_cast<const MacStep*>(step); }
  __device__ const MacView& the_view() const { return *reinterpret_cast<const MacView*>(view); }
};

__global__ void __launch_bounds__(stepping_warps* warp_threads, 2)
    step_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  __shared__ Nearby nearby;
  __shared__ SchedulingRoom room;
  nearby.load(macs, job);
  if (nearby.the_step().runs)
    step_cell(Warp{}, NoHostParts{}, nearby.the_view(), job, nearby.the_step(), CellId(blockIdx.x), room);
}

__global__ void __launch_bounds__(concluding_warps* warp_threads)
    conclude_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  __shared__ Nearby nearby;
  nearby.load(macs, job);
  if (nearby.the_step().runs) conclude_cell(Warp{}, nearby.the_view(), job, nearby.the_step().sent, CellId(blockIdx.x));
}

}  // namespace

void step_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  step_mac<<<dim3(macs.cells, macs.drops), block_of(macs, stepping_warps), 0, stream>>>(macs, job);
}

void conclude_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  conclude_mac<<<dim3(macs.cells, macs.drops), block_of(macs, concluding_warps), 0, stream>>>(macs, job);
}

}  // namespace ltemimo::cuda

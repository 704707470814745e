#include "cuda/mac_kernels.hpp"
#include "cuda/warp.cuh"
#include "mac/cell_step.hpp"

namespace ltemimo::cuda {
namespace {

/// A warp reads its view and its step hundreds of times, one read after the other, so it keeps them in shared memory.
struct Nearby {
  static_assert(sizeof(MacStep) % sizeof(uint4) == 0);
  alignas(16) std::byte step[sizeof(MacStep)];
  alignas(16) std::byte view[sizeof(MacView)];

  __device__ void load(const PlacedMacs& macs, const MacJob& job) {
    const auto copy = [](void* to, const void* from, int bytes) {
      for (int i = threadIdx.x; i < bytes / static_cast<int>(sizeof(uint4)); i += warp_threads)
        static_cast<uint4*>(to)[i] = static_cast<const uint4*>(from)[i];
    };
    copy(step, job.step, sizeof step);
    copy(view, macs.views + blockIdx.y, sizeof view - (max_carriers - macs.carriers) * sizeof(MacView::OnCarrier));
    __syncwarp();
  }

  __device__ const MacStep& the_step() const { return *reinterpret_cast<const MacStep*>(step); }
  __device__ const MacView& the_view() const { return *reinterpret_cast<const MacView*>(view); }
};

__global__ void __launch_bounds__(warp_threads) step_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  __shared__ Nearby nearby;
  __shared__ SchedulingRoom room;
  nearby.load(macs, job);
  if (nearby.the_step().runs)
    step_cell(Warp{}, NoHostParts{}, nearby.the_view(), job, nearby.the_step(), CellId(blockIdx.x), room);
}

__global__ void __launch_bounds__(warp_threads)
    conclude_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  __shared__ Nearby nearby;
  nearby.load(macs, job);
  if (nearby.the_step().runs) conclude_cell(Warp{}, nearby.the_view(), job, nearby.the_step().sent, CellId(blockIdx.x));
}

}  // namespace

void step_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  step_mac<<<dim3(macs.cells, macs.drops), warp_threads, 0, stream>>>(macs, job);
}

void conclude_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  conclude_mac<<<dim3(macs.cells, macs.drops), warp_threads, 0, stream>>>(macs, job);
}

}  // namespace ltemimo::cuda

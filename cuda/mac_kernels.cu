#include "cuda/mac_kernels.hpp"
#include "cuda/warp.cuh"
#include "mac/admission.hpp"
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

/// A warp reads its view and its steps hundreds of times, one read after the other, so it keeps them in shared memory:
/// the view as far as its carriers reach, and then their steps.
struct Nearby {
  static_assert(sizeof(MacStep) % sizeof(uint4) == 0);
  static constexpr int step_words = sizeof(MacStep) / sizeof(uint4);
  static constexpr int carrier_words = sizeof(MacView::OnCarrier) / sizeof(uint4);
  static constexpr int first_words = sizeof(MacView) / sizeof(uint4) - (max_carriers - 1) * carrier_words;
  static constexpr int turns = (first_words + warp_threads - 1) / warp_threads;

  __host__ __device__ static int view_words(int carriers) {
    return turns * warp_threads + (carriers - 1) * carrier_words;
  }
  static std::size_t bytes(int carriers) { return (view_words(carriers) + carriers * step_words) * sizeof(uint4); }

  __device__ Nearby(const PlacedMacs& macs, const MacJob& job) {
    extern __shared__ uint4 words[];
    uint4* const of_steps = words + view_words(macs.carriers);
    view = reinterpret_cast<const MacView*>(words);
    steps = reinterpret_cast<const MacStep*>(of_steps);
    // All loads for the first carrier start before the first is needed.
    static_assert(step_words <= warp_threads);
    const auto* from = reinterpret_cast<const uint4*>(macs.views + blockIdx.y);
    const auto* from_steps = reinterpret_cast<const uint4*>(job.steps);
    if (threadIdx.y == 0) {
      const int step_word = min(threadIdx.x, step_words - 1);
      const uint4 of_step = from_steps[step_word];
      uint4 of_view[turns];
      LTEMIMO_UNROLL
      for (int turn = 0; turn < turns; ++turn) of_view[turn] = from[turn * warp_threads + threadIdx.x];
      if (threadIdx.x < step_words) of_steps[step_word] = of_step;
      LTEMIMO_UNROLL
      for (int turn = 0; turn < turns; ++turn) words[turn * warp_threads + threadIdx.x] = of_view[turn];
      const int end = first_words + (macs.carriers - 1) * carrier_words;
      for (int word = turns * warp_threads + threadIdx.x; word < end; word += warp_threads) words[word] = from[word];
      for (int word = step_words + threadIdx.x; word < macs.carriers * step_words; word += warp_threads)
        of_steps[word] = from_steps[word];
    }
    __syncthreads();
  }

  const MacView* view;
  const MacStep* steps;
};

__global__ void __launch_bounds__(stepping_warps* warp_threads, 2)
    step_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  __shared__ SchedulingRoom room;
  const Nearby nearby{macs, job};
  if (nearby.steps->runs) step_cell(Warp{}, NoHostParts{}, *nearby.view, job, nearby.steps, CellId(blockIdx.x), room);
}

__global__ void __launch_bounds__(concluding_warps* warp_threads)
    conclude_mac(const PlacedMacs macs, const __grid_constant__ MacJob job) {
  const Nearby nearby{macs, job};
  if (nearby.steps->runs) conclude_cell(Warp{}, *nearby.view, job, nearby.steps, CellId(blockIdx.x));
}

__global__ void see_off(const PlacedMacs macs, int now) {
  const MacView& mac = macs.views[blockIdx.y];
  if (*mac.moves.due_tti == now) see_off_leavers(Warp{}, mac, NothingToForward{}, CellId(blockIdx.x), now);
}

__global__ void take_in(const PlacedMacs macs, int now) {
  const MacView& mac = macs.views[blockIdx.y];
  if (*mac.moves.due_tti == now) follow_news(Warp{}, mac, NothingToForward{}, CellId(blockIdx.x), now);
}

__global__ void observe_mac(const PlacedMacs macs, const MacColumns columns) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < columns.users) observe_ue(macs.views[blockIdx.y], UeSlot{i}, blockIdx.y, columns);
  if (i < macs.cells) observe_cell(macs.views[blockIdx.y], CellId{i}, blockIdx.y, columns);
}

}  // namespace

void follow_news_of_cells(const PlacedMacs& macs, int now, cudaStream_t stream) {
  see_off<<<dim3(macs.cells, macs.drops), warp_threads, 0, stream>>>(macs, now);
  take_in<<<dim3(macs.cells, macs.drops), warp_threads, 0, stream>>>(macs, now);
}

void observe_macs(const PlacedMacs& macs, const MacColumns& columns, cudaStream_t stream) {
  constexpr int threads = 64;
  observe_mac<<<dim3(divide_up(std::max(columns.users, macs.cells), threads), macs.drops), threads, 0, stream>>>(
      macs, columns);
}

void step_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  step_mac<<<dim3(macs.cells, macs.drops), block_of(macs, stepping_warps), Nearby::bytes(macs.carriers), stream>>>(macs,
                                                                                                                   job);
}

void conclude_cells(const PlacedMacs& macs, const MacJob& job, cudaStream_t stream) {
  conclude_mac<<<dim3(macs.cells, macs.drops), block_of(macs, concluding_warps), Nearby::bytes(macs.carriers),
                 stream>>>(macs, job);
}

}  // namespace ltemimo::cuda

#pragma once

#include <ltemimo/prb_set.hpp>

#include "core/lanes.hpp"
#include "cuda/quad.cuh"
#include "mac/slice.hpp"

namespace ltemimo::cuda {

/// The MAC's team on a GPU: the first warp of a block. Any others help only `in_parts`. mac/team.hpp says what each
/// function does.
struct Warp {
  using Real = Quad;

  template <class Work>
  __host__ __device__ __forceinline__ void in_parts(int fixed, const Work& work) const {
#ifdef __CUDA_ARCH__
    const int warps = blockDim.y;
    LTEMIMO_ROLLED
    for (int turn = threadIdx.y; turn < max(warps, fixed + 1); turn += warps)
      work(min(turn, fixed), Slice{max(turn - fixed, 0), max(warps - fixed, 1)});
    __syncthreads();
    if (threadIdx.y > 0) asm volatile("exit;");
#endif
  }

  template <class Body>
  __host__ __device__ __forceinline__ void for_each(int count, const Body& body) const {
#ifdef __CUDA_ARCH__
    __syncwarp();
    LTEMIMO_ROLLED
    for (int i = threadIdx.x; i < count; i += warp_threads) body(i);
    __syncwarp();
#endif
  }

  template <class Body>
  __host__ __device__ __forceinline__ auto once(const Body& body) const {
    if constexpr (std::is_void_v<decltype(body())>) {
      for_each(1, [&](int /*only*/) { body(); });
    } else {
      int result = 0;
      for_each(1, [&](int /*only*/) { result = body(); });
#ifdef __CUDA_ARCH__
      result = __shfl_sync(all, result, 0);
#endif
      return result;
    }
  }

  template <class Pick, class Put>
  __host__ __device__ __forceinline__ int gather(int count, const Pick& pick, const Put& put) const {
    int found = 0;
#ifdef __CUDA_ARCH__
    __syncwarp();
    LTEMIMO_ROLLED
    for (int first = 0; first < count; first += warp_threads) {
      const int i = first + threadIdx.x;
      const int picked = i < count ? pick(i) : -1;
      __syncwarp();
      const unsigned pickers = __ballot_sync(all, picked >= 0);
      if (picked >= 0) put(picked, found + __popc(pickers & ((1U << threadIdx.x) - 1)));
      found += __popc(pickers);
    }
    __syncwarp();
#endif
    return found;
  }

  template <class Key>
  __host__ __device__ __forceinline__ int most(int count, const Key& key) const {
    int highest = 0;
#ifdef __CUDA_ARCH__
    for (int i = threadIdx.x; i < count; i += warp_threads) highest = max(highest, key(i));
    LTEMIMO_UNROLL
    for (int stride = 1; stride < warp_threads; stride *= 2)
      highest = max(highest, __shfl_xor_sync(all, highest, stride));
#endif
    return highest;
  }

  template <class Holds>
  __host__ __device__ __forceinline__ int first(int count, const Holds& holds) const {
#ifdef __CUDA_ARCH__
    LTEMIMO_ROLLED
    for (int start = 0; start < count; start += warp_threads) {
      const int i = start + threadIdx.x;
      if (const unsigned holders = __ballot_sync(all, i < count && holds(i)); holders != 0)
        return start + lowest_bit(holders);
    }
#endif
    return 0;
  }

  template <class PrbsOf>
  __host__ __device__ __forceinline__ PrbSet join(int count, const PrbsOf& prbs_of) const {
    PrbSet prbs;
#ifdef __CUDA_ARCH__
    for (int i = threadIdx.x; i < count; i += warp_threads) prbs |= prbs_of(i);
    unsigned words[sizeof prbs / sizeof(unsigned)];
    memcpy(words, &prbs, sizeof prbs);
    LTEMIMO_UNROLL
    for (int stride = 1; stride < warp_threads; stride *= 2) {
      LTEMIMO_UNROLL
      for (unsigned& word : words) word |= __shfl_xor_sync(all, word, stride);
    }
    memcpy(&prbs, words, sizeof prbs);
#endif
    return prbs;
  }

 private:
  static constexpr unsigned all = ~0U;
};

}  // namespace ltemimo::cuda

#pragma once

// Kernels that know nothing of radio, and have no twin on the CPU.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <ltemimo/channel.hpp>

#include "core/stage.hpp"

namespace ltemimo::cuda {

/// Either end is in the GPU's memory or pinned. It is quick if both lie equally far past a multiple of `alignment`.
struct Copy {
  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t most_bytes = std::size_t{16} << 10;  ///< That suit one thread block.

  std::byte* to;
  const std::byte* from;
  std::size_t bytes;
};

/// Many small copies for the price of one call into the driver. The GPU must be able to read the list.
void enqueue_copies(const Copy* copies, int count, cudaStream_t stream);

struct MatrixPlace {
  int link;
  float factor;
};

/// Scales each link's matrices into its place in a larger array, as `ChannelMatrices` has them.
struct Placing {
  const std::byte* from;
  std::size_t link_bytes;
  ChannelShape own;
  const MatrixPlace* places;
  std::byte* to;
  ChannelShape all;
};

void enqueue_placing(const Placing& placing, cudaStream_t stream);

/// For all drops in one launch, with a thread for each entry of the result. That suits only small matrices.
void enqueue_product(const MatrixProduct& product, unsigned drops, cudaStream_t stream);

}  // namespace ltemimo::cuda

#include <cstdint>

#include "cuda/small_kernels.hpp"

namespace ltemimo::cuda {
namespace {

constexpr int copying_threads = 256;

__global__ void __launch_bounds__(copying_threads) copy_each(const Copy* copies) {
  static_assert(sizeof(uint4) == Copy::alignment);
  __shared__ Copy shared;
  if (threadIdx.x == 0) shared = copies[blockIdx.x];
  __syncthreads();
  const Copy copy = shared;
  const auto to_boundary = [](const std::byte* at) { return -reinterpret_cast<std::uintptr_t>(at) % sizeof(uint4); };
  const std::size_t head =
      to_boundary(copy.to) == to_boundary(copy.from) ? min(to_boundary(copy.to), copy.bytes) : copy.bytes;
  const std::size_t words = (copy.bytes - head) / sizeof(uint4);
  for (std::size_t i = threadIdx.x; i < words; i += copying_threads)
    reinterpret_cast<uint4*>(copy.to + head)[i] = reinterpret_cast<const uint4*>(copy.from + head)[i];
  for (std::size_t i = threadIdx.x; i < copy.bytes - words * sizeof(uint4); i += copying_threads) {
    const std::size_t byte = i < head ? i : i + words * sizeof(uint4);
    copy.to[byte] = copy.from[byte];
  }
}

__global__ void place_matrices(const Placing placing) {
  const auto& [from, link_bytes, own, places, to, all] = placing;
  const auto* entries = reinterpret_cast<const float2*>(from + blockIdx.x * link_bytes);
  const MatrixPlace place = places[blockIdx.x];
  for (int i = threadIdx.x; i < own.prbs * own.receive_antennas * own.transmit_antennas; i += blockDim.x) {
    const int row = i / own.transmit_antennas;
    const std::size_t prb = std::size_t{1} * place.link * all.prbs + row / own.receive_antennas;
    reinterpret_cast<float2*>(to)[(prb * all.receive_antennas + row % own.receive_antennas) * all.transmit_antennas +
                                  i % own.transmit_antennas] = {entries[i].x * place.factor,
                                                                entries[i].y * place.factor};
  }
}

__global__ void multiply_small(const MatrixProduct product) {
  const int entry = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = entry / product.cols;  // Over all products.
  if (row >= product.count * product.rows) return;
  const float* left = product.left + row * product.inner;
  const float* right = product.right + row / product.rows * product.inner * product.cols + entry % product.cols;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < product.inner; ++i) sum = fmaf(left[i], right[i * product.cols], sum);
  product.result[entry] = sum;
}

}  // namespace

void enqueue_placing(const Placing& placing, cudaStream_t stream) {
  place_matrices<<<placing.own.links, 128, 0, stream>>>(placing);
}

void enqueue_product(const MatrixProduct& product, unsigned drops, cudaStream_t stream) {
  constexpr int threads = 128;
  const dim3 grid(divide_up(product.count * product.rows * product.cols, threads), drops);
  multiply_small<<<grid, threads, 0, stream>>>(product);
}

void enqueue_copies(const Copy* copies, int count, cudaStream_t stream) {
  if (count > 0) copy_each<<<count, copying_threads, 0, stream>>>(copies);
}

}  // namespace ltemimo::cuda

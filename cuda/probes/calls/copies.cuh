#pragma once

// Memsets, and each kind of copy.

#include "cuda/probes/calls/memory.cuh"

namespace calls {

static __device__ int symbol[16];

inline cudaPitchedPtr volume_at(void* memory) { return {memory, 512, 512, 4}; }
inline const cudaExtent volume{256, 2, 2};

inline cudaMemcpy3DParms volume_copy(void* to, void* from) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = volume_at(from);
  copy.dstPtr = volume_at(to);
  copy.extent = volume;
  copy.kind = cudaMemcpyDefault;
  return copy;
}

inline void memsets(Tour& tour) {
  TIME(cudaMemset, tour.device, 1, Tour::bytes);
  TIME(cudaMemset2D, tour.device, 512, 2, 256, 4);
  TIME(cudaMemset3D, volume_at(tour.device), 3, volume);
  UNTIMED(cudaDeviceSynchronize);
  TIME(cudaMemset2DAsync, tour.device, 512, 4, 256, 4, tour.stream);
  TIME(cudaMemset3DAsync, volume_at(tour.device), 5, volume, tour.stream);
  TIME(cudaMemsetAsync, tour.device, 6, Tour::bytes, tour.stream);
  UNTIMED(cudaMemcpyAsync, tour.pinned, tour.device, Tour::bytes, cudaMemcpyDeviceToHost, tour.stream);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  Tour::expect(tour.pinned[1] == 0x06060606, "cudaMemsetAsync has not set its memory.");
}

/// A number goes from copy to copy, and must arrive.
inline void linear_copies(Tour& tour) {
  static int number = 0;
  constexpr std::size_t bytes = Tour::bytes;
  int* const pageable = tour.pageable.data();
  int* const end = tour.pinned + bytes;
  tour.pinned[0] = ++number;
  TIME_AS("up", cudaMemcpy, tour.device, tour.pinned, bytes, cudaMemcpyHostToDevice);
  TIME_AS("within the GPU", cudaMemcpy, tour.other_device, tour.device, bytes, cudaMemcpyDeviceToDevice);
  TIME_AS("down to pageable memory", cudaMemcpy, pageable, tour.other_device, bytes, cudaMemcpyDeviceToHost);
  TIME_AS("up from pageable memory", cudaMemcpy, tour.device + 1, pageable, bytes, cudaMemcpyHostToDevice);
  TIME_AS("down", cudaMemcpy, end, tour.device + 1, bytes, cudaMemcpyDeviceToHost);
  TIME_AS("of any kind", cudaMemcpy, tour.device, end, bytes, cudaMemcpyDefault);
  Tour::expect(*end == number, "A chain of cudaMemcpy has lost its data.");

  cudaStream_t stream = tour.stream;
  pageable[0] = ++number;
  TIME_AS("up from pageable memory", cudaMemcpyAsync, tour.device, pageable, bytes, cudaMemcpyHostToDevice, stream);
  TIME_AS("within the GPU", cudaMemcpyAsync, tour.other_device, tour.device, bytes, cudaMemcpyDeviceToDevice, stream);
  TIME_AS("down", cudaMemcpyAsync, tour.pinned, tour.other_device, bytes, cudaMemcpyDeviceToHost, stream);
  TIME_AS("up", cudaMemcpyAsync, tour.device + 1, tour.pinned, bytes, cudaMemcpyHostToDevice, stream);
  TIME_AS("of any kind", cudaMemcpyAsync, end, tour.device + 1, bytes, cudaMemcpyDefault, stream);
  UNTIMED(cudaStreamSynchronize, stream);
  Tour::expect(*end == number, "A chain of cudaMemcpyAsync has lost its data.");
  TIME_AS("down to pageable memory", cudaMemcpyAsync, pageable, tour.device, bytes, cudaMemcpyDeviceToHost, stream);
  TIME_AS("within the host", cudaMemcpyAsync, end, tour.pinned, bytes, cudaMemcpyHostToHost, stream);
}

inline void strided_copies(Tour& tour) {
  const cudaMemcpy3DParms copy = volume_copy(tour.device, tour.pinned);
  TIME(cudaMemcpy2D, tour.device, 512, tour.pinned, 512, 256, 4, cudaMemcpyHostToDevice);
  TIME(cudaMemcpy3D, &copy);
  TIME(cudaMemcpy2DAsync, tour.device, 512, tour.pinned, 512, 256, 4, cudaMemcpyHostToDevice, tour.stream);
  TIME(cudaMemcpy3DAsync, &copy, tour.stream);
}

/// A GPU is its own peer.
inline void peer_copies(Tour& tour) {
  cudaMemcpy3DPeerParms copy{};
  copy.srcPtr = volume_at(tour.device);
  copy.dstPtr = volume_at(tour.other_device);
  copy.extent = volume;
  TIME(cudaMemcpyPeer, tour.other_device, 0, tour.device, 0, Tour::bytes);
  TIME(cudaMemcpy3DPeer, &copy);
  TIME(cudaMemcpyPeerAsync, tour.other_device, 0, tour.device, 0, Tour::bytes, tour.stream);
  TIME(cudaMemcpy3DPeerAsync, &copy, tour.stream);
}

inline void symbol_copies(Tour& tour) {
  void* address = nullptr;
  std::size_t size = 0;
  TIME(cudaGetSymbolAddress, &address, symbol);
  TIME(cudaGetSymbolSize, &size, symbol);
  TIME(cudaMemcpyToSymbol, symbol, tour.pinned, size);
  TIME(cudaMemcpyFromSymbol, tour.pinned, symbol, size);
  TIME(cudaMemcpyToSymbolAsync, symbol, tour.pinned, size, 0, cudaMemcpyHostToDevice, tour.stream);
  TIME(cudaMemcpyFromSymbolAsync, tour.pinned, symbol, size, 0, cudaMemcpyDeviceToHost, tour.stream);
}

inline void array_copies(Tour& tour) {
  cudaArray_t array = kept_array(tour, 0);
  cudaArray_t other = kept_array(tour, 1);
  TIME(cudaMemcpy2DToArray, array, 0, 0, tour.pinned, 64, 64, 16, cudaMemcpyHostToDevice);
  TIME(cudaMemcpy2DArrayToArray, other, 0, 0, array, 0, 0, 64, 16);
  TIME(cudaMemcpy2DFromArray, tour.pinned, 64, other, 0, 0, 64, 16, cudaMemcpyDeviceToHost);
  TIME(cudaMemcpy2DToArrayAsync, array, 0, 0, tour.pinned, 64, 64, 16, cudaMemcpyHostToDevice, tour.stream);
  TIME(cudaMemcpy2DFromArrayAsync, tour.pinned, 64, array, 0, 0, 64, 16, cudaMemcpyDeviceToHost, tour.stream);
}

inline void batched_copies([[maybe_unused]] Tour& tour) {
#if CUDART_VERSION >= 13000
  void* to[] = {tour.device, tour.other_device};
  const void* from[] = {tour.pinned, tour.pinned};
  const std::size_t sizes[] = {Tour::bytes, Tour::bytes};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  std::size_t first = 0;
  TIME(cudaMemcpyBatchAsync, to, from, sizes, 2, &attributes, &first, 1, tour.stream);
  cudaMemcpy3DBatchOp copy{};
  copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
  copy.src.op.ptr.ptr = tour.pinned;
  copy.dst.op.ptr.ptr = tour.device;
  copy.extent = volume;
  copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  TIME(cudaMemcpy3DBatchAsync, 1, &copy, 0, tour.stream);
#endif
}

}  // namespace calls

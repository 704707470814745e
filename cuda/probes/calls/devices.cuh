#pragma once

// Device management, versions, errors, occupancy and the attributes of kernels.

#include "cuda/probes/calls/tour.cuh"

namespace calls {

inline void device_queries(Tour& tour) {
  int number = 0;
  int other = 0;
  unsigned flags = 0;
  std::size_t size = 0;
  char bus_id[32];
  cudaFuncCache cache{};
  TIME(cudaGetDeviceCount, &number);
  TIME(cudaGetDevice, &number);
  TIME(cudaSetDevice, 0);
  TIME(cudaInitDevice, 0, 0, 0);
  TIME(cudaGetDeviceFlags, &flags);
  TIME(cudaSetDeviceFlags, flags & cudaDeviceScheduleMask);
  TIME(cudaDeviceGetAttribute, &number, cudaDevAttrMultiProcessorCount, 0);
  TIME(cudaDeviceGetLimit, &size, cudaLimitStackSize);
  TIME(cudaDeviceGetCacheConfig, &cache);
  TIME(cudaDeviceSetCacheConfig, cache);
  TIME(cudaDeviceGetStreamPriorityRange, &number, &other);
  TIME(cudaDeviceGetPCIBusId, bus_id, sizeof bus_id, 0);
  TIME(cudaDeviceGetByPCIBusId, &number, bus_id);
  TIME(cudaDeviceCanAccessPeer, &number, 0, 0);
  TIME(cudaDriverGetVersion, &number);
  TIME(cudaRuntimeGetVersion, &number);
  TIME(cudaPeekAtLastError);
  TIME(cudaGetLastError);
}

inline void device_properties(Tour& tour) {
  cudaDeviceProp properties{};
  int number = 0;
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  TIME(cudaGetDeviceProperties, &properties, 0);
  TIME(cudaChooseDevice, &number, &properties);
  TIME(cudaMemGetInfo, &free_bytes, &all_bytes);
}

inline void device_limits(Tour& tour) {
  std::size_t size = 0;
  UNTIMED(cudaDeviceGetLimit, &size, cudaLimitStackSize);
  TIME(cudaDeviceSetLimit, cudaLimitStackSize, size);
  TIME(cudaCtxResetPersistingL2Cache);
}

inline void kernel_attributes(Tour& tour) {
  cudaFuncAttributes attributes{};
  cudaFunction_t function = nullptr;
  int blocks = 0;
  std::size_t size = 0;
  TIME(cudaFuncGetAttributes, &attributes, store);
  TIME(cudaFuncSetAttribute, store, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  TIME(cudaFuncSetCacheConfig, store, cudaFuncCachePreferNone);
  TIME(cudaGetFuncBySymbol, &function, address_of(store));
  TIME(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, static_cast<const void*>(address_of(store)), 128, 0);
  TIME(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, &blocks, store, 128, 0, cudaOccupancyDefault);
  TIME(cudaOccupancyAvailableDynamicSMemPerBlock, &size, store, 1, 128);
#if CUDART_VERSION >= 13000
  cudaKernel_t kernel = nullptr;
  const char* name = nullptr;
  std::size_t offset = 0;
  TIME(cudaGetKernel, &kernel, store);
  TIME(cudaFuncGetName, &name, store);
  TIME(cudaFuncGetParamInfo, address_of(store), 0, &offset, &size);
#endif
}

}  // namespace calls

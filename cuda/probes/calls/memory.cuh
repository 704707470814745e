#pragma once

// Each way to allocate, and the queries about pointers.

#include "cuda/probes/calls/tour.cuh"

namespace calls {

inline void device_memory(Tour& tour) {
  void* memory = nullptr;
  std::size_t pitch = 0;
  cudaPitchedPtr volume{};
  TIME(cudaMalloc, &memory, Tour::bytes);
  TIME(cudaFree, memory);
  TIME(cudaMallocPitch, &memory, &pitch, 256, 4);
  UNTIMED(cudaFree, memory);
  TIME(cudaMalloc3D, &volume, cudaExtent{256, 2, 2});
  UNTIMED(cudaFree, volume.ptr);
}

/// These go to the kernel's driver, which small ones do not.
inline void large_allocations(Tour& tour) {
  void* memory = nullptr;
  TIME_AS("4 MiB", cudaMalloc, &memory, 4 << 20);
  TIME_AS("4 MiB", cudaFree, memory);
  TIME_AS("4 MiB", cudaMallocHost, &memory, 4 << 20);
  TIME_AS("4 MiB", cudaFreeHost, memory);
}

inline void pinned_memory(Tour& tour) {
  void* memory = nullptr;
  void* on_device = nullptr;
  unsigned flags = 0;
  TIME(cudaMallocHost, &memory, Tour::bytes);
  TIME(cudaFreeHost, memory);
  TIME(cudaHostAlloc, &memory, Tour::bytes, cudaHostAllocDefault);
  TIME(cudaHostGetDevicePointer, &on_device, memory, 0);
  TIME(cudaHostGetFlags, &flags, memory);
  UNTIMED(cudaFreeHost, memory);
}

inline void registered_memory(Tour& tour) {
  alignas(4096) static char page[4096];
  TIME(cudaHostRegister, page, sizeof page, cudaHostRegisterDefault);
  TIME(cudaHostUnregister, page);
}

inline void mapped_registered_memory(Tour& tour) {
  void* unaligned = tour.pageable.data() + 1;
  TIME_AS("mapped and unaligned", cudaHostRegister, unaligned, 1000, cudaHostRegisterMapped | cudaHostRegisterPortable);
  UNTIMED(cudaHostUnregister, unaligned);
}

inline void pointer_queries(Tour& tour) {
  cudaPointerAttributes attributes{};
  TIME_AS("of device memory", cudaPointerGetAttributes, &attributes, tour.device);
  Tour::expect(attributes.type == cudaMemoryTypeDevice, "cudaPointerGetAttributes does not know device memory.");
  TIME_AS("of pinned memory", cudaPointerGetAttributes, &attributes, tour.pinned);
  Tour::expect(attributes.type == cudaMemoryTypeHost, "cudaPointerGetAttributes does not know pinned memory.");
  TIME_AS("of pageable memory", cudaPointerGetAttributes, &attributes, &attributes);
}

inline void managed_memory(Tour& tour) {
  void* kept = nullptr;  // Only for the round, so that no other visit runs beside managed memory.
  UNTIMED(cudaMallocManaged, &kept, Tour::bytes);
  void* memory = nullptr;
  TIME(cudaMallocManaged, &memory, Tour::bytes);
  UNTIMED(cudaFree, memory);
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  TIME(cudaMemPrefetchAsync, kept, Tour::bytes, gpu, 0, tour.stream);
#else
  const int gpu = 0;
  TIME(cudaMemPrefetchAsync, kept, Tour::bytes, gpu, tour.stream);
#endif
  UNTIMED(cudaStreamSynchronize, tour.stream);
  TIME(cudaMemAdvise, kept, Tour::bytes, cudaMemAdviseSetPreferredLocation, gpu);
  int answer = 0;
  void* answers = &answer;
  std::size_t size = sizeof answer;
  cudaMemRangeAttribute attribute = cudaMemRangeAttributePreferredLocation;
  TIME(cudaMemRangeGetAttribute, &answer, size, attribute, kept, Tour::bytes);
  TIME(cudaMemRangeGetAttributes, &answers, &size, &attribute, 1, kept, Tour::bytes);
  TIME(cudaStreamAttachMemAsync, tour.stream, kept, 0, cudaMemAttachGlobal);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  UNTIMED(cudaFree, kept);
}

inline void stream_ordered_memory(Tour& tour) {
  cudaMemPool_t pool = nullptr;
  unsigned long long keep_bytes = 64 << 20;
  TIME(cudaDeviceGetDefaultMemPool, &pool, 0);
  TIME(cudaDeviceSetMemPool, 0, pool);
  TIME(cudaDeviceGetMemPool, &pool, 0);
  TIME(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes);
  TIME(cudaMemPoolGetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep_bytes);
  void* memory = nullptr;
  TIME(cudaMallocAsync, &memory, Tour::bytes, tour.stream);
  TIME(cudaFreeAsync, memory, tour.stream);
  TIME(cudaMallocFromPoolAsync, &memory, Tour::bytes, pool, tour.stream);
  UNTIMED(cudaFreeAsync, memory, tour.stream);
  TIME(cudaMemPoolTrimTo, pool, keep_bytes);
}

inline void memory_pools(Tour& tour) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemAccessDesc access{properties.location, cudaMemAccessFlagsProtReadWrite};
  cudaMemPool_t pool = nullptr;
  TIME(cudaMemPoolCreate, &pool, &properties);
  TIME(cudaMemPoolSetAccess, pool, &access, 1);
  TIME(cudaMemPoolGetAccess, &access.flags, pool, &access.location);
  TIME(cudaMemPoolDestroy, pool);
}

inline void handles_for_other_processes(Tour& tour) {
  static cudaEvent_t event = nullptr;
  if (event == nullptr) UNTIMED(cudaEventCreateWithFlags, &event, cudaEventDisableTiming | cudaEventInterprocess);
  cudaIpcMemHandle_t memory{};
  cudaIpcEventHandle_t handle{};
  TIME(cudaIpcGetMemHandle, &memory, tour.device);
  TIME(cudaIpcGetEventHandle, &handle, event);
}

inline const cudaChannelFormatDesc one_float{32, 0, 0, 0, cudaChannelFormatKindFloat};

/// Of 16 by 16 floats.
inline cudaArray_t kept_array(Tour& tour, int index) {
  static cudaArray_t arrays[2];
  if (arrays[index] == nullptr) UNTIMED(cudaMallocArray, &arrays[index], &one_float, 16, 16, cudaArraySurfaceLoadStore);
  return arrays[index];
}

inline void arrays_and_textures(Tour& tour) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = kept_array(tour, 0);
  cudaArray_t array = nullptr;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
  TIME(cudaMallocArray, &array, &one_float, 16, 16);
  TIME(cudaArrayGetInfo, &format, &extent, &flags, array);
  TIME(cudaGetChannelDesc, &format, array);
  TIME(cudaFreeArray, array);
  TIME(cudaMalloc3DArray, &array, &one_float, cudaExtent{4, 4, 4});
  UNTIMED(cudaFreeArray, array);
  cudaMipmappedArray_t levels = nullptr;
  TIME(cudaMallocMipmappedArray, &levels, &one_float, cudaExtent{16, 16, 0}, 2);
  TIME(cudaGetMipmappedArrayLevel, &array, levels, 0);
  TIME(cudaFreeMipmappedArray, levels);

  cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  TIME(cudaCreateTextureObject, &texture, &resource, &sampling, nullptr);
  TIME(cudaGetTextureObjectResourceDesc, &resource, texture);
  TIME(cudaGetTextureObjectTextureDesc, &sampling, texture);
  TIME(cudaDestroyTextureObject, texture);
  TIME(cudaCreateSurfaceObject, &surface, &resource);
  TIME(cudaGetSurfaceObjectResourceDesc, &resource, surface);
  TIME(cudaDestroySurfaceObject, surface);
}

}  // namespace calls

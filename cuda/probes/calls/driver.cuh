#pragma once

// Calls of the driver's own that frameworks and MPI make, and that no call of the runtime leads to.

#include <cuda.h>

#include "cuda/probes/calls/tour.cuh"

namespace calls {

inline const std::string driver = "libcuda.so.1";

inline void contexts_and_pointers(Tour& tour) {
  const auto pointer = reinterpret_cast<CUdeviceptr>(tour.device);
  CUcontext context = nullptr;
  CUdevice device = 0;
  CUdeviceptr base = 0;
  std::size_t size = 0;
  unsigned answer = 0;
  int active = 0;
  char name[256];
  TIME_IN(driver, cuCtxGetCurrent, &context);
  TIME_IN(driver, cuCtxSetCurrent, context);
  TIME_IN(driver, cuCtxPushCurrent, context);
  TIME_IN(driver, cuCtxPopCurrent, &context);
  TIME_IN(driver, cuCtxGetDevice, &device);
  TIME_IN(driver, cuCtxGetApiVersion, context, &answer);
  TIME_IN(driver, cuStreamGetCtx, tour.stream, &context);
  TIME_IN(driver, cuDeviceGet, &device, 0);
  TIME_IN(driver, cuDeviceGetCount, &active);
  TIME_IN(driver, cuDeviceGetName, name, sizeof name, device);
  TIME_IN(driver, cuDeviceTotalMem, &size, device);
  TIME_IN(driver, cuDeviceGetAttribute, &active, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device);
  TIME_IN(driver, cuDevicePrimaryCtxGetState, device, &answer, &active);
  TIME_IN(driver, cuDevicePrimaryCtxRetain, &context, device);
  TIME_IN(driver, cuDevicePrimaryCtxRelease, device);
  TIME_IN(driver, cuPointerGetAttribute, &answer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
  TIME_IN(driver, cuMemGetAddressRange, &base, &size, pointer);
}

inline void wide_memsets(Tour& tour) {
  const auto pointer = reinterpret_cast<CUdeviceptr>(tour.device);
  TIME_IN(driver, cuMemsetD16Async, pointer, 0, 256, tour.stream);
  TIME_IN(driver, cuMemsetD32Async, pointer, 0, 256, tour.stream);
  TIME_IN(driver, cuMemsetD16, pointer, 0, 256);
  TIME_IN(driver, cuMemsetD32, pointer, 0, 256);
}

inline void stream_values(Tour& tour) {
  const auto pointer = reinterpret_cast<CUdeviceptr>(tour.device);
  TIME_IN(driver, cuStreamWriteValue32, tour.stream, pointer, 1, 0);
  TIME_IN(driver, cuStreamWaitValue32, tour.stream, pointer, 1, CU_STREAM_WAIT_VALUE_EQ);
}

inline void virtual_memory(Tour& tour) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;
  std::size_t size = 0;
  TIME_IN(driver, cuMemGetAllocationGranularity, &size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  TIME_IN(driver, cuMemAddressReserve, &address, size, 0, 0, 0);
  TIME_IN(driver, cuMemCreate, &handle, size, &properties, 0);
  TIME_IN(driver, cuMemMap, address, size, 0, handle, 0);
  TIME_IN(driver, cuMemSetAccess, address, size, &access, 1);
  TIME_IN(driver, cuMemUnmap, address, size);
  TIME_IN(driver, cuMemRelease, handle);
  TIME_IN(driver, cuMemAddressFree, address, size);
}

/// Machine code for this GPU, of one kernel `idle` and one variable `value`.
inline const void* small_module(Tour& tour) {
  static char ptx[] =
      ".version 7.0\n.target sm_75\n.address_size 64\n.visible .global .u32 value;\n.visible .entry idle() { ret; }";
  static void* code = nullptr;
  if (code != nullptr) return code;
  CUlinkState link = nullptr;
  std::size_t size = 0;
  TIME_IN(driver, cuLinkCreate, 0, nullptr, nullptr, &link);
  TIME_IN(driver, cuLinkAddData, link, CU_JIT_INPUT_PTX, ptx, sizeof ptx, "small", 0, nullptr, nullptr);
  TIME_IN(driver, cuLinkComplete, link, &code, &size);
  return code;
}

inline void modules(Tour& tour) {
  const void* code = small_module(tour);
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUdeviceptr variable = 0;
  std::size_t size = 0;
  int answer = 0;
  TIME_IN(driver, cuModuleLoadData, &module, code);
  TIME_IN(driver, cuModuleGetFunction, &function, module, "idle");
  TIME_IN(driver, cuModuleGetGlobal, &variable, &size, module, "value");
  TIME_IN(driver, cuFuncGetAttribute, &answer, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  TIME_IN(driver, cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024);
  TIME_IN(driver, cuOccupancyMaxActiveBlocksPerMultiprocessor, &answer, function, 128, 0);
  TIME_IN(driver, cuModuleUnload, module);

  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  TIME_IN(driver, cuLibraryLoadData, &library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
  TIME_IN(driver, cuLibraryGetKernel, &kernel, library, "idle");
#if CUDA_VERSION >= 12030
  const char* name = nullptr;
  TIME_IN(driver, cuKernelGetName, &name, kernel);
#endif
  TIME_IN(driver, cuLibraryUnload, library);
}

}  // namespace calls

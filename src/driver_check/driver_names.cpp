#include "driver_check/driver_names.hpp"

#include <fmt/format.h>

#include <map>

namespace ltemimo::driver_check {
namespace {

/// As CUPTI shows them under CUDA 13.0. Any other cudaX leads to cuX. Empty where there is no one call.
const std::map<std::string_view, std::string_view> in_the_driver{
    {"cudaArrayGetInfo", "cuArray3DGetDescriptor"},
    {"cudaChooseDevice", ""},
    {"cudaCreateSurfaceObject", "cuSurfObjectCreate"},
    {"cudaCreateTextureObject", "cuTexObjectCreate"},
    {"cudaDestroySurfaceObject", "cuSurfObjectDestroy"},
    {"cudaDestroyTextureObject", "cuTexObjectDestroy"},
    {"cudaDeviceGetCacheConfig", "cuCtxGetCacheConfig"},
    {"cudaDeviceGetLimit", "cuCtxGetLimit"},
    {"cudaDeviceGetStreamPriorityRange", "cuCtxGetStreamPriorityRange"},
    {"cudaDeviceSetCacheConfig", "cuCtxSetCacheConfig"},
    {"cudaDeviceSetLimit", "cuCtxSetLimit"},
    {"cudaDeviceSynchronize", "cuCtxSynchronize"},
    {"cudaDriverGetVersion", ""},
    {"cudaEventCreateWithFlags", "cuEventCreate"},
    {"cudaFree", "cuMemFree"},
    {"cudaFreeArray", "cuArrayDestroy"},
    {"cudaFreeAsync", "cuMemFreeAsync"},
    {"cudaFreeHost", "cuMemFreeHost"},
    {"cudaFreeMipmappedArray", "cuMipmappedArrayDestroy"},
    {"cudaFuncGetAttributes", "cuKernelGetAttribute"},
    {"cudaFuncGetName", ""},
    {"cudaFuncGetParamInfo", "cuKernelGetParamInfo"},
    {"cudaFuncSetAttribute", "cuKernelSetAttribute"},
    {"cudaFuncSetCacheConfig", "cuKernelSetCacheConfig"},
    {"cudaGetChannelDesc", "cuArray3DGetDescriptor"},
    {"cudaGetDevice", "cuCtxGetDevice"},
    {"cudaGetDeviceCount", ""},
    {"cudaGetDeviceFlags", "cuCtxGetFlags"},
    {"cudaGetDeviceProperties", ""},
    {"cudaGetFuncBySymbol", "cuKernelGetFunction"},
    {"cudaGetKernel", ""},
    {"cudaGetLastError", ""},
    {"cudaGetMipmappedArrayLevel", "cuMipmappedArrayGetLevel"},
    {"cudaGetSurfaceObjectResourceDesc", "cuSurfObjectGetResourceDesc"},
    {"cudaGetSymbolAddress", "cuLibraryGetGlobal"},
    {"cudaGetSymbolSize", "cuLibraryGetGlobal"},
    {"cudaGetTextureObjectResourceDesc", "cuTexObjectGetResourceDesc"},
    {"cudaGetTextureObjectTextureDesc", "cuTexObjectGetTextureDesc"},
    {"cudaGraphAddMemcpyNode1D", "cuGraphAddMemcpyNode"},
    {"cudaGraphAddMemcpyNodeFromSymbol", "cuGraphAddMemcpyNode"},
    {"cudaGraphAddMemcpyNodeToSymbol", "cuGraphAddMemcpyNode"},
    {"cudaGraphExecMemcpyNodeSetParams1D", "cuGraphExecMemcpyNodeSetParams"},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", "cuGraphExecMemcpyNodeSetParams"},
    {"cudaGraphExecMemcpyNodeSetParamsToSymbol", "cuGraphExecMemcpyNodeSetParams"},
    {"cudaGraphInstantiate", "cuGraphInstantiateWithFlags"},
    {"cudaGraphMemcpyNodeSetParams1D", "cuGraphMemcpyNodeSetParams"},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol", "cuGraphMemcpyNodeSetParams"},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", "cuGraphMemcpyNodeSetParams"},
    {"cudaHostAlloc", "cuMemHostAlloc"},
    {"cudaHostGetDevicePointer", "cuMemHostGetDevicePointer"},
    {"cudaHostGetFlags", "cuMemHostGetFlags"},
    {"cudaHostRegister", "cuMemHostRegister"},
    {"cudaHostUnregister", "cuMemHostUnregister"},
    {"cudaInitDevice", ""},
    {"cudaLaunchKernelExC", "cuLaunchKernelEx"},
    {"cudaMalloc", "cuMemAlloc"},
    {"cudaMalloc3D", "cuMemAllocPitch"},
    {"cudaMalloc3DArray", "cuArray3DCreate"},
    {"cudaMallocArray", "cuArray3DCreate"},
    {"cudaMallocAsync", "cuMemAllocAsync"},
    {"cudaMallocFromPoolAsync", "cuMemAllocFromPoolAsync"},
    {"cudaMallocHost", "cuMemHostAlloc"},
    {"cudaMallocManaged", "cuMemAllocManaged"},
    {"cudaMallocMipmappedArray", "cuMipmappedArrayCreate"},
    {"cudaMallocPitch", "cuMemAllocPitch"},
    {"cudaMemcpy", ""},
    {"cudaMemcpy, down", "cuMemcpyDtoH"},
    {"cudaMemcpy, down to pageable memory", "cuMemcpyDtoH"},
    {"cudaMemcpy, of any kind", "cuMemcpy"},
    {"cudaMemcpy, up", "cuMemcpyHtoD"},
    {"cudaMemcpy, up from pageable memory", "cuMemcpyHtoD"},
    {"cudaMemcpy, within the GPU", "cuMemcpyDtoD"},
    {"cudaMemcpy2D", "cuMemcpy2DUnaligned"},
    {"cudaMemcpy2DArrayToArray", "cuMemcpy3D"},
    {"cudaMemcpy2DFromArray", "cuMemcpy3D"},
    {"cudaMemcpy2DFromArrayAsync", "cuMemcpy3DAsync"},
    {"cudaMemcpy2DToArray", "cuMemcpy3D"},
    {"cudaMemcpy2DToArrayAsync", "cuMemcpy3DAsync"},
    {"cudaMemcpyAsync", ""},
    {"cudaMemcpyAsync, down", "cuMemcpyDtoHAsync"},
    {"cudaMemcpyAsync, down to pageable memory", "cuMemcpyDtoHAsync"},
    {"cudaMemcpyAsync, of any kind", "cuMemcpyAsync"},
    {"cudaMemcpyAsync, up", "cuMemcpyHtoDAsync"},
    {"cudaMemcpyAsync, up from pageable memory", "cuMemcpyHtoDAsync"},
    {"cudaMemcpyAsync, within the GPU", "cuMemcpyDtoDAsync"},
    {"cudaMemcpyAsync, within the host", "cuMemcpy2DAsync"},
    {"cudaMemcpyFromSymbol", "cuMemcpyDtoH"},
    {"cudaMemcpyFromSymbolAsync", "cuMemcpyDtoHAsync"},
    {"cudaMemcpyToSymbol", "cuMemcpyHtoD"},
    {"cudaMemcpyToSymbolAsync", "cuMemcpyHtoDAsync"},
    {"cudaMemset", "cuMemsetD8"},
    {"cudaMemset2D", "cuMemsetD2D8"},
    {"cudaMemset2DAsync", "cuMemsetD2D8Async"},
    {"cudaMemset3D", "cuMemsetD2D8"},
    {"cudaMemset3DAsync", "cuMemsetD2D8Async"},
    {"cudaMemsetAsync", "cuMemsetD8Async"},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"},
    {"cudaPeekAtLastError", ""},
    {"cudaRuntimeGetVersion", ""},
    {"cudaSetDevice", "cuCtxSetCurrent"},
    {"cudaSetDeviceFlags", "cuDevicePrimaryCtxSetFlags"},
    {"cudaStreamCreateWithFlags", "cuStreamCreate"},
};

}  // namespace

std::string function_of(const std::string& row) { return row.substr(0, row.find(',')); }

std::string with_driver_name(const std::string& row) {
  const std::string function = function_of(row);
  std::string below = function.starts_with("cuda") ? "cu" + function.substr(4) : "";
  for (const std::string& key : {function, row}) {
    if (const auto found = in_the_driver.find(key); found != in_the_driver.end()) below = found->second;
  }
  const std::string remarks = below + row.substr(function.size() + (below.empty() && row != function ? 2 : 0));
  return remarks.empty() ? function : fmt::format("{} ({})", function, remarks);
}

}  // namespace ltemimo::driver_check

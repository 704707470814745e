#include <algorithm>

#include "cuda/cuda_executor.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/map_kernel.hpp"

namespace ltemimo::cuda {

void fill_map(const MapPlacer& place, CoverageGrids& map) {
  DeviceMemory memory;
  MapView view = place([&](std::span<const std::byte> data) { return memory.share(data); });
  const std::size_t grid_bytes = map.rsrp_dbm.size() * sizeof(float);
  // Each allocation takes longer than the kernel of a small map.
  const auto wanted = std::ranges::count_if(float_grids, [&](const auto& each) { return !(map.*each.second).empty(); });
  std::byte* next = memory.allocate((1 + wanted) * grid_bytes);
  view.best_server = reinterpret_cast<std::int32_t*>(next);
  for (const auto& [output, grid] : float_grids)
    view.*output = (map.*grid).empty() ? nullptr : reinterpret_cast<float*>(next += grid_bytes);
  launch_map(view, cudaStreamPerThread);
  require(cudaGetLastError(), "starting a map");
  const auto download = [&](void* to, const void* from) {
    require(cudaMemcpyAsync(to, from, grid_bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread), "downloading a map");
  };
  download(map.best_server.data(), view.best_server);
  for (const auto& [output, grid] : float_grids) {
    if (view.*output != nullptr) download((map.*grid).data(), view.*output);
  }
  require(cudaStreamSynchronize(cudaStreamPerThread), "computing a map");
}

}  // namespace ltemimo::cuda

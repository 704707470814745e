#include "cuda/cuda_executor.hpp"
#include "cuda/device_memory.hpp"
#include "cuda/map_kernel.hpp"

namespace ltemimo::cuda {

void fill_map(const MapPlacer& place, Coverage& map) {
  DeviceMemory memory;
  MapView view = place([&](std::span<const std::byte> data) { return memory.share(data); });
  const std::size_t grid_bytes = map.rsrp_dbm.size() * sizeof(float);
  view.best_server = reinterpret_cast<std::int32_t*>(memory.allocate(grid_bytes));
  view.rsrp_dbm = reinterpret_cast<float*>(memory.allocate(grid_bytes));
  view.sinr_db = reinterpret_cast<float*>(memory.allocate(grid_bytes));
  launch_map(view, cudaStreamPerThread);
  require(cudaGetLastError(), "starting a map");
  const auto download = [&](void* to, const void* from) {
    require(cudaMemcpyAsync(to, from, grid_bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread), "downloading a map");
  };
  download(map.best_server.data(), view.best_server);
  download(map.rsrp_dbm.data(), view.rsrp_dbm);
  download(map.sinr_db.data(), view.sinr_db);
  require(cudaStreamSynchronize(cudaStreamPerThread), "computing a map");
}

}  // namespace ltemimo::cuda

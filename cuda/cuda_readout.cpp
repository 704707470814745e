#include "cuda/cuda_readout.hpp"

#include <cstring>

#include "cuda/cuda_executor.hpp"
#include "cuda/link_reader.hpp"
#include "cuda/streams/hung_streams.hpp"
#include "engine/observer.hpp"

namespace ltemimo::cuda {
namespace {

void enqueue_copy(void* to, const void* from, std::size_t bytes) {
  require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "reading a simulation out");
}

void await_readout() {
  require(cudaGetLastError(), "reading a simulation out");
  require(cudaStreamSynchronize(cudaStreamPerThread), "reading a simulation out");
}

/// For a driver to keep. Its own kernels may still be reading it when it lets go, and `cudaFree` waits for those.
std::shared_ptr<std::byte> allocate_lent(std::size_t bytes, int device) {
  const auto give_back = [device](std::byte* memory) {
    int previous = 0;
    // A driver may keep it until the process ends, when CUDA has gone.
    if (any_stream_hangs() || cudaGetDevice(&previous) != cudaSuccess) return;
    const std::scoped_lock held{recording_lock()};
    cudaSetDevice(device);
    FreeDevice{}(memory);
    cudaSetDevice(previous);
  };
  return {allocate_device(bytes).release(), give_back};
}

/// Calls `use(column, its rows)` for each that the MAC fills, the one that it also reads first.
template <class Use>
void for_each_mac_column(MacColumns& columns, int entries, const Use& use) {
  const std::size_t users = std::size_t{1} * entries * columns.users;
  use(columns.queued_bits, users);
  if (columns.cqi != nullptr) use(columns.cqi, users);
  use(columns.user_bits, users);
  use(columns.rate_mbps, users);
  use(columns.bits_per_prb, users);
  use(columns.rank, users);
  use(columns.load, std::size_t{1} * entries * columns.cells);
  use(columns.cell_bits, std::size_t{1} * entries * columns.cells);
}

}  // namespace

void download(void* to, const void* from, std::size_t bytes, int gpu) {
  const DeviceScope scope{gpu};
  enqueue_copy(to, from, bytes);
  await_readout();
}

void CudaReadout::reserve(std::size_t bytes) {
  if (bytes <= reserved_bytes_) return;
  pinned_ = allocate_pinned(bytes);
  scratch_ = allocate_device(bytes);
  reserved_bytes_ = bytes;
}

void CudaReadout::observe_macs(Observation& observation) {
  const DeviceScope scope{device_};
  for (const Direction direction : directions) {
    const PlacedMacs& macs = kernels_.macs()[direction];
    if (macs.views == nullptr) continue;
    MacColumns on_host = mac_columns(observation, direction);
    MacColumns on_device{};
    const auto carve = [&] {
      Carver block{scratch_.get()};
      for_each_mac_column(on_device = on_host, macs.drops,
                          [&]<class T>(T*& column, std::size_t rows) { column = block.take<T>(rows); });
      return block.used_bytes();
    };
    reserve(carve());
    const std::size_t bytes = carve();
    // Where a band has no uplink, that MAC leaves its cells' rows alone.
    require(cudaMemsetAsync(scratch_.get(), 0, bytes, cudaStreamPerThread), "clearing a workspace");
    enqueue_copy(on_device.queued_bits, on_host.queued_bits, sizeof(std::int64_t) * macs.drops * on_host.users);
    cuda::observe_macs(macs, on_device, cudaStreamPerThread);
    enqueue_copy(pinned_.get(), scratch_.get(), bytes);
    await_readout();
    Carver block{pinned_.get()};
    for_each_mac_column(on_host, macs.drops,
                        [&]<class T>(T* column, std::size_t rows) { std::copy_n(block.take<T>(rows), rows, column); });
  }
}

DeviceObservation CudaReadout::observe(const Observation& of_host, bool adds_macs) {
  const DeviceScope scope{device_};
  // DLPack asks for 256 bytes of alignment.
  const auto room_for = [](const auto& column) { return drop_stride(std::span{column}.size_bytes()); };
  std::size_t bytes = 0;
  for_each_column(of_host, [&](const char* /*name*/, const auto& column, int /*width*/) { bytes += room_for(column); });
  reserve(bytes);
  const std::shared_ptr<std::byte> block = allocate_lent(bytes, device_);
  std::size_t used = 0;
  DeviceObservation observation = device_observation(of_host, [&]<class T>(const std::vector<T>& column) {
    const std::size_t start = std::exchange(used, used + room_for(column));
    std::ranges::copy(std::as_bytes(std::span{column}), pinned_.get() + start);
    return DeviceArray<T>{{block, reinterpret_cast<T*>(block.get() + start)}, column.size(), device_};
  });
  enqueue_copy(block.get(), pinned_.get(), bytes);
  for (const Direction direction : directions) {
    if (const PlacedMacs& macs = kernels_.macs()[direction]; adds_macs && macs.views != nullptr)
      cuda::observe_macs(macs, mac_columns(observation, direction), cudaStreamPerThread);
  }
  await_readout();
  return observation;
}

DeviceChannelMatrices CudaReadout::channels(const LinkRequests& requests) {
  const DeviceScope scope{device_};
  using Entry = std::complex<float>;
  const std::size_t size = requests.shape.size();
  const std::shared_ptr<std::byte> block = allocate_lent(size * sizeof(Entry), device_);
  require(cudaMemsetAsync(block.get(), 0, size * sizeof(Entry), cudaStreamPerThread), "clearing matrices");
  std::map<const Scene*, std::vector<int>> by_carrier;
  for (int index = 0; const LinkRequest& link : requests.links) by_carrier[link.scene].push_back(index++);
  for (const auto& [scene, indices] : by_carrier) {
    for (std::span<const int> left = indices; !left.empty();) {
      const std::span<const int> some = left.first(std::min(left.size(), LinkReader::most_links));
      left = left.subspan(some.size());
      const LinkReader reader{requests, some};
      reserve(reader.scratch_bytes());
      reader.enqueue(kernels_.memory(), pinned_.get(), scratch_.get(), block.get());
      await_readout();
    }
  }
  return {requests.shape, {{block, reinterpret_cast<Entry*>(block.get())}, size, device_}};
}

}  // namespace ltemimo::cuda

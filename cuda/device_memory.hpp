#pragma once

#include <map>
#include <vector>

#include "core/memory.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

class DeviceMemory final : public SceneMemory {
 public:
  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(allocate_device(bytes)).get(); }

  std::byte* allocate_zeros(std::size_t bytes) {
    std::byte* zeros = allocate(bytes);
    complete(cudaMemsetAsync(zeros, 0, bytes, cudaStreamPerThread), "clearing a workspace");
    return zeros;
  }

  const std::byte* share(std::span<const std::byte> data) override {
    std::byte* copy = allocate(data.size());
    complete(cudaMemcpyAsync(copy, data.data(), data.size(), cudaMemcpyHostToDevice, cudaStreamPerThread),
             "uploading a table");
    copies_[data.data()] = copy;
    return copy;
  }

  void refresh(std::span<const std::span<const std::byte>> parts) override {
    for (const std::span<const std::byte> part : parts) {
      const auto& [original, copy] = *std::prev(copies_.upper_bound(part.data()));
      require(cudaMemcpyAsync(copy + (part.data() - original), part.data(), part.size(), cudaMemcpyHostToDevice,
                              cudaStreamPerThread),
              "updating the channel");
    }
    complete(cudaSuccess, "updating the channel");
  }

 private:
  static void complete(cudaError_t enqueued, const char* action) {
    require(enqueued, action);
    require(cudaStreamSynchronize(cudaStreamPerThread), action);
  }

  std::vector<DeviceBuffer> buffers_;
  std::map<const std::byte*, std::byte*> copies_;  // By where the host has each.
};

}  // namespace ltemimo::cuda

#pragma once

#include <vector>

#include "core/memory.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

class DeviceMemory final : public Memory {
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
    return copy;
  }

 private:
  static void complete(cudaError_t enqueued, const char* action) {
    require(enqueued, action);
    require(cudaStreamSynchronize(cudaStreamPerThread), action);
  }

  std::vector<DeviceBuffer> buffers_;
};

}  // namespace ltemimo::cuda

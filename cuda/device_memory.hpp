#pragma once

#include <map>
#include <vector>

#include "core/memory.hpp"
#include "core/thread_pool.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

class DeviceMemory final : public SceneMemory {
 public:
  /// `threads` speed up large uploads, and must be idle during `share`.
  explicit DeviceMemory(ThreadPool* threads = nullptr) : threads_{threads} {}

  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(allocate_device(bytes)).get(); }
  std::byte* allocate_zeros(std::size_t bytes);
  const std::byte* share(std::span<const std::byte> data) override;
  void refresh(std::span<const std::span<const std::byte>> parts) override;

 private:
  void enqueue_staged(std::byte* to, std::span<const std::byte> data);

  ThreadPool* threads_;
  PinnedBuffer staging_;
  std::vector<DeviceBuffer> buffers_;
  std::map<const std::byte*, std::byte*> copies_;  // By where the host has each.
};

}  // namespace ltemimo::cuda

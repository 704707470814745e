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
  /// As `share`, for data that the host does not keep.
  const std::byte* upload(std::span<const std::byte> data);
  const std::byte* share(std::span<const std::byte> data) override;
  PerDrop<const std::byte> share_each(Parts arrays) override;
  void refresh(Parts parts) override;
  void fetch(std::span<const std::span<std::byte>> parts) override;

 private:
  void enqueue_staged(std::byte* to, std::span<const std::byte> data);
  [[nodiscard]] std::byte* copy_of(const std::byte* original) const;

  ThreadPool* threads_;
  PinnedBuffer staging_;
  std::vector<DeviceBuffer> buffers_;
  std::map<const std::byte*, std::byte*> copies_;  // By where the host has each.
};

}  // namespace ltemimo::cuda

#pragma once

#include <map>
#include <vector>

#include "core/memory.hpp"
#include "core/thread_pool.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

class DeviceMemory final : public SceneMemory {
 public:
  /// `threads` speed up the copies of a large scene. They must be idle during each that names none of them.
  explicit DeviceMemory(ThreadPool* threads = nullptr) : threads_{threads} {}

  std::byte* allocate(std::size_t bytes) override { return buffers_.emplace_back(allocate_device(bytes)).get(); }
  std::byte* allocate_zeros(std::size_t bytes);
  /// As `share`, for data that the host does not keep.
  const std::byte* upload(std::span<const std::byte> data);
  const std::byte* share(std::span<const std::byte> data) override;
  PerDrop<const std::byte> share_each(Parts arrays) override;
  void refresh(Parts parts, std::optional<int> thread) override;
  void fetch(std::span<const std::span<std::byte>> parts, std::optional<int> thread) override;

  /// The GPU that was current when it was made.
  [[nodiscard]] int device() const { return device_; }
  /// Of any byte that has been shared.
  [[nodiscard]] std::byte* copy_of(const std::byte* original) const;

 private:
  struct Stage;

  /// `Byte` is const for an upload.
  template <class Byte>
  void exchange(std::span<const std::span<Byte>> parts, std::optional<int> thread);
  template <class Byte>
  void stage(std::span<const std::span<Byte>> parts, std::size_t begin, std::size_t end, int thread);

  int device_ = current_device();
  ThreadPool* threads_;
  std::size_t shared_bytes_ = 0;
  PinnedBuffer staging_;  // Null until much has been shared.
  std::vector<DeviceBuffer> buffers_;
  std::map<const std::byte*, std::byte*> copies_;  // By where the host has each.
};

}  // namespace ltemimo::cuda

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// Copies so many bytes to the host from the memory of that GPU, or with none from the host's own. @throws DeviceError
void copy_to_host(void* to, const void* from, std::size_t bytes, std::optional<int> gpu);

/// Values where the back end computes: in a GPU's memory, or on the CPU back end in the host's. They are complete when
/// you get them, so any stream may use them at once, and no later step changes them. Copies of it share them, and may
/// outlive the simulation. Freeing the last one waits for the GPU.
template <class T>
class DeviceArray {
 public:
  using value_type = T;

  DeviceArray() = default;
  DeviceArray(std::shared_ptr<T> first, std::size_t size, int gpu) : first_{std::move(first)}, size_{size}, gpu_{gpu} {}
  /// In the host's memory.
  explicit DeviceArray(std::vector<T> values) : size_{values.size()} {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    first_ = {kept, kept->data()};
  }

  [[nodiscard]] T* data() const { return first_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number that CUDA gives the GPU. Unset if they are on the host.
  [[nodiscard]] std::optional<int> gpu() const { return gpu_; }

  /// @throws DeviceError
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    copy_to_host(values.data(), data(), size_ * sizeof(T), gpu_);
    return values;
  }

 private:
  std::shared_ptr<T> first_;
  std::size_t size_ = 0;
  std::optional<int> gpu_;
};

}  // namespace ltemimo
#pragma GCC visibility pop

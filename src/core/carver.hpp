#pragma once

#include <cstddef>

#include "core/lanes.hpp"
#include "core/per_drop.hpp"

namespace ltemimo {

/// Cuts arrays from a buffer one after another. With no buffer it only counts.
class Carver {
 public:
  LTEMIMO_HOST_DEVICE explicit Carver(std::byte* buffer = nullptr) : buffer_{buffer} {}
  /// For the buffers of several drops, which are cut alike.
  explicit Carver(PerDrop<std::byte> buffers) : buffer_{buffers.first}, stride_bytes_{buffers.stride_bytes} {}

  template <class T>
  LTEMIMO_HOST_DEVICE T* take(std::size_t rows, std::size_t cols = 1) {
    T* array = buffer_ == nullptr ? nullptr : reinterpret_cast<T*>(buffer_ + used_bytes_);
    used_bytes_ += divide_up(rows * cols * sizeof(T), alignment) * alignment;
    return array;
  }
  template <class T>
  PerDrop<T> take_each(std::size_t rows, std::size_t cols = 1) {
    return {take<T>(rows, cols), stride_bytes_};
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE std::size_t used_bytes() const { return used_bytes_; }

  static constexpr std::size_t alignment = 64;

 private:
  std::byte* buffer_;
  std::uint32_t stride_bytes_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace ltemimo

#pragma once

#include <cstddef>

#include "core/lanes.hpp"

namespace ltemimo {

/// Cuts arrays from a buffer one after another. With no buffer it only counts.
class Carver {
 public:
  explicit Carver(std::byte* buffer = nullptr) : buffer_{buffer} {}

  template <class T>
  T* take(std::size_t rows, std::size_t cols = 1) {
    constexpr std::size_t alignment = 64;
    T* array = buffer_ == nullptr ? nullptr : reinterpret_cast<T*>(buffer_ + used_bytes_);
    used_bytes_ += divide_up(rows * cols * sizeof(T), alignment) * alignment;
    return array;
  }
  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }

 private:
  std::byte* buffer_;
  std::size_t used_bytes_ = 0;
};

}  // namespace ltemimo

#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/lanes.hpp"

namespace ltemimo {

/// A pointer to an array that each drop of a batch has for itself, a fixed stride after the last one's. A kernel has a
/// row of thread blocks for each drop, and there this reads as that drop's array. On the host it is the first drop's.
template <class T>
struct PerDrop {
  T* first = nullptr;
  std::uint32_t stride_bytes = 0;

  PerDrop() = default;
  constexpr PerDrop(T* of_first, std::uint32_t stride = 0) : first{of_first}, stride_bytes{stride} {}
  template <class Other>
  requires std::is_convertible_v<Other*, T*>
  constexpr PerDrop(PerDrop<Other> other) : first{other.first}, stride_bytes{other.stride_bytes} {}

  [[nodiscard]] LTEMIMO_HOST_DEVICE T* of(unsigned drop) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(first) + std::size_t{drop} * stride_bytes);
  }
  LTEMIMO_HOST_DEVICE operator T*() const {
#ifdef __CUDA_ARCH__
    return of(blockIdx.y);
#else
    return first;
#endif
  }
  LTEMIMO_HOST_DEVICE T* operator->() const { return *this; }

  /// So many elements further on, in every drop.
  [[nodiscard]] PerDrop after(std::size_t count) const { return {first + count, stride_bytes}; }
  template <class Other>
  [[nodiscard]] PerDrop<Other> as() const {
    return {reinterpret_cast<Other*>(first), stride_bytes};
  }
};

/// The stride for arrays of up to `bytes`. cuBLAS chooses its kernels by alignment, so each array is
/// aligned as if it had been allocated alone.
[[nodiscard]] constexpr std::size_t drop_stride(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  return divide_up(bytes, alignment) * alignment;
}

}  // namespace ltemimo

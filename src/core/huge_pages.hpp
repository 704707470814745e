#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace ltemimo {

/// Puts a long array in huge pages, where there are any. A cell's step touches a little of each of a dozen arrays, and
/// in a large network each touch would otherwise miss the TLB.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(HugePageAllocator<Other> /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    if (!is_long(count)) return static_cast<T*>(::operator new(count* item_bytes, alignment(count)));
    const std::size_t bytes = (count * item_bytes + page_bytes - 1) / page_bytes * page_bytes;
    void* memory = ::operator new(bytes, alignment(count));
    madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count)); }

  bool operator==(const HugePageAllocator&) const = default;

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
  static constexpr std::size_t page_bytes = 2 << 20;
  static constexpr std::size_t line_bytes = 64;

  static bool is_long(std::size_t count) { return count * item_bytes >= page_bytes / 4; }
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{is_long(count) ? page_bytes : std::max(line_bytes, alignof(T))};
  }
};

}  // namespace ltemimo

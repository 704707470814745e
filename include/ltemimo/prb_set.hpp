#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#pragma GCC visibility push(default)
namespace ltemimo {

/// A set of physical resource blocks, numbered from 0 at the lower band edge.
class PrbSet {
 public:
  static constexpr int capacity = 128;

  constexpr PrbSet() = default;

  /// `count` consecutive PRBs from `first`. Whatever lies outside 0..capacity-1 is left out.
  [[nodiscard]] static constexpr PrbSet run(int first, int count) { return below(first + count) - below(first); }

  [[nodiscard]] constexpr bool contains(int prb) const {
    return prb >= 0 && prb < capacity && (((prb < 64 ? low_ : high_) >> (prb & 63)) & 1U) != 0;
  }
  [[nodiscard]] constexpr bool contains(PrbSet other) const { return (other - *this).empty(); }
  [[nodiscard]] constexpr bool overlaps(PrbSet other) const { return !(*this & other).empty(); }
  [[nodiscard]] constexpr bool empty() const { return (low_ | high_) == 0; }
  [[nodiscard]] constexpr int size() const { return count_ones(low_) + (high_ == 0 ? 0 : count_ones(high_)); }

  /// The lowest PRB, or `capacity` if the set is empty.
  [[nodiscard]] constexpr int first() const { return low_ != 0 ? zeros_below(low_) : 64 + zeros_below(high_); }
  /// The highest PRB, or -1 if the set is empty.
  [[nodiscard]] constexpr int last() const { return high_ != 0 ? 127 - zeros_above(high_) : 63 - zeros_above(low_); }
  /// True for one unbroken run of PRBs.
  [[nodiscard]] constexpr bool contiguous() const { return !empty() && *this == run(first(), last() - first() + 1); }

  friend constexpr PrbSet operator|(PrbSet a, PrbSet b) { return {a.low_ | b.low_, a.high_ | b.high_}; }
  friend constexpr PrbSet operator&(PrbSet a, PrbSet b) { return {a.low_ & b.low_, a.high_ & b.high_}; }
  /// The PRBs of `a` that are not in `b`.
  friend constexpr PrbSet operator-(PrbSet a, PrbSet b) { return {a.low_ & ~b.low_, a.high_ & ~b.high_}; }
  constexpr PrbSet& operator|=(PrbSet other) { return *this = *this | other; }
  constexpr PrbSet& operator&=(PrbSet other) { return *this = *this & other; }
  constexpr PrbSet& operator-=(PrbSet other) { return *this = *this - other; }
  friend constexpr bool operator==(PrbSet, PrbSet) = default;

 private:
  constexpr PrbSet(std::uint64_t low, std::uint64_t high) : low_{low}, high_{high} {}

  // In device code, nvcc takes the standard functions for zero, and says nothing.
  static constexpr int zeros_below(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    if (!std::is_constant_evaluated()) return __clzll(static_cast<long long>(__brevll(bits)));
#endif
    return std::countr_zero(bits);
  }
  static constexpr int zeros_above(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    if (!std::is_constant_evaluated()) return __clzll(static_cast<long long>(bits));
#endif
    return std::countl_zero(bits);
  }
  /// Sums of 2, 4 and 8 bits, and then of the bytes. On plain x86-64, `std::popcount` calls a library.
  static constexpr int count_ones(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    if (!std::is_constant_evaluated()) return __popcll(bits);
#endif
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
  }
  static constexpr std::uint64_t ones(int count) {
    if (count <= 0) return 0;
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
  }
  static constexpr PrbSet below(int prb) { return {ones(prb), ones(prb - 64)}; }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace ltemimo
#pragma GCC visibility pop

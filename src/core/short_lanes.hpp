#pragma once

// Lanes of 16-bit integers: an `int` in a CUDA thread, and sixteen in a `ShortPack` on the CPU's vector unit.
// Nothing may overflow 16 bits, and the two then agree to the bit.

#include <cstdint>
#include <cstring>

#include "core/lanes.hpp"

namespace ltemimo {

/// A permutation that moves each aligned group of 16 values to one such group.
struct GroupPermutation {
  const std::int16_t* source;  ///< Where each value comes from.
  const std::int16_t* lane;    ///< For each lane of the source's group, the lane that it goes to.
};

template <class Short>
struct ShortLanes;

template <>
struct ShortLanes<int> {
  static constexpr int count = 1;

  template <class T>
  LTEMIMO_HOST_DEVICE static int load(const T* from) {
    return *from;
  }
  LTEMIMO_HOST_DEVICE static void store(std::int16_t* to, int value) { *to = static_cast<std::int16_t>(value); }

  template <class T>
  LTEMIMO_HOST_DEVICE static int gather(const T* from, const GroupPermutation& order, int at) {
    return from[order.source[at]];
  }
  LTEMIMO_HOST_DEVICE static void scatter(std::int16_t* to, const GroupPermutation& order, int at, int value) {
    store(to + order.source[at], value);
  }
};

LTEMIMO_HOST_DEVICE int larger(int a, int b) { return a > b ? a : b; }
LTEMIMO_HOST_DEVICE int smaller(int a, int b) { return a < b ? a : b; }

#ifndef __CUDACC__

using ShortVector = std::int16_t __attribute__((vector_size(32)));

struct alignas(32) ShortPack {
  ShortVector v;

  ShortPack() = default;
  /// Implicit, and through an array, like `Pack`'s.
  ShortPack(int value) {
    std::int16_t lanes[16];
    for (std::int16_t& each : lanes) each = static_cast<std::int16_t>(value);
    std::memcpy(&v, lanes, sizeof v);
  }
  explicit ShortPack(ShortVector lanes) : v{lanes} {}

  friend ShortPack operator+(ShortPack a, ShortPack b) { return ShortPack{a.v + b.v}; }
  friend ShortPack operator-(ShortPack a, ShortPack b) { return ShortPack{a.v - b.v}; }
  friend ShortPack operator&(ShortPack a, ShortPack b) { return ShortPack{a.v & b.v}; }
  friend ShortPack operator^(ShortPack a, ShortPack b) { return ShortPack{a.v ^ b.v}; }
  friend ShortPack operator>>(ShortPack a, int bits) { return ShortPack{a.v >> bits}; }
  friend ShortPack larger(ShortPack a, ShortPack b) {
    const ShortVector x = a.v;
    const ShortVector y = b.v;
    return ShortPack{x > y ? x : y};
  }
  friend ShortPack smaller(ShortPack a, ShortPack b) {
    const ShortVector x = a.v;
    const ShortVector y = b.v;
    return ShortPack{x < y ? x : y};
  }
};

template <>
struct ShortLanes<ShortPack> {
  static constexpr int count = 16;

  static ShortPack load(const std::int16_t* from) {
    ShortPack pack;
    std::memcpy(&pack.v, from, sizeof pack.v);
    return pack;
  }
  /// It reads 32 bytes. GCC 12 makes one instruction of this, and five of a conversion that reads 16.
  static ShortPack load(const std::int8_t* from) {
    using Wide = std::int16_t __attribute__((vector_size(64)));
    std::int8_t __attribute__((vector_size(32))) bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    const Wide wide = __builtin_convertvector(bytes, Wide);
    ShortPack pack;
    std::memcpy(&pack.v, &wide, sizeof pack.v);
    return pack;
  }
  static void store(std::int16_t* to, ShortPack value) { std::memcpy(to, &value.v, sizeof value.v); }

  template <class T>
  static ShortPack gather(const T* from, const GroupPermutation& order, int at) {
    return shuffle(load(from + (order.source[at] & -count)), load(order.source + at));
  }
  static void scatter(std::int16_t* to, const GroupPermutation& order, int at, ShortPack value) {
    store(to + (order.source[at] & -count), shuffle(value, load(order.lane + at)));
  }

 private:
  /// The indices count modulo 16.
  static ShortPack shuffle(ShortPack values, ShortPack indices) {
#ifdef __clang__
    return ShortPack{__builtin_shufflevector(values.v, indices.v)};
#else
    return ShortPack{__builtin_shuffle(values.v, indices.v)};
#endif
  }
};

#endif

}  // namespace ltemimo

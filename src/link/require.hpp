#pragma once

// Checks on what a caller gives the chain's stages. Each throws `InputError`.

#include <algorithm>
#include <ltemimo/coding.hpp>

#include "core/require_range.hpp"
#include "lte/code_blocks.hpp"

namespace ltemimo::chain {

inline void require_modulation(int bits_per_symbol) {
  if (bits_per_symbol < 2 || bits_per_symbol > 8 || bits_per_symbol % 2 != 0)
    throw InputError{fmt::format("A symbol has {} bits. Use 2, 4, 6 or 8.", bits_per_symbol)};
}

inline void require_block_length(std::int64_t bits) {
  const int nearest = qpp_at_least(static_cast<int>(std::clamp<std::int64_t>(bits, 0, max_code_block_bits))).bits;
  if (bits != nearest)
    throw InputError{fmt::format("The turbo code has no block of {} bits. It has one of {}.", bits, nearest)};
}

inline void require_multiple(const char* what, std::size_t count, int unit) {
  if (count % unit != 0) throw InputError{fmt::format("There are {} {}. Give a multiple of {}.", count, what, unit)};
}

inline void require_count(const char* what, std::size_t count, std::size_t wanted) {
  if (count != wanted) throw InputError{fmt::format("There are {} {}. Give {}.", count, what, wanted)};
}

inline void require_bits(BitSpan bits) {
  unsigned all = 0;
  for (const std::uint8_t bit : bits) all |= bit;
  if (all > 1) throw InputError{"A bit is neither 0 nor 1. Give one in each byte."};
}

}  // namespace ltemimo::chain

#pragma once

#include <ltemimo/radio.hpp>

#include "core/lanes.hpp"

namespace ltemimo {

inline constexpr int crc_bits = 24;

/// The layers of `codeword` at `rank`: 1+0, 1+1, 1+2, 2+2 and so on to 4+4. TS 36.211 Table 6.3.3.2-1.
LTEMIMO_HOST_DEVICE constexpr int codeword_layers(int rank, int codeword) {
  const int first = rank == 1 ? 1 : rank / 2;
  return codeword == 0 ? first : rank - first;
}

LTEMIMO_HOST_DEVICE constexpr int codeword_of(int rank, int layer) { return layer < codeword_layers(rank, 0) ? 0 : 1; }

/// One bit for each of the codeword's layers.
LTEMIMO_HOST_DEVICE constexpr unsigned codeword_mask(int rank, int codeword) {
  return ((1U << codeword_layers(rank, codeword)) - 1) << (codeword * codeword_layers(rank, 0));
}

/// The layers that are sent.
constexpr int sent_layers(const Grant& grant) {
  return grant.only_codeword ? codeword_layers(grant.rank, *grant.only_codeword) : grant.rank;
}

LTEMIMO_HOST_DEVICE constexpr int codeword_count(int rank) { return rank == 1 ? 1 : 2; }

/// The size of a transport block on one to four layers, TS 36.213 §7.1.7.2. It is 0 on no PRBs or no layers.
[[nodiscard]] int transport_block_bits(int tbs_index, int prbs, int layers);

/// A transport block's turbo code blocks, TS 36.212 §5.1.2.
struct Segmentation {
  int blocks;
  int total_bits;  ///< With every CRC. No size in the TBS table needs filler bits or blocks of two lengths.
};

[[nodiscard]] constexpr Segmentation segment(int transport_block_bits) {
  constexpr int max_block_bits = 6144;
  const int bits = transport_block_bits + crc_bits;
  if (bits <= max_block_bits) return {1, bits};
  const int blocks = divide_up(bits, max_block_bits - crc_bits);
  return {blocks, bits + blocks * crc_bits};
}

}  // namespace ltemimo

#pragma once

// What the coding stages read and write. A bit is a byte, and a log-likelihood ratio (LLR) is a byte that is positive
// for a 0.

#include <ltemimo/coding.hpp>

#include "core/short_lanes.hpp"
#include "link/draws.hpp"
#include "lte/code_blocks.hpp"
#include "lte/transport_block.hpp"

namespace ltemimo::chain {

using Llr = std::int8_t;
inline constexpr int max_llr = 127;

/// In steps of 1/8, so that certainty ends at odds of e^16. It is made positive, so that truncation rounds it.
template <class Real>
LTEMIMO_HOST_DEVICE Real llr_level(const Real& llr) {
  constexpr auto most = static_cast<float>(max_llr);
  return at_most(at_least(llr * 8.0F, Real{-most}), Real{most}) + (most + 0.5F);
}
LTEMIMO_HOST_DEVICE Llr llr_at(float level) { return static_cast<Llr>(static_cast<int>(level) - max_llr); }
LTEMIMO_HOST_DEVICE Llr quantise(float llr) { return llr_at(llr_level(llr)); }

inline constexpr int max_windows = 32;
inline constexpr int max_rows = max_code_block_bits / max_windows;
inline constexpr int tail_bits = turbo_streams * tail_steps;
inline constexpr int max_soft_bytes = turbo_streams * max_code_block_bits + 16;

/// One length of code block. It is cut into windows that are decoded side by side, and kept as rows that hold one bit
/// of each. Three such planes, for the three streams, and then the tails make a block's soft buffer.
struct Code {
  int bits;
  int filler_bits;
  int windows;
  int rows;
  int stride;  ///< Of a row: 16 or 32.
  // Where its tables start in `CodingView::tables`.
  int interleaver_at;  ///< Two planes: a `GroupPermutation`.
  int weights_at;      ///< Four planes: what each bit adds to the low and the high half of CRC A, and of CRC B.
  int order_at;        ///< Places in the soft buffer, in the order that they are sent.

  [[nodiscard]] LTEMIMO_HOST_DEVICE int plane() const { return rows * stride; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int soft_bytes() const { return turbo_streams * plane() + 16; }

  /// The interleaver takes a row's even windows to all the even or all the odd ones of another row, so each kind
  /// makes a group.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int slot(int window) const {
    return windows == max_windows ? window % 2 * 16 + window / 2 : window;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int place(int bit) const { return bit % rows * stride + slot(bit / rows); }
};

/// One transmission of a code block.
struct Share {
  int coded_at;
  int coded_bits;
  CircularBuffer::Reading reading;
};

enum class Check : std::uint8_t { none, a, b };  ///< The CRC that ends a code block.

struct CodeBlock {
  int code;
  int payload_at;
  int payload_bits;  ///< After its filler. A transport block's CRC counts as payload.
  int soft_at;
  int first_share;
  int shares;
  Check check;
  bool combines;  ///< With what its soft buffer holds.
};

struct TransportBlock {
  Draws draws;  ///< Of its payload, unless that is given.
  int bits;
  int payload_at;
  int first_code_block;
  int code_blocks;
  int coded_at;  ///< Of its latest transmission, like the next.
  int coded_bits;
};

struct CodeBlockResult {
  std::uint8_t iterations;
  bool crc_holds;
};

struct BlockResult {
  bool crc_holds;
  int iterations;       ///< The most that a code block took.
  int bit_errors;       ///< If the payload is known, like the next.
  int raw_half_errors;  ///< Before decoding: 2 for each wrong LLR of the latest transmission, and 1 for each that is 0.

  [[nodiscard]] bool correct() const { return crc_holds && bit_errors == 0; }
};

/// How much a batch holds, or has room for.
struct CodingLoad {
  int blocks = 0;
  int code_blocks = 0;
  int shares = 0;
  int payload_bits = 0;
  int coded_bits = 0;
  int soft_bytes = 0;
};

struct CodingHeader {
  CodingLoad load;
  DecoderOptions decoder;
};

/// x^n modulo a CRC's polynomial, for falling n down to 0.
struct CrcPowers {
  const std::uint32_t* last;  ///< x^0

  /// What bits `begin` to `end` add to the remainder of `bits` times x^`shift`, where `bits` is `length` long.
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::uint32_t sum(const std::uint8_t* bits, int begin, int end, int length,
                                                      int shift) const {
    const std::uint32_t* weights = last - (length - 1 + shift);
    std::uint32_t remainder = 0;
    for (int i = begin; i < end; ++i) remainder ^= weights[i] & -std::uint32_t{bits[i]};
    return remainder;
  }
};

struct CodingView {
  CodingLoad capacity;
  bool encodes;
  bool decodes;
  const Code* codes;
  const std::int16_t* tables;
  CrcPowers crc_a;
  CrcPowers crc_b;

  CodingHeader* header;
  TransportBlock* blocks;
  CodeBlock* code_blocks;
  Share* shares;
  std::uint8_t* payload;  ///< Each block's is followed by its CRC.
  std::uint8_t* coded;
  Llr* llrs;  ///< One for each of `coded`.
  Llr* soft;
  std::uint8_t* decoded;  ///< One for each of `payload`.
  CodeBlockResult* code_block_results;
  BlockResult* results;

  [[nodiscard]] LTEMIMO_HOST_DEVICE GroupPermutation interleaver(const Code& code) const {
    return {tables + code.interleaver_at, tables + code.interleaver_at + code.plane()};
  }
};

/// Calls `use(sent, place)` for each bit of a transmission, where `place` is in the soft buffer. No two calls between
/// barriers have the same place.
template <class Team, class Use>
LTEMIMO_HOST_DEVICE void for_each_sent_bit(const Team& team, const std::int16_t* order, const Share& share,
                                           const Use& use) {
  for (int done = 0, start = share.reading.start; done < share.coded_bits; start = 0) {
    const int run = smaller(share.reading.length - start, share.coded_bits - done);
    const int first = share.coded_at + done;
    team.for_each(run, [=](int i) { use(first + i, order[start + i]); });
    done += run;
  }
}

/// The remainder of `bits` times x^`shift`, for the whole team. `parts` is shared, and free again on return.
template <int Parts, class Team>
LTEMIMO_HOST_DEVICE std::uint32_t remainder_of(const Team& team, std::uint32_t (&parts)[Parts], const CrcPowers& powers,
                                               const std::uint8_t* bits, int length, int shift) {
  const int each = divide_up(length, Parts);
  team.for_each(Parts, [&](int part) {
    parts[part] = powers.sum(bits, part * each, smaller((part + 1) * each, length), length, shift);
  });
  std::uint32_t remainder = 0;
  for (const std::uint32_t part : parts) remainder ^= part;
  team.for_each(0, [](int /*none*/) {});
  return remainder;
}

// The constituent code, TS 36.212 §5.1.3.2.1. A state is the three latest feedback bits, the newest on top.
inline constexpr int trellis_states = 8;
LTEMIMO_HOST_DEVICE constexpr int next_state(int state, int feedback) { return feedback << 2 | state >> 1; }
/// 1 + D^2 + D^3. It also gives the feedback from the input.
LTEMIMO_HOST_DEVICE constexpr int input_bit(int state, int feedback) { return (feedback ^ state >> 1 ^ state) & 1; }
/// 1 + D + D^3
LTEMIMO_HOST_DEVICE constexpr int parity_bit(int state, int feedback) { return (feedback ^ state >> 2 ^ state) & 1; }

}  // namespace ltemimo::chain

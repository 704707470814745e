#pragma once

// The sizes and bit orders of turbo coding, TS 36.212 §5.1.

#include <ltemimo/code_block_sizes.hpp>
#include <span>
#include <vector>

namespace ltemimo {

inline constexpr int turbo_streams = 3;
inline constexpr int tail_steps = 4;  ///< Each stream is this much longer than its code block.

/// Table 5.1.3-3: the second encoder's bit i is the first's (f1 i + f2 i^2) mod K.
struct Qpp {
  int bits;
  int f1;
  int f2;

  [[nodiscard]] int source(int i) const { return (f1 + f2 * i) % bits * i % bits; }
};

[[nodiscard]] std::span<const Qpp> qpp_table();

/// The shortest code block that holds so many bits, which are at most 6,144.
[[nodiscard]] const Qpp& qpp_at_least(int bits);

/// §5.1.2
[[nodiscard]] CodeBlockSizes split_into_code_blocks(int transport_block_bits);

/// E of §5.1.4.1.2: one code block's part of `coded_bits`, in whole units of N_L Qm bits. The longer ones come last.
constexpr int rate_matched_bits(int coded_bits, int unit_bits, int blocks, int block) {
  const int units = coded_bits / unit_bits;
  return unit_bits * (units / blocks + (block < blocks - units % blocks ? 0 : 1));
}

/// Rate matching's buffer, §5.1.4.1, less the dummy and filler bits, which are never sent.
class CircularBuffer {
 public:
  CircularBuffer(int bits, int filler_bits);

  /// Indices into the three streams, one after another.
  [[nodiscard]] std::span<const int> order() const { return order_; }

  /// A transmission goes round the first `length` of `order`, from `start`.
  struct Reading {
    int start;
    int length;
  };

  /// The receiver has `soft_bits` for this code block, which are more than its dummy and filler bits.
  [[nodiscard]] Reading reading(int redundancy_version, int soft_bits) const;

 private:
  int rows_;
  std::vector<int> order_;
  std::vector<int> gaps_;  // Where the standard's buffer has a bit that is not sent.
};

}  // namespace ltemimo

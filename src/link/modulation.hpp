#pragma once

// Between coded bits and symbols: the uplink's channel interleaver, scrambling, QAM and layer mapping.

#include "link/coding_view.hpp"

namespace ltemimo::chain {

/// The mean power of the QAM whose levels are the odd numbers.
LTEMIMO_HOST_DEVICE float qam_power(int bits_per_symbol) {
  return static_cast<float>((1 << bits_per_symbol) - 1) * (2.0F / 3);
}

/// TS 36.211 §7.1, at unit power. Even bits go to the real axis: the first gives the sign, and each later one folds.
template <class Bit>
LTEMIMO_HOST_DEVICE Complex<float> qam_symbol(int bits_per_symbol, const Bit& bit) {
  const auto level = [&](int axis) {
    int size = 1;
    for (int i = bits_per_symbol - 2, fold = 2; i > 0; i -= 2, fold *= 2) size = fold - (1 - 2 * bit(i + axis)) * size;
    return static_cast<float>((1 - 2 * bit(axis)) * size);
  };
  return Complex<float>{level(0), level(1)} * (1 / square_root(qam_power(bits_per_symbol)));
}

/// Calls `use(bit, llr)` with the max-log LLRs of a symbol in noise of power 1 / `sinr`. On an axis folded to t, the
/// nearest level on t's side is 2 j + 1 and that on the other is -1, so the distances differ by 4 (j + 1) (|t| - j).
template <class Use>
LTEMIMO_HOST_DEVICE void demap(int bits_per_symbol, const Complex<float>& symbol, float sinr, const Use& use) {
  const float power = qam_power(bits_per_symbol);
  const float scale = 4 * sinr / power;
  LTEMIMO_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    float t = (axis == 0 ? symbol.re : symbol.im) * square_root(power);
    for (int i = 0, levels = 1 << (bits_per_symbol / 2 - 1); i < bits_per_symbol; i += 2, levels /= 2) {
      const auto j = static_cast<float>(static_cast<int>(at_most(fabsf(t) / 2, static_cast<float>(levels - 1))));
      use(i + axis, copysignf(scale * (j + 1) * (fabsf(t) - j), t));
      t = static_cast<float>(levels) - fabsf(t);
    }
  }
}

/// One transmission of a codeword. Its symbols go round its layers, TS 36.211 §6.3.3.
struct Codeword {
  int coded_at;
  int scrambling_at;  ///< In words.
  int bits_per_symbol;
  int layers;
  int rows;     ///< Of the uplink's interleaver, TS 36.212 §5.2.2.8: the subcarriers. 0 in the downlink.
  int columns;  ///< Its data symbols.

  /// Which of the coded symbols is sent there.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int source(int element, int layer) const {
    return (rows == 0 ? element : element % rows * columns + element / rows) * layers + layer;
  }
};

struct Modem {
  const std::uint8_t* coded;
  Llr* llrs;
  const std::uint32_t* scrambling;  ///< With a word to spare.

  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float> send(const Codeword& word, int element, int layer) const {
    const std::uint8_t* bits = coded + word.coded_at + word.source(element, layer) * word.bits_per_symbol;
    const std::uint32_t flips = flips_at(word, element, layer);
    return qam_symbol(word.bits_per_symbol, [=](int i) { return static_cast<int>((bits[i] ^ flips >> i) & 1U); });
  }

  /// `symbol` has no bias.
  LTEMIMO_HOST_DEVICE void receive(const Codeword& word, int element, int layer, const Complex<float>& symbol,
                                   float sinr) const {
    Llr* to = llrs + word.coded_at + word.source(element, layer) * word.bits_per_symbol;
    const std::uint32_t flips = flips_at(word, element, layer);
    demap(word.bits_per_symbol, symbol, sinr,
          [=](int i, float llr) { to[i] = quantise(llr * (1 - 2 * static_cast<float>(flips >> i & 1U))); });
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::uint32_t flips_at(const Codeword& word, int element, int layer) const {
    const int bit = (element * word.layers + layer) * word.bits_per_symbol;
    const std::uint32_t* words = scrambling + word.scrambling_at + bit / 32;
    return static_cast<std::uint32_t>((std::uint64_t{words[1]} << 32 | words[0]) >> bit % 32);
  }
};

}  // namespace ltemimo::chain

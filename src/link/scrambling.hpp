#pragma once

#include "link/device.hpp"
#include "lte/resource_grid.hpp"

namespace ltemimo::chain {

/// The scrambling of each subframe and codeword, for the user of RNTI 61 in cell 0. TS 36.211 §6.3.1 and §5.3.1.
class Scrambling {
 public:
  explicit Scrambling(int most_coded_bits) : words_{divide_up(most_coded_bits, 32) + 1} {}

  [[nodiscard]] int start(Tti tti, int codeword) const {
    return (static_cast<int>(tti % subframes_per_frame) * max_codewords + codeword) * words_;
  }

  [[nodiscard]] const std::uint32_t* place(Device& device) const {
    constexpr std::uint32_t rnti = 61;
    std::vector<std::uint32_t> table;
    for (std::uint32_t subframe = 0; subframe < subframes_per_frame; ++subframe) {
      for (std::uint32_t codeword = 0; codeword < max_codewords; ++codeword) {
        const auto sequence = gold_words(rnti << 14 | codeword << 13 | subframe << 9, 32 * words_);
        table.insert(table.end(), sequence.begin(), sequence.end());
      }
    }
    return device.place(table);
  }

 private:
  int words_;
};

}  // namespace ltemimo::chain

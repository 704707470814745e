#pragma once

#include <span>

#include "lte/codebook.hpp"

namespace ltemimo {

/// That mode 9 gives each user of a pair.
inline constexpr int max_paired_layers = 2;

/// Where the precoders of one codebook lie in `precoder_leaks`.
struct LeakIndex {
  int first = 0;        ///< Of its table.
  int precoders = 0;    ///< Its rows, and its columns.
  int of_rank_two = 0;  ///< The first of those, after the ones of rank 1.

  [[nodiscard]] constexpr int of(int rank, int pmi, int other_rank, int other_pmi) const {
    return first + ((rank - 1) * of_rank_two + pmi) * precoders + (other_rank - 1) * of_rank_two + other_pmi;
  }
};

/// In the closed loop's codebook of so many ports.
[[nodiscard]] LeakIndex leak_index(int ports);

/// rank x |W^H V|^2: what precoder V sends along one layer of W, over what W itself does.
[[nodiscard]] std::span<const float> precoder_leaks();

}  // namespace ltemimo

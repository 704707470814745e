#pragma once

#include <array>
#include <ltemimo/prb_set.hpp>

namespace ltemimo {

/// [PRBs]: `legal_uplink_prbs`, for loops that cannot afford a call.
inline constexpr auto legal_uplink_counts = [] {
  std::array<int, PrbSet::capacity + 1> table{};
  for (int count = 1; count <= PrbSet::capacity; ++count) {
    int rest = count;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    table[count] = rest == 1 ? count : table[count - 1];
  }
  return table;
}();

}  // namespace ltemimo

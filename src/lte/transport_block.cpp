#include "lte/transport_block.hpp"

#include <algorithm>
#include <ltemimo/radio.hpp>

#include "lte/tbs_tables.hpp"

namespace ltemimo {

int transport_block_bits(int tbs_index, int prbs, int layers) {
  if (prbs == 0 || layers == 0) return 0;
  const auto& row = one_layer_tbs[tbs_index];
  if (layers * prbs <= std::ssize(row)) return row[layers * prbs - 1];
  return std::ranges::lower_bound(tbs_translations(layers), row[prbs - 1], {}, &TbsTranslation::one_layer_bits)->bits;
}

int legal_uplink_prbs(int prbs) {
  static constexpr auto largest_legal = [] {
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
  return largest_legal[std::clamp(prbs, 0, PrbSet::capacity)];
}

}  // namespace ltemimo

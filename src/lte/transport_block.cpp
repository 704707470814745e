#include "lte/transport_block.hpp"

#include <algorithm>
#include <ltemimo/radio.hpp>

#include "lte/tbs_tables.hpp"
#include "lte/uplink_counts.hpp"

namespace ltemimo {

int transport_block_bits(int tbs_index, int prbs, int layers) {
  if (prbs == 0 || layers == 0) return 0;
  const auto& row = one_layer_tbs[tbs_index];
  if (layers * prbs <= std::ssize(row)) return row[layers * prbs - 1];
  return std::ranges::lower_bound(tbs_translations(layers), row[prbs - 1], {}, &TbsTranslation::one_layer_bits)->bits;
}

int legal_uplink_prbs(int prbs) {
  return prbs < 1 ? 0 : prbs >= PrbSet::capacity ? PrbSet::capacity : legal_count_up_to(prbs);
}

}  // namespace ltemimo

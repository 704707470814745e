#pragma once

#include <array>
#include <span>

namespace ltemimo {

/// [I_TBS][PRBs - 1], TS 36.213 Table 7.1.7.2.1-1. Monotonic in neither index.
using TbsTable = std::array<std::array<int, 110>, 34>;
extern const TbsTable one_layer_tbs;

struct TbsTranslation {
  int one_layer_bits;
  int bits;
};

/// For 2, 3 or 4 layers, by rising one-layer size. TS 36.213 Tables 7.1.7.2.2-1, 7.1.7.2.4-1 and 7.1.7.2.5-1.
[[nodiscard]] std::span<const TbsTranslation> tbs_translations(int layers);

}  // namespace ltemimo

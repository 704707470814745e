#pragma once

#include <array>

namespace ltemimo {

/// [I_TBS][PRBs - 1], TS 36.213 Table 7.1.7.2.1-1. Monotonic in neither index.
using TbsTable = std::array<std::array<int, 110>, 34>;
extern const TbsTable one_layer_tbs;

struct TbsTranslation {
  int one_layer_bits;
  int bits;
};

/// By rising one-layer size, TS 36.213 Table 7.1.7.2.2-1.
using TbsTranslations = std::array<TbsTranslation, 131>;
extern const TbsTranslations two_layer_tbs;

}  // namespace ltemimo

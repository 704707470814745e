#pragma once

#include "core/lanes.hpp"

namespace ltemimo {

/// Linear between a table's entries, at a position that is held within it. Each lane makes its own look-up.
template <class Real>
LTEMIMO_HOST_DEVICE Real interpolate(const float* table, int entries, Real position) {
  position = at_most(at_least(position, Real{0}), Real{static_cast<float>(entries - 1)});
  Real result = position;
  for (int i = 0; i < Lanes<Real>::count; ++i) {
    const int whole = static_cast<int>(lane(position, i));
    const int below = whole < entries - 1 ? whole : entries - 2;
    const float beyond = lane(position, i) - static_cast<float>(below);
    set_lane(result, i, table[below] + beyond * (table[below + 1] - table[below]));
  }
  return result;
}

}  // namespace ltemimo

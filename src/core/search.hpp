#pragma once

#include "core/lanes.hpp"

namespace ltemimo {

/// The first index below `count` for which `holds` is false, or else `count`. It must hold for none after that one.
/// The steps of this binary search are sums, for loops in which its branches could not be predicted.
template <class Predicate>
[[nodiscard]] LTEMIMO_HOST_DEVICE int first_failing(int count, const Predicate& holds) {
  if (count == 0) return 0;
  int first = 0;
  for (; count > 1; count -= count / 2) first += count / 2 & -static_cast<int>(holds(first + count / 2 - 1));
  return first + static_cast<int>(holds(first));
}

}  // namespace ltemimo

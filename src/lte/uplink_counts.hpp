#pragma once

#include <ltemimo/prb_set.hpp>

namespace ltemimo {

/// The counts of PRBs that an uplink grant may have, 2^a 3^b 5^c, as a set. TS 36.211 §5.3.3.
constexpr PrbSet legal_uplink_counts() {
  constexpr PrbSet counts = [] {
    PrbSet made;
    for (int count = 1; count < PrbSet::capacity; ++count) {
      int rest = count;
      for (const int factor : {2, 3, 5}) {
        while (rest % factor == 0) rest /= factor;
      }
      if (rest == 1) made |= PrbSet::run(count, 1);
    }
    return made;
  }();
  return counts;
}

/// `legal_uplink_prbs` from 1 to 127, for loops that cannot afford a call.
constexpr int legal_count_up_to(int prbs) { return (legal_uplink_counts() & PrbSet::run(0, prbs + 1)).last(); }
/// The least that is `prbs` or more.
constexpr int legal_count_from(int prbs) { return (legal_uplink_counts() - PrbSet::run(0, prbs)).first(); }

}  // namespace ltemimo

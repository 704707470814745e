#pragma once

// The MAC is written once, for a team that works on one cell: a thread on the CPU, and a warp on a GPU (cuda/warp.cuh).
// As in a stage, every member runs all that lies outside the team's calls. So state is written only inside them, and no
// two values of i may write to the same place, unless by `count_up`. Both teams get the same results, to the bit.

#include <ltemimo/prb_set.hpp>

#include <algorithm>
#include "core/pack.hpp"
#include "core/stage.hpp"
#include "mac/slice.hpp"

namespace ltemimo {

struct OneThread : Alone {
  using Real = Pack;

  /// Calls `work(part, slice)` for the parts up to `fixed`, which must not depend on each other. A GPU may give each
  /// a warp of its own, and cut the last into slices for several.
  template <class Work>
  void in_parts(int fixed, const Work& work) const {
    for (int part = 0; part <= fixed; ++part) work(part, Slice{0, 1});
  }

  /// One member calls `body()`, when all have come this far. All get its result, which is an `int` or nothing.
  template <class Body>
  auto once(const Body& body) const {
    return body();
  }

  /// Calls `put(pick(i), n)` for the nth i, from 0, whose pick is not negative. The result is how many there were.
  /// `put` may overwrite what `pick` has read for that i or an earlier one.
  template <class Pick, class Put>
  int gather(int count, const Pick& pick, const Put& put) const {
    int found = 0;
    for (int i = 0; i < count; ++i) {
      if (const int picked = pick(i); picked >= 0) put(picked, found++);
    }
    return found;
  }

  /// The highest `key(i)`, or 0 if that is more.
  template <class Key>
  [[nodiscard]] int most(int count, const Key& key) const {
    int highest = 0;
    for (int i = 0; i < count; ++i) highest = std::max(highest, key(i));
    return highest;
  }

  /// The lowest i that `holds`. There must be one.
  template <class Holds>
  [[nodiscard]] int first(int /*count*/, const Holds& holds) const {
    int i = 0;
    while (!holds(i)) ++i;
    return i;
  }

  /// The union of every `prbs_of(i)`.
  template <class PrbsOf>
  [[nodiscard]] PrbSet join(int count, const PrbsOf& prbs_of) const {
    PrbSet all;
    for (int i = 0; i < count; ++i) all |= prbs_of(i);
    return all;
  }
};

inline Pack portable_log2(Pack value) { return binary_log(value); }

/// See the other, in bid_table.hpp.
inline Pack tagged_bid(Pack bid, int prb) {
  const IntVector prbs = IntVector{0, 1, 2, 3, 4, 5, 6, 7} + prb;
  return Pack{reinterpret_cast<FloatVector>((reinterpret_cast<IntVector>(bid.v) | (PrbSet::capacity - 1)) - prbs)};
}

}  // namespace ltemimo

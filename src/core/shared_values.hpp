#pragma once

#include <type_traits>

#include "core/lanes.hpp"

namespace ltemimo {

/// Values that neighbouring items of a stage share, in its scratch. A CPU keeps them from one item to the next. A CUDA
/// thread has no room for them, and makes each as it needs it.
template <class Real, class Value, int Count>
struct SharedValues {
  static constexpr bool kept = Lanes<Real>::count > 1;

  Value values[kept ? Count : 1];

  /// `make(i)` is value `first` + i, here and in the next.
  template <class Make>
  LTEMIMO_HOST_DEVICE void renew(int first, int count, const Make& make) {
    for (int i = 0; kept && i < count; ++i) values[first + i] = make(i);
  }

  template <class Make>
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::conditional_t<kept, const Value&, Value> at(int first, int i,
                                                                                     const Make& make) const {
    if constexpr (kept) {
      return values[first + i];
    } else {
      return make(i);
    }
  }
};

}  // namespace ltemimo

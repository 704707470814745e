#pragma once

#include <ltemimo/streams.hpp>

namespace ltemimo::testing {

/// What the test kernel finds in its input. It doubles `value` into its output.
struct Orders {
  int value;
  int stall_ms;
  bool fault;
};

int follow_orders(const StreamContext& context);

}  // namespace ltemimo::testing

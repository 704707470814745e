#pragma once

#include "cuda/streams/stream_pool.hpp"

namespace ltemimo::testing {

/// What the test kernel finds in its input. It doubles `value` into its output.
struct Orders {
  int value;
  int stall_ms;
  bool fault;
};

void follow_orders(const cuda::StreamContext& context);

}  // namespace ltemimo::testing

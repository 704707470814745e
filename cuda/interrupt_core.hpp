#pragma once

#include <optional>

namespace ltemimo::cuda {

/// Callbacks come by interrupts, which can take their core for longer than a TTI and so hold up a whole step. If two
/// cores are spare beside the caller's `threads`, this keeps the driver's threads off that one, and names it.
[[nodiscard]] std::optional<int> vacate_interrupt_core(int threads);

}  // namespace ltemimo::cuda

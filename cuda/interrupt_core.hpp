#pragma once

// Callbacks come by interrupts, which can take their core for longer than a TTI and so hold up a whole step.

#include <optional>

namespace ltemimo::cuda {

/// If this thread may use the core of the GPU's interrupts, and `other_cores` beside it, this keeps the driver's
/// threads off that one, and names it.
[[nodiscard]] std::optional<int> vacate_interrupt_core(int other_cores);

}  // namespace ltemimo::cuda

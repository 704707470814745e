#pragma once

#include "core/thread_pool.hpp"

namespace ltemimo::cuda {

/// Callbacks come by interrupts, which can take their core for longer than a TTI and so hold up a whole step. If two
/// cores are spare, this keeps the pool off that one, and also the driver's threads that deliver the callbacks.
void vacate_interrupt_core(ThreadPool& threads);

}  // namespace ltemimo::cuda

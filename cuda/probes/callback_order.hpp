#pragma once

#include <ltemimo/job_modes.hpp>

namespace ltemimo::cuda {

/// Queues many jobs deep on several streams at once, which a pool never does.
/// @throws ProbeFault unless every callback fires once, in its stream's order, and after its own job's download.
void check_callback_order(LaunchMode launch);

}  // namespace ltemimo::cuda

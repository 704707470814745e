#pragma once

#include "driver_check/probe_link.hpp"

namespace ltemimo::cuda {

/// Takes one sample of the whole matrix, in a process that has not used CUDA yet. It sends its faults, and throws only
/// what is no verdict on the driver.
void run_probe(driver_check::ProbeSender& sender);

}  // namespace ltemimo::cuda

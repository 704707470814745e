#pragma once

#include "driver_check/probe_link.hpp"

namespace ltemimo::cuda {

/// Takes one sample of the card, the matrix and the calls, in a process that has not used CUDA yet. It sends its
/// faults, and throws only what is no verdict on the driver.
void run_probe(driver_check::ProbeSender& sender, bool card_only);

/// Of the library that watches a program. Empty if this build has none.
[[nodiscard]] std::string watcher_path();

}  // namespace ltemimo::cuda

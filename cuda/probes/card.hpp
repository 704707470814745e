#pragma once

// What CUDA and the driver's management library, NVML, say of the current GPU. What they do not say is left out.

#include "driver_check/recording.hpp"

namespace ltemimo::cuda {

[[nodiscard]] std::map<std::string, std::string> card_environment();

/// One sample of its clocks, throttling, temperature and other users.
[[nodiscard]] driver_check::Series card_state();

}  // namespace ltemimo::cuda

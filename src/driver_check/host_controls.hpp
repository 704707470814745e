#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// One sample of each of `host_figures` and `host_memory`, in about 40 ms. They make no CUDA call, and so tell a slower
/// host from a slower driver.
[[nodiscard]] Series measure_host();

}  // namespace ltemimo::driver_check

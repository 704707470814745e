#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// Runs the program once, with the library at `watcher` in each of its processes that uses CUDA. If it fails or does
/// not end, that is the sample's fault.
/// @throws InputError if it cannot be started or makes no call; DeviceError if CUPTI fails.
[[nodiscard]] Recording watch_once(const ProgramWatchOptions& options, const std::string& watcher);

}  // namespace ltemimo::driver_check

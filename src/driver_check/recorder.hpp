#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// Runs `command` as a probe process, once for each sample and one at a time, until one meets a fault.
[[nodiscard]] Recording record(const std::vector<std::string>& command, const StreamRecordOptions& options);

}  // namespace ltemimo::driver_check

#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// Runs `command` as a probe process, once for each sample and one at a time, until one meets a fault.
[[nodiscard]] Recording record(const std::vector<std::string>& command, const StreamRecordOptions& options);

/// `watcher` is the path of cuda/watcher's library, or empty if there is none.
[[nodiscard]] Recording watch(const std::vector<std::string>& probe, const ProgramWatchOptions& options,
                              const std::string& watcher);

}  // namespace ltemimo::driver_check

#pragma once

#include "detector/recording.hpp"

namespace ltemimo::detector {

/// Runs `command` as a probe process, once for each sample and one at a time, until one meets a fault.
[[nodiscard]] Recording record(const std::vector<std::string>& command, const StreamRecordOptions& options);

}  // namespace ltemimo::detector

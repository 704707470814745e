#pragma once

#include <string>

namespace ltemimo::driver_check {

/// A call of the runtime with those of the driver that do its work, such as "cudaFree (cuMemFree)". Another as it is.
[[nodiscard]] std::string with_driver_names(const std::string& call);

}  // namespace ltemimo::driver_check

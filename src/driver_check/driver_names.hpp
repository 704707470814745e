#pragma once

#include <string>

namespace ltemimo::driver_check {

/// A row is a function's name, and may have a comma and a form after it.
[[nodiscard]] std::string function_of(const std::string& row);

/// With the driver's call that does the work of the runtime's, such as "cudaFree (cuMemFree, 4 MiB)".
[[nodiscard]] std::string with_driver_name(const std::string& row);

}  // namespace ltemimo::driver_check

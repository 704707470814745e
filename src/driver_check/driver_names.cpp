#include "driver_check/driver_names.hpp"

namespace ltemimo::driver_check {
std::string with_driver_names(const std::string& call) { return call; }
}  // namespace ltemimo::driver_check

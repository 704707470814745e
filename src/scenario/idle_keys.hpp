#pragma once

#include <ltemimo/scenario.hpp>

namespace ltemimo {

/// Names each key of a resolved scenario that is off its default and cannot act, and says why. These are no errors,
/// since one file serves runs that turn parts of it off.
[[nodiscard]] std::vector<std::string> idle_key_warnings(const Scenario& scenario);

}  // namespace ltemimo

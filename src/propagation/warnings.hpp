#pragma once

#include <ltemimo/scenario.hpp>

namespace ltemimo {

/// All that is doubtful about a resolved scenario, for every command to pass on: what its files warned of, keys that
/// have no effect, and a channel model that is used well outside its range.
[[nodiscard]] std::vector<std::string> warnings_of(const Scenario& scenario);

}  // namespace ltemimo

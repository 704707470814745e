#pragma once

#include <ltemimo/coverage.hpp>

#include "channel/surroundings.hpp"

namespace ltemimo {

/// Of a user where it is dropped, to the cell `serving`.
[[nodiscard]] LinkBudget link_budget(const Surroundings& world, int user, int serving);

}  // namespace ltemimo

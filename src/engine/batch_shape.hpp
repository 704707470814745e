#pragma once

#include <ltemimo/scenario.hpp>
#include <optional>
#include <string>

namespace ltemimo {

/// What keeps drops of these two resolved scenarios out of one batch, if anything does. It ends the sentence "They
/// differ in".
[[nodiscard]] std::optional<std::string> shape_difference(const Scenario& a, const Scenario& b);

}  // namespace ltemimo

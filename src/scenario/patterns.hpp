#pragma once

#include <algorithm>
#include <ltemimo/scenario.hpp>

namespace ltemimo {

/// Its index in `Scenario::pattern`.
[[nodiscard]] inline std::optional<int> find_pattern(const Scenario& scenario, const std::string& name) {
  const auto found = std::ranges::find(scenario.pattern, name, &AntennaPattern::name);
  if (name.empty() || found == scenario.pattern.end()) return std::nullopt;
  return static_cast<int>(found - scenario.pattern.begin());
}

/// Calls `use(key, name)` wherever a pattern may be named.
template <class Use>
void for_each_pattern_name(const Scenario& scenario, const Use& use) {
  use("cells.pattern", scenario.cells.pattern);
  use("small_cells.pattern", scenario.small_cells.pattern);
  for (std::size_t i = 0; i < scenario.cell.size(); ++i)
    use("cell[" + std::to_string(i) + "].pattern", scenario.cell[i].pattern);
}

}  // namespace ltemimo

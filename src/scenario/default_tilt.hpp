#pragma once

#include <ltemimo/scenario.hpp>

namespace ltemimo {

/// Whether nothing says how a listed cell is tilted: neither its own keys, nor [cells], nor a pattern, nor a grid.
[[nodiscard]] bool lacks_tilt(const Scenario& scenario, const CellSpec& cell);

/// [listed cell]: for those that lack one, the electrical tilt that suits their height and their sites' spacing.
/// Takes a resolved scenario.
[[nodiscard]] std::vector<std::optional<double>> suited_tilts_deg(const Scenario& scenario);

}  // namespace ltemimo

#pragma once

#include <ltemimo/simulation.hpp>

namespace ltemimo {

/// As `run`, with the drops numbered from `first_drop`.
[[nodiscard]] Results run_drops(const Scenario& scenario, const SimulationOptions& options, int first_drop);

}  // namespace ltemimo

#pragma once

#include <ltemimo/observation.hpp>

#include "engine/simulated_drop.hpp"

namespace ltemimo {

/// Where one drop's rows start.
struct ObservedRows {
  std::size_t user = 0;
  std::size_t cell = 0;
};

/// Gives every column the rows before `end`, as zeros.
void make_rows(Observation& observation, ObservedRows end);

/// Drops may be observed side by side. Its MAC's state must have been fetched.
void observe_drop(const SimulatedDrop& drop, ObservedRows first, Observation& observation);

}  // namespace ltemimo

#pragma once

// Hands runs to whichever process has room for one.

#include "study/crew.hpp"
#include "study/run_store.hpp"

namespace ltemimo::study {

/// For process 0, which also works itself. The results lack their variants.
/// @throws Error if the store cannot be written, once the runs under way are in it.
[[nodiscard]] StudyResults lead(const Plan& plan, RunStore& store, Crew& crew, const SweepOptions& options);

/// For each other process. The result is whether it was interrupted.
bool follow(const Plan& plan, Crew& crew, const SweepOptions& options);

}  // namespace ltemimo::study

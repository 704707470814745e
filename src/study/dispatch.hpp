#pragma once

// Hands runs to whichever process has room for one.

#include "study/run_store.hpp"
#include "study/workers.hpp"

namespace ltemimo::study {

/// For process 0, which also works itself. The results lack their variants.
/// @throws Error if the store cannot be written, once the runs under way are in it.
[[nodiscard]] StudyResults lead(const Plan& plan, RunStore& store, Workers& workers, const SweepOptions& options);

/// For each other process. The result is whether it was interrupted. @throws Error if the leader falls silent.
bool follow(const Plan& plan, Workers& workers, const SweepOptions& options);

}  // namespace ltemimo::study

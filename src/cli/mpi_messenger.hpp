#pragma once

#include <ltemimo/study.hpp>

namespace ltemimo::cli {

/// Null unless mpirun or srun has started several of this program.
/// @throws InputError if they have, and this build has no MPI.
[[nodiscard]] std::unique_ptr<Messenger> join_mpi();

/// Ends every process of `join_mpi` with this exit status.
void abort_mpi(int status);

}  // namespace ltemimo::cli

#pragma once

#include <ltemimo/study.hpp>

namespace ltemimo::cli {

/// Null unless a launcher has started several of this program. A message is lost if it takes longer than `timeout`.
/// @throws InputError if it has, and this build has no MPI.
[[nodiscard]] std::unique_ptr<Messenger> join_mpi(std::chrono::milliseconds timeout);

/// Each process of `join_mpi` ends with this. If one is dead, process 0 ends the others, with this exit status.
void leave_mpi(int status);

/// Ends every process of `join_mpi` with this exit status.
void abort_mpi(int status);

}  // namespace ltemimo::cli

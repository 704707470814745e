#!/usr/bin/env bash
# Usage: mpi_test.sh LTEMIMO. A study under Open MPI, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh
needs ompi_info
[[ $(ldd "$ltemimo") == *libmpi* ]] || exit 77

write_study
expect 0 "baseline" sweep "$work/study.toml" --out "$work/alone"
program=$ltemimo
ltemimo=mpirun
# Shared memory alone, so that nothing goes out on a network.
ranks=(--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "self,vader" -n 2 "$program" sweep "$work/study.toml")
expect 0 "over 2 processes" "${ranks[@]}" --out "$work/shared"
cmp "$work/shared/sweep.csv" "$work/alone/sweep.csv" || fail "two processes changed the results"
expect 0 "Resuming: 12 of 12" "${ranks[@]}" --out "$work/shared"
# Only the first process meets this, and must end the other.
expect 2 "not a directory" "${ranks[@]}" --out "$work/sites.csv/below"

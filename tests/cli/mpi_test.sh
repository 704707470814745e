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
two=(--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "self,vader" -n 2)
ranks=("${two[@]}" "$program" sweep "$work/study.toml")
expect 0 "over 2 processes" "${ranks[@]}" --out "$work/shared"
cmp "$work/shared/sweep.csv" "$work/alone/sweep.csv" || fail "two processes changed the results"
expect 0 "Resuming: 12 of 12" "${ranks[@]}" --out "$work/shared"
# Only the first process meets this, and must end the other.
expect 2 "not a directory" "${ranks[@]}" --out "$work/sites.csv/below"

# Launchers that tell a process only its rank.
expect 0 "over 2 processes" "${two[@]}" env -u OMPI_COMM_WORLD_SIZE "$program" sweep "$work/study.toml" --out "$work/pmix"
OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1 PALS_RANKID=1 ltemimo=$program \
  expect 2 "MPI sees one" sweep "$work/study.toml" --out "$work/pals"

# Like srun by default, the launcher lets the others live when a rank dies. That is once the first run is kept.
cat >"$work/dies" <<'END'
"${@:3}" --out "$2" --rank-timeout-s 1 --side-by-side 1 --threads 1 --drops 20 --set run.duration_ms=300 &
if ((OMPI_COMM_WORLD_RANK == $1)); then
  until compgen -G "$2/runs/*/*.json" >/dev/null; do sleep 0.02; done
  kill -KILL $!
fi
wait $!
END
expect 0 "Process 1 stopped answering" --enable-recovery "${two[@]}" bash "$work/dies" 1 "$work/survived" "$program" sweep "$work/study.toml"
holds "$work/said" "60 of 60 runs are done"

#!/usr/bin/env bash
# Usage: reproducer_test.sh LTEMIMO NVCC, from the project's root. Each kind of reproducer builds by itself.
set -euo pipefail
recordings=$PWD/tests/driver_check/recordings
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sed -E '/"random_access_ns"/s/([0-9]{3})/1\1/g' "$recordings/healthy-1.json" >slow-memory.json
sed -E '/"cudaEventQuery"/s/([[,])([0-9])/\150\2/g' "$recordings/calls/healthy-1.json" >slow-call.json
for pair in "healthy-1 $recordings/interleave.json" "calls/healthy-1 slow-call.json" "healthy-1 slow-memory.json"; do
  status=0
  "$1" streams compare "$recordings/${pair%% *}.json" "${pair#* }" --case . || status=$?
  ((status == 1))
  # Its own build line, but for a GPU that need not be here.
  read -ra options < <(sed -n 's|^// Build: nvcc ||; s/=native/=sm_90/p' reproducer.cu)
  "$2" "${options[@]}" -Werror=all-warnings
done
grep -q 'figure = "random_access_ns"' reproducer.cu

#!/usr/bin/env bash
# Usage: reproducer_test.sh LTEMIMO NVCC, from the project's root. Both kinds of reproducer build by themselves.
set -euo pipefail
recordings=$PWD/tests/driver_check/recordings
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sed -E '/"full_grid_us"/s/([0-9]{3})/1\1/g' "$recordings/healthy-1.json" >throttled.json
for recording in "$recordings/interleave.json" throttled.json; do
  status=0
  "$1" streams compare "$recordings/healthy-1.json" "$recording" --case . || status=$?
  ((status == 1))
  # Its own build line, but for a GPU that need not be here.
  read -ra options < <(sed -n 's|^// Build: nvcc ||; s/=native/=sm_90/p' reproducer.cu)
  "$2" "${options[@]}" -Werror=all-warnings
done
grep -q 'figure = "full_grid_us"' reproducer.cu

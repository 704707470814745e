#!/usr/bin/env bash
# Usage: require_gpu_test.sh LTEMIMO TESTS DRIVER_TESTS. With LTEMIMO_REQUIRE_GPU=1, no GPU test passes by skipping.
set -euo pipefail
export CUDA_VISIBLE_DEVICES=''

# ends_with SKIPPED_STATUS COMMAND...
ends_with() {
  local skipped=0 required=0
  LTEMIMO_REQUIRE_GPU=0 "${@:2}" >/dev/null 2>&1 || skipped=$?
  LTEMIMO_REQUIRE_GPU=1 "${@:2}" >/dev/null 2>&1 || required=$?
  ((skipped == $1 && required == 1)) || { echo "${*:2} gave $skipped, and $required with the switch." && exit 1; }
}
ends_with 77 tests/support/needs_gpu.sh "$1" streams check
ends_with 0 "$2" --gtest_filter='*ACloneOfAStillNetwork*/cuda'
ends_with 0 "$3" --gtest_filter='*StreamsAreHealthy'

#!/usr/bin/env bash
# Usage: unfused_test.sh OBJECT... The MAC decides alike everywhere only if no multiply-add of it is fused.
set -euo pipefail
code=$(objdump -d --no-show-raw-insn "$@")
grep -q 'step_on_cpu' <<<"$code"
! grep -E '\bvfn?m(add|sub)' <<<"$code"

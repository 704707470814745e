#!/usr/bin/env bash
# Usage: needs_gpu.sh COMMAND...
# The command ends with status 77 if there is no GPU, and CTest skips it. With LTEMIMO_REQUIRE_GPU=1 it fails instead.
"$@"
status=$?
[[ $status == 77 && ${LTEMIMO_REQUIRE_GPU:-} == 1 ]] && exit 1
exit $status

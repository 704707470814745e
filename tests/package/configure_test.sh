#!/usr/bin/env bash
# On a machine with nvcc: which back end, and which GPUs, a fresh build chooses.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CUDAARCHS
configure() { cmake -S . -B "$work/$1" -G Ninja -DLTEMIMO_MPI=OFF 2>&1 | tr -s ' \n' ' '; }

CUDAHOSTCXX=$(type -P false) configure rejected | grep "nvcc rejects the host compiler.*CPU back end only" >/dev/null

printf '#!/bin/sh\nprintf "8.6\\n8.6\\n5.2\\n"\n' >"$work/nvidia-smi"
chmod +x "$work/nvidia-smi"
PATH=$work:$PATH configure ampere | grep "CPU and CUDA" >/dev/null
grep -qE -- '--gpu-code=compute_75,sm_86( |$)' "$work/ampere/build.ninja"

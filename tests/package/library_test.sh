#!/usr/bin/env bash
# Usage: library_test.sh LTEMIMO LIBRARY. What the shared library gives, and what it needs.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh

# Every word of an exported name is one of the public headers'.
nm -DC --defined-only "$2" | cut -c20- | grep -v '^__odr_asan' | sed -E 's/\[abi:cxx11\]//; s/\(.*//; s/.* for //' >"$work/said"
holds "$work/said" ltemimo::Simulation::clone
! grep -v '^ltemimo::' "$work/said" || fail "the library exports names that are not its own"
for word in $(grep -oE '\w+' "$work/said" | sort -u); do
  grep -qrw -- "$word" include/ltemimo || fail "the library exports $word, which no public header has"
done
! grep -E '::(State|Recording)::' "$work/said" || fail "the library exports what is private"

# It starts where CUDA's libraries cannot be loaded, and takes the CPU even beside a GPU.
! ldd "$ltemimo" | grep -E 'libcu(da|blas|fft|rand)' || fail "it needs CUDA's libraries to start"
mkdir "$work/broken"
touch "$work"/broken/libcu{blas,fft}.so.{11..14}
LD_LIBRARY_PATH=$work/broken:${LD_LIBRARY_PATH:-} expect 0 "Back end: cpu" run scenarios/minimal.toml --duration-ms 5 \
  --out "$work/out"

#!/usr/bin/env bash
# On a machine with a compiler and no apt, scripts/setup lists what is missing, and nothing that is there.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for tool in bash g++ git; do ln -s "$(command -v $tool)" "$work"; done

if PATH=$work scripts/setup 2>"$work/said"; then exit 1; fi
cat "$work/said"
grep -qw cmake "$work/said"
grep -qw ninja-build "$work/said"
if grep -E 'g\+\+|libspdlog-dev|libeigen3-dev' "$work/said"; then exit 1; fi

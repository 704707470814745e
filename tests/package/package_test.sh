#!/usr/bin/env bash
# Usage: package_test.sh install BUILD_DIR | fetch
# Builds and runs a user's project outside the checkout, from the project's root.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/driver"
cp tests/package/CMakeLists.txt examples/minimal_driver.cpp "$work/driver"

if [[ $1 == install ]]; then
  cmake --install "$2" --prefix "$work/first"
  mv "$work/first" "$work/prefix" # An installation can be moved.
  "$work/prefix/bin/ltemimo" check "$work/prefix/share/ltemimo/scenarios/city.toml"
  options=(-DCMAKE_PREFIX_PATH="$work/prefix")
else
  # A repository of the files as they are now, committed or not.
  git init -q -b main "$work/repository"
  cp -r CMakeLists.txt cmake cuda include src "$work/repository"
  git -C "$work/repository" add .
  git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -q -m "Snapshot"
  # Unoptimised, in few files and for one GPU, it builds in a fraction of the time.
  options=(-DLTEMIMO_GIT_URL="file://$work/repository" -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON
    -DCMAKE_CUDA_ARCHITECTURES=75-virtual)
fi

cmake -S "$work/driver" -B "$work/build" -G Ninja --no-warn-unused-cli "${options[@]}"
cmake --build "$work/build" --parallel "$(nproc)"
"$work/build/driver" | grep "the mean cell carries"
if [[ $1 == install ]]; then
  CUDA_VISIBLE_DEVICES='' ctest --test-dir "$work/build" | grep "driver (Skipped)"
fi

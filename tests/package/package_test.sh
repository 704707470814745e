#!/usr/bin/env bash
# Usage: package_test.sh install|archive|deb|fetch BUILD_DIR, from the project's root.
# Uses ltemimo outside the checkout, in each way that a user may get it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/driver"
cp tests/package/CMakeLists.txt examples/minimal_driver.cpp "$work/driver"

runs_a_city() (
  cd "$work"
  "$1/bin/ltemimo" run "$1/share/ltemimo/scenarios/city.toml" --duration-ms 20 --out city | grep "Mean cell throughput"
  grep -q '"partial": false' city/summary.json
  ldd "$1/bin/ltemimo" | grep "libltemimo.* => $1/"
)

builds_with_cmake() {
  cmake -S "$work/driver" -B "$work/build" -G Ninja --no-warn-unused-cli "$@"
  cmake --build "$work/build" --parallel "$(nproc)"
  "$work/build/driver" | grep "the mean cell carries"
}

case $1 in
  install)
    cmake --install "$2" --prefix "$work/first"
    mv "$work/first" "$work/prefix" # An installation can be moved.
    runs_a_city "$work/prefix"
    builds_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    CUDA_VISIBLE_DEVICES='' ctest --test-dir "$work/build" | grep "driver (Skipped)"
    ;;
  archive)
    cpack --config "$2/CPackConfig.cmake" -G TGZ -B "$work/made"
    mkdir "$work/prefix"
    tar -xf "$work"/made/*.tar.gz -C "$work/prefix" --strip-components 1
    runs_a_city "$work/prefix"
    PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name ltemimo.pc)")
    export PKG_CONFIG_PATH
    # shellcheck disable=SC2046
    c++ -std=c++20 "$work/driver/minimal_driver.cpp" $(pkg-config --cflags --libs ltemimo) -o "$work/driver/driver"
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir ltemimo) "$work/driver/driver" | grep "the mean cell carries"
    ;;
  deb)
    command -v dpkg-shlibdeps >/dev/null || exit 77
    cpack --config "$2/CPackConfig.cmake" -G DEB -B "$work/made"
    dpkg-deb --field "$work"/made/*.deb Depends | tee "$work/depends" | grep libspdlog
    if grep -iE 'cuda|cublas|cufft' "$work/depends"; then exit 1; fi
    dpkg-deb --extract "$work"/made/*.deb "$work/root"
    runs_a_city "$work/root/usr"
    ;;
  fetch)
    # A repository of the files as they are now, committed or not.
    git init -q -b main "$work/repository"
    cp -r CMakeLists.txt cmake cuda include src "$work/repository"
    git -C "$work/repository" add .
    git -C "$work/repository" -c user.name=test -c user.email=test@example.invalid commit -q -m "Snapshot"
    mapfile -t settings < <(sed -nE 's/^(CMAKE_BUILD_TYPE|LTEMIMO_CUDA|LTEMIMO_MPI):/-D&/p' "$2/CMakeCache.txt")
    builds_with_cmake -DLTEMIMO_GIT_URL="file://$work/repository" "${settings[@]}" -DCMAKE_CUDA_ARCHITECTURES=75-virtual \
      -DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$PWD/tests/package/reuse_object;$2"
    ;;
esac

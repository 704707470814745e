#pragma once

#include <algorithm>
#include <array>
#include <cstdio>

#include "cuda/streams/resources.hpp"

namespace ltemimo::benchmarks {

/// Prints the median and the range of nine launches on the default stream, after three more. The line stays open.
template <class Launch>
float print_device_ms(const char* name, const Launch& launch) {
  using cuda::require;
  const auto start = cuda::create_event();
  const auto end = cuda::create_event();
  std::array<float, 12> times_ms{};
  for (float& ms : times_ms) {
    require(cudaEventRecord(start.get()), "timing");
    launch();
    require(cudaGetLastError(), "starting a kernel");
    require(cudaEventRecord(end.get()), "timing");
    require(cudaEventSynchronize(end.get()), "running a kernel");
    require(cudaEventElapsedTime(&ms, start.get(), end.get()), "timing");
  }
  std::sort(times_ms.begin() + 3, times_ms.end());
  std::printf("%-48s%8.3f ms (%.3f to %.3f)", name, times_ms[7], times_ms[3], times_ms[11]);
  return times_ms[7];
}

}  // namespace ltemimo::benchmarks

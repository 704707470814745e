#pragma once

#include "cuda/probes/gpu_clock.cuh"
#include "cuda/probes/stamps.hpp"

static __global__ void empty_kernel() {}

static __global__ void fixed_kernel(const unsigned* input, Stamps* output, int index, int length_us) {
  const unsigned long long begin_ns = gpu_clock_ns();
  output->value = 3 * (index == 0 ? *input : output->value) + 1;
  while (gpu_clock_ns() - begin_ns < 1000ULL * length_us) {
  }
  output->begin_ns[index] = begin_ns;
  output->end_ns[index] = gpu_clock_ns();
}

/// Four kernels of one thread each. They are empty if `length_us` is 0, and there are none if it is negative.
static cudaError_t launch_four_kernels(cudaStream_t stream, const void* input, void* output, int length_us) {
  for (int index = 0; index < 4; ++index) {
    if (length_us == 0) empty_kernel<<<1, 1, 0, stream>>>();
    if (length_us > 0)
      fixed_kernel<<<1, 1, 0, stream>>>(static_cast<const unsigned*>(input), static_cast<Stamps*>(output), index,
                                        length_us);
  }
  return cudaGetLastError();
}

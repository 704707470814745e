#include "cuda/probes/gpu_clock.cuh"
#include "kernels.hpp"

namespace ltemimo::testing {
namespace {

__global__ void obey(const Orders* orders, int* output) {
  const unsigned long long until_ns = gpu_clock_ns() + 1'000'000ULL * orders->stall_ms;
  while (gpu_clock_ns() < until_ns) __nanosleep(1000);
  if (orders->fault) __trap();
  *output = 2 * orders->value;
}

}  // namespace

int follow_orders(const StreamContext& context) {
  obey<<<1, 1, 0, context.stream>>>(reinterpret_cast<const Orders*>(context.input),
                                    reinterpret_cast<int*>(context.output));
  return cudaGetLastError();
}

}  // namespace ltemimo::testing

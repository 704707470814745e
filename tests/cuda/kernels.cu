#include "kernels.hpp"

namespace ltemimo::testing {
namespace {

__global__ void obey(const Orders* orders, int* output) {
  for (int ms = 0; ms < orders->stall_ms; ++ms) __nanosleep(1'000'000);
  if (orders->fault) __trap();
  *output = 2 * orders->value;
}

}  // namespace

void follow_orders(const cuda::StreamContext& context) {
  obey<<<1, 1, 0, context.stream>>>(reinterpret_cast<const Orders*>(context.input),
                                    reinterpret_cast<int*>(context.output));
}

}  // namespace ltemimo::testing

#include "cuda/probes/kernels.hpp"
#include "cuda/streams/resources.hpp"

// The next two also go into reproducers, so they know nothing of this library.
using ltemimo::cuda::require;

#include "cuda/probes/controls.cuh"
#include "cuda/probes/synthetic.cuh"

namespace ltemimo::cuda {
namespace {

__global__ void increment(int* counter) { ++*counter; }

}  // namespace

cudaError_t launch_synthetic(cudaStream_t stream, const void* input, void* output, int length_us) {
  return launch_four_kernels(stream, input, output, length_us);
}

cudaError_t launch_increment(cudaStream_t stream, int* counter) {
  increment<<<1, 1, 0, stream>>>(counter);
  return cudaGetLastError();
}

std::map<std::string, double> measure_controls() { return controls::Bench{}.measure(); }

}  // namespace ltemimo::cuda

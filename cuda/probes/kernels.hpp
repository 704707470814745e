#pragma once

// The probe's own kernels, as seen from plain C++.

#include <cuda_runtime_api.h>

#include <map>
#include <string>

namespace ltemimo::cuda {

/// See synthetic.cuh.
[[nodiscard]] cudaError_t launch_synthetic(cudaStream_t stream, const void* input, void* output, int length_us);

[[nodiscard]] cudaError_t launch_increment(cudaStream_t stream, int* counter);

/// Under the keys of `driver_check::controls`.
[[nodiscard]] std::map<std::string, double> measure_controls();

}  // namespace ltemimo::cuda

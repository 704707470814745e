#pragma once

#include "cuda/fft.hpp"
#include "link/program.hpp"

namespace ltemimo::cuda {

void launch_link(const chain::Program& program, cudaStream_t stream, FftPlans& plans);

}  // namespace ltemimo::cuda

#include "cuda/cuda_executor.hpp"
#include "cuda/probes/probe.hpp"

namespace ltemimo::cuda {

/// Without CUDA, `device_name` throws the reason.
void run_probe(driver_check::ProbeSender& /*sender*/) { std::ignore = device_name(); }

}  // namespace ltemimo::cuda

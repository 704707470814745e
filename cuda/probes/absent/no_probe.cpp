#include "cuda/cuda_executor.hpp"
#include "cuda/probes/probe.hpp"

namespace ltemimo::cuda {

/// Without CUDA, `device_name` throws the reason.
void run_probe(driver_check::ProbeSender& /*sender*/, bool /*card_only*/) { std::ignore = device_name(); }

std::string watcher_path() { return {}; }

}  // namespace ltemimo::cuda

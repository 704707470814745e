#include <ltemimo/errors.hpp>

#include "cuda/cuda_executor.hpp"

namespace ltemimo::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoGpuError{"This build has no CUDA back end. Install the CUDA toolkit, 12 or later, and build again."};
}

}  // namespace

std::string device_name() { refuse(); }

std::size_t free_device_bytes() { refuse(); }

std::unique_ptr<Executor> make_executor(const Workload& /*workload*/, const EngineOptions& /*options*/,
                                        ThreadPool& /*threads*/) {
  refuse();
}

}  // namespace ltemimo::cuda

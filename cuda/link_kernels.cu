#include "cuda/link_kernels.hpp"
#include "cuda/run_stage.cuh"
#include "link/launch.hpp"

namespace ltemimo::cuda {
namespace {

struct LinkLauncher : CudaLauncher {
  using Short = int;

  FftPlans& plans;

  void transform(const chain::Transform& work) const { plans.run(work, stream); }
};

}  // namespace

void launch_link(const chain::Program& program, cudaStream_t stream, FftPlans& plans) {
  chain::launch_program(LinkLauncher{{stream, nullptr}, plans}, program);
}

}  // namespace ltemimo::cuda

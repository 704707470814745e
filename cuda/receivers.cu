#include "cuda/run_stage.cuh"
#include "phy/launch.hpp"

namespace ltemimo::cuda {

void CudaLauncher::transmitters(const JobView& job) const { launch_transmitters(*this, job); }

void CudaLauncher::receivers(const JobView& job, const JobShape& shape) const { launch_receivers(*this, job, shape); }

}  // namespace ltemimo::cuda

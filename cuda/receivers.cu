#include "cuda/common_stages.cuh"

namespace ltemimo::cuda {

void CudaLauncher::transmitters(const JobView& job) const { launch_transmitters(*this, job); }

void CudaLauncher::receivers(const JobView& job, const JobShape& shape) const { launch_receivers(*this, job, shape); }

}  // namespace ltemimo::cuda

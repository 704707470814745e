#include "cuda/common_stages.cuh"

namespace ltemimo::cuda {

void CudaLauncher::measurements(const JobView& job, const JobShape& shape) const {
  launch_measurements(*this, job, shape);
}

}  // namespace ltemimo::cuda

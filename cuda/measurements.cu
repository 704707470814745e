#include "cuda/run_stage.cuh"
#include "phy/launch.hpp"

namespace ltemimo::cuda {

void CudaLauncher::measurements(const JobView& job, const JobShape& shape) const {
  launch_measurements(*this, job, shape);
}

}  // namespace ltemimo::cuda

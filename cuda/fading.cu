#include "cuda/common_stages.cuh"

namespace ltemimo::cuda {

void CudaLauncher::fading(const FadingView& view, Direction direction, const SampleList& list) const {
  launch_fading(*this, view, direction, list);
}

}  // namespace ltemimo::cuda

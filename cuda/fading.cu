#include "cuda/run_stage.cuh"
#include "phy/launch.hpp"

namespace ltemimo::cuda {

void CudaLauncher::fading(const FadingView& view, std::byte* input, int max_samples) const {
  launch_fading(*this, view, input, max_samples);
}

}  // namespace ltemimo::cuda

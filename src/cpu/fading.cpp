#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::fading(const FadingView& view, std::byte* input, int max_samples) const {
  launch_fading(*this, view, input, max_samples);
}

}  // namespace ltemimo

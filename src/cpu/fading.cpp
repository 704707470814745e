#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::fading(const FadingView& view, const FadingHeader* input) const {
  launch_fading(*this, view, input, input->samples);
}

}  // namespace ltemimo

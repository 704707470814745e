#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::fading(const ChannelView& channel, const FadingHeader* input) const {
  launch_fading(*this, channel, input, input->samples);
}

}  // namespace ltemimo

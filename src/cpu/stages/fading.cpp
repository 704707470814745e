#include "cpu/cpu_launcher.hpp"
#include "cpu/cpu_stages.hpp"
#include "phy/launch.hpp"

namespace ltemimo::LTEMIMO_INSTRUCTIONS {

void run_fading(ThreadPool& threads, const FadingView& view, std::byte* input, int max_samples) {
  launch_fading(CpuLauncher{threads}, view, input, max_samples);
}

}  // namespace ltemimo::LTEMIMO_INSTRUCTIONS

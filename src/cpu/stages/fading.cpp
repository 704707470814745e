#include "cpu/cpu_launcher.hpp"
#include "cpu/cpu_stages.hpp"
#include "phy/launch.hpp"

namespace ltemimo::LTEMIMO_INSTRUCTIONS {

void run_fading(ThreadPool& threads, const FadingView& view, Direction direction, const SampleList& list) {
  launch_fading(CpuLauncher{threads}, view, direction, list);
}

}  // namespace ltemimo::LTEMIMO_INSTRUCTIONS

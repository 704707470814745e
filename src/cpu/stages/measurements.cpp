#include "cpu/cpu_launcher.hpp"
#include "cpu/cpu_stages.hpp"
#include "phy/launch.hpp"

namespace ltemimo::LTEMIMO_INSTRUCTIONS {

void run_measurements(ThreadPool& threads, const JobView& job, const JobShape& shape) {
  launch_measurements(CpuLauncher{threads}, job, shape);
}

}  // namespace ltemimo::LTEMIMO_INSTRUCTIONS

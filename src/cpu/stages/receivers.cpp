#include "cpu/cpu_launcher.hpp"
#include "cpu/cpu_stages.hpp"
#include "phy/launch.hpp"

namespace ltemimo::LTEMIMO_INSTRUCTIONS {

void run_transmitters(ThreadPool& threads, const JobView& job) { launch_transmitters(CpuLauncher{threads}, job); }

void run_receivers(ThreadPool& threads, const JobView& job, const JobShape& shape) {
  launch_receivers(CpuLauncher{threads}, job, shape);
}

}  // namespace ltemimo::LTEMIMO_INSTRUCTIONS

#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::receivers(const JobView& job) const { launch_receivers(*this, job); }

}  // namespace ltemimo

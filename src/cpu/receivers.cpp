#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::receivers(const JobView& job, const JobShape& shape) const { launch_receivers(*this, job, shape); }

}  // namespace ltemimo

#include "cpu/cpu_launcher.hpp"
#include "phy/launch.hpp"

namespace ltemimo {

void CpuLauncher::measurements(const JobView& job, const JobShape& shape) const {
  launch_measurements(*this, job, shape);
}

}  // namespace ltemimo

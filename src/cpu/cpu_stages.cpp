#include "cpu/cpu_stages.hpp"

#include "core/pack.hpp"

namespace ltemimo {

CpuStages cpu_stages() {
#ifdef LTEMIMO_WITH_AVX2_STAGES
  if (uses_avx2())
    return {avx2::run_fading, avx2::run_transmitters, avx2::run_receivers, avx2::run_measurements, avx2::run_map};
#endif
  return {portable::run_fading, portable::run_transmitters, portable::run_receivers, portable::run_measurements,
          portable::run_map};
}

}  // namespace ltemimo

#pragma once

// On a GPU that the build has no machine code for, the driver compiles a whole file's kernels when it needs one, and
// those of all antennas take a minute. So the few for 4 ports and a user with 2 antennas have a file of their own.
// The driver check needs no others.

#include "cuda/run_stage.cuh"
#include "phy/launch.hpp"

#define LTEMIMO_COMMON_STAGES(start)                                               \
  start void CudaLauncher::run(const SumRays<float, 2, 4>&, int) const;            \
  start void CudaLauncher::run(const SumRays<float, 1, 4>&, int) const;            \
  start void CudaLauncher::run(const TransmitCovariance<float, 4, 2>&, int) const; \
  start void CudaLauncher::run(const TransmitCovariance<float, 1, 1>&, int) const; \
  start void CudaLauncher::run(const SumInterferenceByTile<2, 4>&, int) const;     \
  start void CudaLauncher::run(const SumInterferenceByCell<4, 1>&, int) const;     \
  start void CudaLauncher::run(const PostEqualiserSinr<float, 2, 4>&, int) const;  \
  start void CudaLauncher::run(const PostEqualiserSinr<float, 4, 1>&, int) const;  \
  start void CudaLauncher::run(const ReportCsi<float, 2, 4>&, int) const;          \
  start void CudaLauncher::run(const MeasureSrs<float, 4, 1>&, int) const;

namespace ltemimo::cuda {

LTEMIMO_COMMON_STAGES(extern template)

}  // namespace ltemimo::cuda

#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "core/stage.hpp"
#include "fading/strides.hpp"
#include "phy/job_view.hpp"

namespace ltemimo::cuda {

/// Runs stages with one thread block an item and one PRB or tap a thread. core/stage.hpp says what a launcher is.
struct CudaLauncher {
  using Real = float;

  cudaStream_t stream;
  cublasHandle_t blas;       ///< Bound to the stream. Null if only small matrices are multiplied.
  unsigned drops = 1;        ///< Each has a row of the grid. See `PerDrop`.
  int filling_priority = 0;  ///< Of the kernels that fill the GPU. 0 is the lowest, and they count down.

  /// Defined in run_stage.cuh.
  template <class Stage>
  void run(const Stage& stage, int max_items) const;

  void multiply(const MatrixProduct& product) const;

  // These are instantiated in a file each, so that they compile side by side.
  void fading(const FadingView& view, Direction direction, const SampleList& list) const;
  void transmitters(const JobView& job) const;
  void receivers(const JobView& job, const JobShape& shape) const;
  void measurements(const JobView& job, const JobShape& shape) const;
};

}  // namespace ltemimo::cuda

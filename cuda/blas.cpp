#include "cuda/blas.hpp"

#include <fmt/format.h>

#include <ltemimo/errors.hpp>

#include "cuda/cuda_launcher.hpp"
#include "cuda/small_kernels.hpp"

namespace ltemimo::cuda {
namespace {

void require_blas(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw DeviceError{fmt::format("cuBLAS failed while {}: {}.", action, libraries().blas_status_text(status))};
}

}  // namespace

Blas::Blas(cudaStream_t stream) {
  const std::scoped_lock held{recording_lock()};
  cublasHandle_t handle = nullptr;
  require_blas(libraries().blas_create(&handle), "starting");
  handle_.reset(handle);
  require_blas(libraries().blas_set_stream(handle, stream), "binding a stream");
  require_blas(libraries().blas_set_workspace(handle, workspace_.get(), workspace_bytes), "binding a workspace");
}

void CudaLauncher::multiply(const MatrixProduct& product) const {
  if (blas == nullptr) return enqueue_product(product, drops, stream);
  // cuBLAS stores columns, so it sees each matrix transposed: result^T = right^T left^T.
  const float one = 1;
  const float zero = 0;
  const std::int64_t rows = product.rows;
  const std::int64_t inner = product.inner;
  // One call for all drops might add up in another order than each would alone.
  for (unsigned drop = 0; drop < drops; ++drop) {
    require_blas(libraries().blas_multiply(blas, CUBLAS_OP_N, CUBLAS_OP_N, product.cols, product.rows, product.inner,
                                           &one, product.right.of(drop), product.cols, inner * product.cols,
                                           product.left.of(drop), product.inner, rows * inner, &zero,
                                           product.result.of(drop), product.cols, rows * product.cols, product.count),
                 "summing distant interference");
  }
}

}  // namespace ltemimo::cuda

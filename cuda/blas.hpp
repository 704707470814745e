#pragma once

#include "cuda/libraries.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

/// cuBLAS for one stream. With a handle and a workspace of its own, its results do not depend on what else is running,
/// and it allocates nothing later.
class Blas {
 public:
  static constexpr std::size_t workspace_bytes = std::size_t{4} << 20;

  explicit Blas(cudaStream_t stream);

  [[nodiscard]] cublasHandle_t handle() const { return handle_.get(); }

 private:
  struct Destroy {
    void operator()(cublasHandle_t handle) const noexcept {
      const std::scoped_lock held{recording_lock()};
      libraries().blas_destroy(handle);
    }
  };

  DeviceBuffer workspace_ = allocate_device(workspace_bytes);
  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace ltemimo::cuda

#pragma once

// cuBLAS and cuFFT are opened when a GPU is first used, so that a program starts on a machine that lacks them.

#include <cublas_v2.h>
#include <cufft.h>

namespace ltemimo::cuda {

struct Libraries {
  decltype(&cublasCreate_v2) blas_create;
  decltype(&cublasDestroy_v2) blas_destroy;
  decltype(&cublasSetStream_v2) blas_set_stream;
  decltype(&cublasSetWorkspace_v2) blas_set_workspace;
  decltype(&cublasSgemmStridedBatched) blas_multiply;
  decltype(&cublasGetStatusString) blas_status_text;
  decltype(&cufftPlan1d) fft_plan;
  decltype(&cufftDestroy) fft_destroy;
  decltype(&cufftSetStream) fft_set_stream;
  decltype(&cufftExecC2C) fft_run;
};

/// @throws DeviceError naming one that cannot be opened.
[[nodiscard]] const Libraries& libraries();

}  // namespace ltemimo::cuda

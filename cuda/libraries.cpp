#include "cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <ltemimo/errors.hpp>

#include "cuda/cuda_executor.hpp"

namespace ltemimo::cuda {
namespace {

void* or_refuse(void* found) {
  if (found != nullptr) return found;
  throw DeviceError{
      fmt::format("A library of the CUDA toolkit cannot be used: {}. Install it, or add its folder to LD_LIBRARY_PATH.",
                  dlerror())};
}

template <class Function>
void find_function(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(or_refuse(dlsym(library, name)));
}

Libraries open_both() {
  void* blas = or_refuse(dlopen(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(), RTLD_NOW));
  void* fft = or_refuse(dlopen(fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR).c_str(), RTLD_NOW));
  Libraries found{};
  find_function(blas, "cublasCreate_v2", found.blas_create);
  find_function(blas, "cublasDestroy_v2", found.blas_destroy);
  find_function(blas, "cublasSetStream_v2", found.blas_set_stream);
  find_function(blas, "cublasSetWorkspace_v2", found.blas_set_workspace);
  find_function(blas, "cublasSgemmStridedBatched", found.blas_multiply);
  find_function(blas, "cublasGetStatusString", found.blas_status_text);
  find_function(fft, "cufftPlan1d", found.fft_plan);
  find_function(fft, "cufftDestroy", found.fft_destroy);
  find_function(fft, "cufftSetStream", found.fft_set_stream);
  find_function(fft, "cufftExecC2C", found.fft_run);
  return found;
}

}  // namespace

const Libraries& libraries() {
  static const Libraries opened = open_both();
  return opened;
}

void open_libraries() { std::ignore = libraries(); }

}  // namespace ltemimo::cuda

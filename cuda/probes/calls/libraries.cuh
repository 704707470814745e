#pragma once

// The handles, plans and calls of cuBLAS, cuFFT and cuRAND.

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include <cmath>

#include "cuda/probes/calls/tour.cuh"

namespace calls {

inline const std::string blas = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
inline const std::string fft = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
inline const std::string rng = "libcurand.so." + std::to_string(CURAND_VER_MAJOR);

/// Fills `device` with one number, and `other_device` with zeros.
inline void fill_input(Tour& tour, float value) {
  std::fill_n(reinterpret_cast<float*>(tour.pinned), Tour::bytes / sizeof(float), value);
  UNTIMED(cudaMemcpyAsync, tour.device, tour.pinned, Tour::bytes, cudaMemcpyHostToDevice, tour.stream);
  UNTIMED(cudaMemsetAsync, tour.other_device, 0, Tour::bytes, tour.stream);
  settle(tour);
}

inline const float* read_output(Tour& tour) {
  UNTIMED(cudaMemcpyAsync, tour.pinned, tour.other_device, Tour::bytes, cudaMemcpyDeviceToHost, tour.stream);
  settle(tour);
  return reinterpret_cast<const float*>(tour.pinned);
}

inline void blas_handles(Tour& tour) {
  cublasHandle_t handle = nullptr;
  TIME_IN(blas, cublasCreate, &handle);
  TIME_IN(blas, cublasDestroy, handle);
}

inline void blas_calls(Tour& tour) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) TIME_IN(blas, cublasCreate, &handle);
  constexpr int n = 8;
  constexpr cublasOperation_t as_is = CUBLAS_OP_N;
  const auto* in = reinterpret_cast<const float*>(tour.device);
  auto* out = reinterpret_cast<float*>(tour.other_device);
  const float one = 1;
  const float zero = 0;
  float dot = 0;
  fill_input(tour, 2);
  TIME_IN(blas, cublasSetStream, handle, tour.stream);
  TIME_IN(blas, cublasSetPointerMode, handle, CUBLAS_POINTER_MODE_HOST);
  TIME_IN(blas, cublasSetMathMode, handle, CUBLAS_DEFAULT_MATH);
  TIME_IN(blas, cublasSgemm, handle, as_is, as_is, n, n, n, &one, in, n, in, n, &zero, out, n);
  Tour::expect(read_output(tour)[n * n - 1] == 2 * 2 * n, "cublasSgemm has given a wrong product.");
  TIME_IN(blas, cublasSdot, handle, n, in, 1, in, 1, &dot);
  Tour::expect(dot == 2 * 2 * n, "cublasSdot has given a wrong product.");
  settle(tour);
  TIME_IN(blas, cublasSgemmStridedBatched, handle, as_is, as_is, n, n, n, &one, in, n, n * n, in, n, n * n, &zero, out,
          n, n * n, 2);
  TIME_IN(blas, cublasSgemv, handle, as_is, n, n, &one, in, n, in, 1, &zero, out, 1);
  TIME_IN(blas, cublasSaxpy, handle, n, &one, in, 1, out, 1);
  TIME_IN(blas, cublasSscal, handle, n, &one, out, 1);
  TIME_IN(blas, cublasSetWorkspace, handle, nullptr, 0);
}

inline void fft_calls(Tour& tour) {
  static cufftHandle plans[3];
  static float level = 0;
  constexpr int n = 64;
  if (level++ == 0) {
    const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R};
    for (int i = 0; i < 3; ++i) TIME_IN(fft, cufftPlan1d, &plans[i], n, types[i], 1);
  }
  auto* in = reinterpret_cast<cufftComplex*>(tour.device);
  auto* out = reinterpret_cast<cufftComplex*>(tour.other_device);
  fill_input(tour, level);
  for (const cufftHandle plan : plans) TIME_IN(fft, cufftSetStream, plan, tour.stream);
  TIME_IN(fft, cufftExecC2C, plans[0], in, out, CUFFT_FORWARD);
  Tour::expect(std::abs(read_output(tour)[0] / (n * level) - 1) < 1e-4F,
               "cufftExecC2C has given a wrong transform, with a plan that is used again and again.");
  TIME_IN(fft, cufftExecR2C, plans[1], &in->x, out);
  TIME_IN(fft, cufftExecC2R, plans[2], out, &in->x);
}

inline void fft_plans(Tour& tour) {
  int n = 64;
  std::size_t size = 0;
  cufftHandle plans[4] = {};
  TIME_IN(fft, cufftPlan1d, &plans[0], n, CUFFT_C2C, 1);
  TIME_IN(fft, cufftPlan2d, &plans[1], 1, n, CUFFT_C2C);  // More rows take twice as long, which hides a stall.
  TIME_IN(fft, cufftPlanMany, &plans[2], 1, &n, nullptr, 1, n, nullptr, 1, n, CUFFT_C2C, 2);
  TIME_IN(fft, cufftCreate, &plans[3]);
  TIME_IN(fft, cufftMakePlan1d, plans[3], n, CUFFT_C2C, 1, &size);
  TIME_IN(fft, cufftGetSize, plans[3], &size);
  for (const cufftHandle plan : plans) TIME_IN(fft, cufftDestroy, plan);
}

inline void random_numbers(Tour& tour) {
  curandGenerator_t generator = nullptr;
  constexpr int n = 256;
  auto* out = reinterpret_cast<float*>(tour.other_device);
  fill_input(tour, 0);
  TIME_IN(rng, curandCreateGenerator, &generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  TIME_IN(rng, curandSetStream, generator, tour.stream);
  TIME_IN(rng, curandSetPseudoRandomGeneratorSeed, generator, 1);
  TIME_IN(rng, curandSetGeneratorOffset, generator, 0);
  TIME_IN(rng, curandGenerateSeeds, generator);
  launch_nothing(tour, tour.stream);
  TIME_IN(rng, curandGenerateUniform, generator, out, n);
  const float* drawn = read_output(tour);
  Tour::expect(std::all_of(drawn, drawn + n, [](float each) { return each > 0 && each <= 1; }),
               "curandGenerateUniform has given numbers outside (0, 1].");
  TIME_IN(rng, curandGenerateNormal, generator, out, n, 0, 1);
  TIME_IN(rng, curandGenerate, generator, reinterpret_cast<unsigned*>(out), n);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  TIME_IN(rng, curandDestroyGenerator, generator);
}

}  // namespace calls

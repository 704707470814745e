#pragma once

#include <cufft.h>

#include <map>

#include "link/ofdm.hpp"

namespace ltemimo::cuda {

/// One stream's cuFFT plans. Each is made in the stream's first run, before any graph is recorded.
class FftPlans {
 public:
  FftPlans() = default;
  FftPlans(const FftPlans&) = delete;
  FftPlans& operator=(const FftPlans&) = delete;
  ~FftPlans();

  void run(const chain::Transform& work, cudaStream_t stream);

 private:
  std::map<std::pair<int, int>, cufftHandle> plans_;  // By length and count.
};

}  // namespace ltemimo::cuda

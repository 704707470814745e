#pragma once

#include "cuda/radio_kernels.hpp"
#include "engine/readout.hpp"

namespace ltemimo::cuda {

class CudaReadout final : public Readout {
 public:
  /// They must outlive it.
  explicit CudaReadout(RadioKernels& kernels) : kernels_{kernels} {}

  void observe_macs(Observation& observation) override;
  [[nodiscard]] DeviceObservation observe(const Observation& of_host, bool adds_macs) override;
  [[nodiscard]] DeviceChannelMatrices channels(const LinkRequests& requests) override;

 private:
  void reserve(std::size_t bytes);

  RadioKernels& kernels_;
  int device_ = kernels_.memory().device();
  // Scratch of one size on both sides.
  std::size_t reserved_bytes_ = 0;
  PinnedBuffer pinned_;
  DeviceBuffer scratch_;
};

}  // namespace ltemimo::cuda

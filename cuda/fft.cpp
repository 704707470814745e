#include "cuda/fft.hpp"

#include <fmt/format.h>

#include <ltemimo/errors.hpp>
#include "cuda/libraries.hpp"

namespace ltemimo::cuda {
namespace {

void require_fft(cufftResult status, const char* action) {
  if (status != CUFFT_SUCCESS)
    throw DeviceError{fmt::format("cuFFT failed while {}, with status {}.", action, static_cast<int>(status))};
}

}  // namespace

FftPlans::~FftPlans() {
  for (const auto& entry : plans_) libraries().fft_destroy(entry.second);
}

void FftPlans::run(const chain::Transform& work, cudaStream_t stream) {
  const std::pair shape{work.length, work.each * work.capacity};
  if (!plans_.contains(shape)) {
    cufftHandle plan{};
    require_fft(libraries().fft_plan(&plan, shape.first, CUFFT_C2C, shape.second), "planning");
    plans_[shape] = plan;
    require_fft(libraries().fft_set_stream(plan, stream), "binding a stream");
  }
  auto* data = reinterpret_cast<cufftComplex*>(work.data);
  require_fft(libraries().fft_run(plans_[shape], data, data, work.inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
              "transforming");
}

}  // namespace ltemimo::cuda

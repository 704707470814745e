#include "link/fourier.hpp"

#include <algorithm>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace ltemimo::chain {

void transform_on_host(Complex<float>* data, int length, int count, bool inverse) {
  thread_local Eigen::FFT<float> plans{{}, Eigen::FFT<float>::Unscaled};
  thread_local std::vector<std::complex<float>> input;
  auto* values = reinterpret_cast<std::complex<float>*>(data);
  for (int i = 0; i < count; ++i, values += length) {
    input.assign(values, values + length);
    inverse ? plans.inv(values, input.data(), length) : plans.fwd(values, input.data(), length);
  }
}

}  // namespace ltemimo::chain

#pragma once

// Random numbers inside stages: cuRAND's Philox4x32-10 on the GPU, and the same function on the CPU.

#ifdef __CUDACC__
#include <curand_philox4x32_x.h>
#endif

#include "core/complex.hpp"
#include "core/random.hpp"

namespace ltemimo::chain {

/// The numbers of a `RandomStream` with the same arguments, in any order.
struct Draws {
  DropSeed seed;
  int first;
  int second;

  /// Words 4 `index` to 4 `index` + 3.
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::array<std::uint32_t, 4> words(Purpose purpose, int index) const {
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    const std::uint32_t kind = word(seed.drop) << 8 | word(purpose);
#ifdef __CUDA_ARCH__
    const uint4 drawn =
        curand_Philox4x32_10({word(index), kind, word(first), word(second)}, {word(seed.seed), word(seed.seed >> 32)});
    return {drawn.x, drawn.y, drawn.z, drawn.w};
#else
    return philox({word(index), kind, word(first), word(second)}, static_cast<std::uint64_t>(seed.seed));
#endif
  }

  /// Complex normal noise of unit power, by Box and Muller: samples `index` onwards, one in each lane.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> noise(int index) const {
    constexpr int lanes = Lanes<Real>::count;
    float uniform[lanes];
    std::uint32_t phase[lanes];
    std::array<std::uint32_t, 4> drawn{};
    for (int i = 0; i < lanes; ++i) {
      const bool odd = (index + i) % 2 != 0;
      if (i == 0 || !odd) drawn = words(Purpose::link_noise, (index + i) / 2);
      uniform[i] = (static_cast<float>(odd ? drawn[2] : drawn[0]) + 0.5F) * 0x1p-32F;
      phase[i] = odd ? drawn[3] : drawn[1];
    }
    const Real power = at_least(binary_log(Lanes<Real>::load(uniform)) * -std::numbers::ln2_v<float>, Real{0.0F});
    return phasor(to_turns(Lanes<Real>::load(phase))) * square_root(power);
  }
};

}  // namespace ltemimo::chain

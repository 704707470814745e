#pragma once

#include "lte/mcs.hpp"

namespace ltemimo {

/// A value for QPSK, 16QAM, 64QAM and 256QAM.
struct alignas(16) PerModulation {
  float of[modulation_count];

  LTEMIMO_HOST_DEVICE void add(const PerModulation& other, float weight) {
    LTEMIMO_UNROLL
    for (int m = 0; m < modulation_count; ++m) of[m] += weight * other.of[m];
  }
};

/// The mutual information of one coded bit under Gray-mapped bit-interleaved coded modulation on AWGN, 0 to 1.
struct InformationTable {
  static constexpr int points_per_octave = 12;
  static constexpr int lowest_octave = -10;  ///< -30 dB
  static constexpr int points = 256;         ///< Up to 34 dB.

  PerModulation rows[points];

  [[nodiscard]] LTEMIMO_HOST_DEVICE PerModulation at_log2(float log2_sinr) const {
    const float position = at_most((log2_sinr - lowest_octave) * points_per_octave, points - 1);
    PerModulation information{};
    if (position < 0) {
      information.add(rows[0], binary_exp(log2_sinr - lowest_octave));  // Down here it is proportional to the SINR.
    } else {
      const int row = static_cast<int>(at_most(position, points - 2));
      const float above = position - static_cast<float>(row);
      information.add(rows[row], 1 - above);
      information.add(rows[row + 1], above);
    }
    return information;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE PerModulation at(float sinr_linear) const {
    return at_log2(binary_log(at_least(sinr_linear, 1e-20F)));
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE float at(float sinr_linear, int modulation) const {
    // Selected, not indexed, so that the four stay in registers.
    const PerModulation all = at(sinr_linear);
    float chosen = all.of[0];
    LTEMIMO_UNROLL
    for (int m = 1; m < modulation_count; ++m) chosen = m == modulation ? all.of[m] : chosen;
    return chosen;
  }

  /// The inverse of `at_log2` for one modulation.
  [[nodiscard]] float log2_sinr_for(int modulation, float information) const;
};

[[nodiscard]] const InformationTable& information_table();

}  // namespace ltemimo

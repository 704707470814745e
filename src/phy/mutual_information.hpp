#pragma once

#include <algorithm>
#include "core/portable_math.hpp"
#include "core/search.hpp"
#include "lte/mcs.hpp"

namespace ltemimo {

/// A value for QPSK, 16QAM, 64QAM and 256QAM.
struct alignas(16) PerModulation {
  float of[modulation_count];

  /// Selected, not indexed, so that the four stay in registers.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float at(int modulation) const {
    float chosen = of[0];
    LTEMIMO_UNROLL
    for (int m = 1; m < modulation_count; ++m) chosen = m == modulation ? of[m] : chosen;
    return chosen;
  }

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
      information.add(rows[0], portable_exp2(log2_sinr - lowest_octave));  // Down here it is proportional to the SINR.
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
    return at(sinr_linear).at(modulation);
  }

  /// The inverse of `at_log2` for one modulation.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float log2_sinr_for(int modulation, float information) const {
    const auto value = [&](const PerModulation& row) { return row.of[modulation]; };
    if (information <= value(rows[0]))
      return lowest_octave + portable_log2(std::max(information, 1e-20F) / value(rows[0]));
    const float reachable = std::min(information, value(rows[points - 1]));
    const PerModulation* above = rows + first_failing(points, [&](int row) { return value(rows[row]) < reachable; });
    const float shortfall = std::max(value(*above) - information, 0.0F) / (value(*above) - value(above[-1]));
    return lowest_octave + (static_cast<float>(above - rows) - shortfall) / points_per_octave;
  }
};

[[nodiscard]] const InformationTable& information_table();

}  // namespace ltemimo

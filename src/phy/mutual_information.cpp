#include "phy/mutual_information.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ltemimo {
namespace {

/// Each axis of a square QAM is a Gray-mapped PAM, which loses E[log2(p(y) / p(y and the bit that was sent))] of each
/// bit. The expectation over the noise is a trapezoid sum, and by symmetry half of the levels are enough.
double bit_information(int bits_per_axis, double snr_linear) {
  constexpr int steps = 24;
  constexpr double step_sigmas = 0.25;
  const int levels = 1 << bits_per_axis;
  const double spacing_sigmas = 2 * std::sqrt(3 * snr_linear / (levels * levels - 1));
  const auto gray = [](int level) { return level ^ (level >> 1); };
  double lost = 0;
  double total_weight = 0;
  for (int sent = 0; sent < levels / 2; ++sent) {
    for (int step = -steps; step <= steps; ++step) {
      double all = 0;
      double weight = 0;
      std::array<double, modulation_count> agreeing{};
      for (int level = 0; level < levels; ++level) {
        const double distance = (sent - level) * spacing_sigmas + step * step_sigmas;
        if (std::abs(distance) > 2 * steps * step_sigmas) continue;  // Lost in the rounding of the sums.
        const double likelihood = std::exp(-distance * distance / 2);
        all += likelihood;
        if (level == sent) weight = likelihood;
        for (int bit = 0; bit < bits_per_axis; ++bit) {
          if (((gray(level) ^ gray(sent)) >> bit & 1) == 0) agreeing[bit] += likelihood;
        }
      }
      double ratio = 1;
      for (int bit = 0; bit < bits_per_axis; ++bit) ratio *= all / agreeing[bit];
      lost += weight * std::log2(ratio);
      total_weight += weight;
    }
  }
  return 1 - lost / total_weight / bits_per_axis;
}

}  // namespace

const InformationTable& information_table() {
  static const InformationTable table = [] {
    InformationTable made{};
    for (int row = 0; row < InformationTable::points; ++row) {
      const double snr = std::exp2(InformationTable::lowest_octave + 1.0 * row / InformationTable::points_per_octave);
      for (int m = 0; m < modulation_count; ++m) made.rows[row].of[m] = static_cast<float>(bit_information(m + 1, snr));
    }
    return made;
  }();
  return table;
}

}  // namespace ltemimo

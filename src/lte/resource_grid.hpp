#pragma once

// Where data and reference signals lie in an FDD subframe with the normal cyclic prefix, in the cell of identity 0.

#include <complex>
#include <cstdint>
#include <vector>

#include "lte/carrier.hpp"

namespace ltemimo {

inline constexpr int subframes_per_frame = 10;

/// c(0) onwards, TS 36.211 §7.2: bit n is bit n % 32 of word n / 32.
[[nodiscard]] std::vector<std::uint32_t> gold_words(std::uint32_t c_init, int bits);

struct ResourceElement {
  int symbol;
  int subcarrier;  ///< From the lower band edge.
};

/// In the order that they are filled, TS 36.211 §6.3.5.
[[nodiscard]] std::vector<ResourceElement> pdsch_places(const Carrier& carrier, PrbSet prbs, int subframe, int ports,
                                                        int control_symbols);

inline constexpr int crs_spacing = 6;

/// The lowest element of a port's CRS in each symbol that has one, TS 36.211 §6.10.1.2.
[[nodiscard]] std::vector<ResourceElement> crs_starts(int port);

/// TS 36.211 §6.10.1.1, over the carrier. It is the same on every port.
[[nodiscard]] std::vector<std::complex<float>> crs_sequence(int prbs, int subframe, int symbol);

inline constexpr int dmrs_symbols[]{3, 10};

/// TS 36.211 §5.5.2.1.1, with no hopping and a cyclic-shift field of 0. `slot` counts through the frame.
[[nodiscard]] std::vector<std::complex<float>> dmrs_sequence(int prbs, int slot, int layer);

}  // namespace ltemimo

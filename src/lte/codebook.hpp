#pragma once

#include "core/matrix.hpp"

namespace ltemimo {

inline constexpr int max_ports = 4;
inline constexpr int max_precoders = 16;

/// The closed-loop precoders of one number of ports, TS 36.211 §6.3.4.2.3. Rows are ports and columns layers, with
/// zeros beyond them, and W^H W = I / rank.
struct Codebook {
  Matrix<float, max_ports, max_ports> precoders[max_ports][max_precoders];  ///< [rank - 1][PMI]
  int first_pmi[max_ports];                                                 ///< [rank - 1]
  int pmi_count[max_ports];
};

/// For 1, 2 or 4 ports, at index ports / 2.
using Codebooks = Codebook[3];

[[nodiscard]] const Codebooks& downlink_codebooks();

}  // namespace ltemimo

#pragma once

#include <span>

#include "core/matrix.hpp"

namespace ltemimo {

inline constexpr int max_ports = 8;
inline constexpr int max_group_precoders = 16;

/// One layer's weight on each port, with zeros beyond the ports.
struct alignas(16) PrecoderColumn {
  Complex<float> at[max_ports];
};

/// The precoders of one rank. Each is `rank` columns in a row of `precoder_columns`, and has a power of at most 1.
struct PrecoderSet {
  int first_column = 0;  ///< Of PMI 0.
  int first_pmi = 0;
  int groups = 0;      ///< A report's PMIs come from one group: on 8 ports, those that share i1.
  int group_size = 0;  ///< PMI = `first_pmi` + group x this + the index within the group.
  /// Open loop has only PMI 0, and goes round this many precoders from one resource element to the next.
  int phases = 1;
  /// Transmit diversity sends each symbol through two precoders, which the receiver combines. Each phase has both.
  int branches = 1;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int turns() const { return phases * branches; }
  [[nodiscard]] int last_pmi() const { return first_pmi + groups * group_size - 1; }
};

struct Codebook {
  PrecoderSet of_rank[max_ports];  ///< [rank - 1]

  /// Where a precoder starts in `precoder_columns`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int column(int rank, int pmi, int turn = 0) const {
    return of_rank[rank - 1].first_column + (pmi + turn) * rank;
  }
};

enum class Precoding {
  closed_loop,  ///< TS 36.211 §6.3.4.2.3, and on 8 ports TS 36.213 §7.2.4.
  open_loop,    ///< Transmit diversity at rank 1 (TS 36.211 §6.3.4.3), and large-delay CDD above it (§6.3.4.2.2).
  uplink,       ///< TS 36.211 §5.3.3A.2
};

/// Only the closed loop has 8 ports.
[[nodiscard]] const Codebook& codebook(Precoding precoding, int ports);

/// Of every codebook. Up to `max_ports` columns may be read from the start of any precoder.
[[nodiscard]] std::span<const PrecoderColumn> precoder_columns();

/// 0 to 3 for 1, 2, 4 and 8.
LTEMIMO_HOST_DEVICE int port_order(int ports) { return lowest_bit(ports); }
inline constexpr int port_orders = 4;

}  // namespace ltemimo

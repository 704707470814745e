#pragma once

#include <array>
#include <cstdint>
#include <ltemimo/prb_set.hpp>
#include <optional>

#pragma GCC visibility push(default)
namespace ltemimo {

/// A transmission time interval: one subframe of 1 ms, counted from 0 at the start of the warm-up.
using Tti = std::int64_t;

enum class Direction { downlink, uplink };

inline constexpr int max_codewords = 2;  ///< TS 36.211 §6.3.3
inline constexpr int max_subbands = 13;  ///< 100 PRB in subbands of 8, TS 36.213 Table 7.2.1-3

/// One value for each CSI subband, from the lower band edge. Its length and its element type may grow.
using PerSubband = std::array<std::uint8_t, max_subbands>;

/// One transmission between a user and its serving cell.
struct Grant {
  int user = 0;
  int carrier = 0;  ///< 0 is the primary one.
  PrbSet prbs{};
  int rank = 1;      ///< Layers. Two or more carry two codewords.
  PerSubband pmi{};  ///< See `CsiReport`. An uplink grant has one PMI in all its subbands.
  std::array<int, max_codewords> mcs{};
  /// Over all the grant's PRBs. Unset: the cell's even share in the downlink, power control in the uplink.
  std::optional<double> power_dbm{};
  /// Of two codewords, sends just this one, as for a retransmission: on its own layers.
  /// In the downlink they take all the power.
  std::optional<int> only_codeword{};

  [[nodiscard]] constexpr bool sends(int codeword) const {
    return (codeword == 0 || rank > 1) && only_codeword.value_or(codeword) == codeword;
  }
};

/// What a user reports of its downlink, TS 36.213 §7.2. In wideband modes every subband repeats the wideband value.
/// A PMI is the index in the codebook of its rank: on 8 ports, i1 x the count of i2 + i2. The open loop has only 0.
struct CsiReport {
  int user = 0;
  int rank = 1;
  int wideband_pmi = 0;
  std::array<int, max_codewords> wideband_cqi{};  ///< 0 (out of range) to 15
  PerSubband pmi{};
  std::array<PerSubband, max_codewords> cqi{};
};

/// The largest count of at most `prbs` that an uplink grant may have: 2^a 3^b 5^c, TS 36.211 §5.3.3. 0 if `prbs` < 1.
[[nodiscard]] int legal_uplink_prbs(int prbs);

}  // namespace ltemimo
#pragma GCC visibility pop

#pragma once

#include <ltemimo/radio.hpp>

#include "core/id_array.hpp"

namespace ltemimo {

/// As in `Candidate` and `Grant`.
struct UeCsi {
  PerSubband pmi{};
  std::uint8_t rank = 1;
  std::uint8_t full_power_prbs = 0;
  std::uint8_t useful_prbs = 0;
};

/// The latest CSI reports or soundings (SRS) of one subframe set. See `CsiStore`.
struct CsiState {
  IdArray<UeSlot, UeCsi> ues;
  IdTable<UeSlot, float> bits_per_prb;  ///< [PRB], padded in the uplink.
  // The downlink's.
  IdArray<UeSlot, std::array<PerSubband, max_codewords>> cqi;
  // The uplink's.
  IdTable<UeSlot, float> sinr_per_mw;        ///< [codeword][padded PRB]
  IdArray<UeSlot, float> interference_loss;  ///< SNR / SINR
};

}  // namespace ltemimo

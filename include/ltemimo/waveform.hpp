#pragma once

// The stages of TS 36.211 between coded bits and samples, one by one, on the calling thread. Each function throws
// `InputError` for a size or a value that LTE does not have.

#include <complex>
#include <ltemimo/coding.hpp>

#pragma GCC visibility push(default)
namespace ltemimo {

using Symbols = std::vector<std::complex<float>>;
using SymbolSpan = std::span<const std::complex<float>>;

/// The uplink's channel interleaver with no control information, TS 36.212 §5.2.2.8. `unit_bits` is N_L Qm.
[[nodiscard]] Bits interleave_uplink(BitSpan coded, int unit_bits, int data_symbols = 12);

/// The first values of c(n), §7.2. To scramble is to add them modulo 2.
[[nodiscard]] Bits gold_sequence(std::uint32_t c_init, int length);

/// QPSK to 256QAM at unit power, §7.1.
[[nodiscard]] Symbols modulate(BitSpan bits, int bits_per_symbol);

/// Max-log LLRs. There is one power of noise for each symbol, or one for all.
[[nodiscard]] std::vector<float> demodulate(SymbolSpan symbols, int bits_per_symbol,
                                            std::span<const float> noise_power);

/// The uplink's unitary DFT of each `subcarriers` symbols in turn, §5.3.3, and its inverse.
[[nodiscard]] Symbols spread_uplink(SymbolSpan symbols, int subcarriers);
[[nodiscard]] Symbols despread_uplink(SymbolSpan symbols, int subcarriers);

/// The downlink's layer mapping and precoding in modes 1 to 4, §6.3.3 and §6.3.4. `symbols` go round `layers`, of which
/// transmit diversity has 1. The result has each port's.
[[nodiscard]] std::vector<Symbols> precode(SymbolSpan symbols, int transmission_mode, int ports, int layers,
                                           int pmi = 0);

/// One subframe's samples, §6.12 and §5.6. `grid` has 14 symbols of every subcarrier, from the lower band edge; the
/// uplink's has been spread. A sample has the power of a full grid's elements, times the share of the bins in use.
[[nodiscard]] Symbols ofdm_modulate(SymbolSpan grid, Direction direction, double bandwidth_mhz);
[[nodiscard]] Symbols ofdm_demodulate(SymbolSpan samples, Direction direction, double bandwidth_mhz);

}  // namespace ltemimo
#pragma GCC visibility pop

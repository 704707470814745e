#include <ltemimo/waveform.hpp>

#include "link/air_view.hpp"
#include "link/fourier.hpp"
#include "link/link_format.hpp"
#include "link/require.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

Complex<float> inner(std::complex<float> z) { return {z.real(), z.imag()}; }
std::complex<float> standard(Complex<float> z) { return {z.re, z.im}; }

chain::Ofdm ofdm_of(Direction direction, double bandwidth_mhz) {
  if (const Rule rule{.choices = rules::bandwidths_mhz}; !rule.allows(bandwidth_mhz))
    throw InputError{fmt::format("The bandwidth is {} MHz. Use {}.", bandwidth_mhz, rule.describe())};
  return chain::Ofdm::of(direction, make_carrier(bandwidth_mhz));
}

Symbols transformed(SymbolSpan symbols, int subcarriers, bool inverse) {
  const int legal = subcarriers_per_prb * std::max(legal_uplink_prbs(subcarriers / subcarriers_per_prb), 1);
  if (subcarriers != legal)
    throw InputError{fmt::format("The uplink cannot have {} subcarriers. It can have {}.", subcarriers, legal)};
  chain::require_multiple("symbols", symbols.size(), subcarriers);
  std::vector<Complex<float>> values(symbols.size());
  std::ranges::transform(symbols, values.begin(), inner);
  chain::transform_on_host(values.data(), subcarriers, static_cast<int>(values.size() / subcarriers), inverse);
  Symbols result(values.size());
  std::ranges::transform(values, result.begin(),
                         [&](Complex<float> z) { return standard(z) / std::sqrt(static_cast<float>(subcarriers)); });
  return result;
}

}  // namespace

Symbols spread_uplink(SymbolSpan symbols, int subcarriers) { return transformed(symbols, subcarriers, false); }
Symbols despread_uplink(SymbolSpan symbols, int subcarriers) { return transformed(symbols, subcarriers, true); }

Bits interleave_uplink(BitSpan coded, int unit_bits, int data_symbols) {
  require_range("The number of bits in a unit", unit_bits, 1, 32);
  require_range("The number of data symbols", data_symbols, 1, chain::uplink_data_symbols);
  require_range("The number of coded bits", coded.size(), 0, 2'000'000);
  chain::require_multiple("coded bits", coded.size(), unit_bits * data_symbols);
  const int units = static_cast<int>(coded.size()) / unit_bits;
  const chain::Codeword word{0, 0, unit_bits, 1, units / data_symbols, data_symbols};
  Bits sent(coded.size());
  for (int unit = 0; unit < units; ++unit)
    std::copy_n(&coded[word.source(unit, 0) * unit_bits], unit_bits, &sent[unit * unit_bits]);
  return sent;
}

Bits gold_sequence(std::uint32_t c_init, int length) {
  require_range("c_init", c_init, 0, 0x7FFFFFFF);
  require_range("The sequence's length", length, 0, 1 << 30);
  const std::vector<std::uint32_t> words = gold_words(c_init, length);
  Bits sequence(length);
  for (int n = 0; n < length; ++n) sequence[n] = words[n / 32] >> n % 32 & 1U;
  return sequence;
}

Symbols modulate(BitSpan bits, int bits_per_symbol) {
  chain::require_modulation(bits_per_symbol);
  chain::require_multiple("bits", bits.size(), bits_per_symbol);
  chain::require_bits(bits);
  Symbols symbols;
  for (std::size_t first = 0; first < bits.size(); first += bits_per_symbol)
    symbols.push_back(standard(chain::qam_symbol(bits_per_symbol, [&](int i) { return int{bits[first + i]}; })));
  return symbols;
}

std::vector<float> demodulate(SymbolSpan symbols, int bits_per_symbol, std::span<const float> noise_power) {
  chain::require_modulation(bits_per_symbol);
  if (noise_power.size() != 1) chain::require_count("powers of noise", noise_power.size(), symbols.size());
  for (const float power : noise_power) require_range("The noise's power", power, 1e-20F, 1e20F);
  std::vector<float> llrs(symbols.size() * bits_per_symbol);
  for (std::size_t n = 0; n < symbols.size(); ++n) {
    chain::demap(bits_per_symbol, inner(symbols[n]), 1 / noise_power[n % noise_power.size()],
                 [&](int i, float llr) { llrs[n * bits_per_symbol + i] = llr; });
  }
  return llrs;
}

std::vector<Symbols> precode(SymbolSpan symbols, int transmission_mode, int ports, int layers, int pmi) {
  require_range("The transmission mode", transmission_mode, 1, 4);
  require_range("The number of layers", layers, 1, chain::max_link_ports);
  require_range("The number of symbols", symbols.size(), 0, 1 << 30);
  if (ports != 1 && ports != 2 && ports != 4)
    throw InputError{fmt::format("There are {} ports. Use 1, 2 or 4.", ports)};
  if (const char* problem = chain::mode_problem(transmission_mode, ports, layers)) throw InputError{problem};
  const PrecoderSet& set =
      codebook(transmission_mode == 4 ? Precoding::closed_loop : Precoding::open_loop, ports).of_rank[layers - 1];
  require_range("The PMI", pmi, set.first_pmi, set.last_pmi());
  chain::require_multiple("symbols", symbols.size(), layers * set.branches);
  std::vector<Symbols> sent(ports, Symbols(symbols.size() / layers));
  for (int element = 0; element < std::ssize(sent[0]); ++element) {
    chain::Precoder{precoder_columns().data(), set, layers}.for_each_term(
        element, pmi, [&](int of, int layer) { return inner(symbols[of * layers + layer]); },
        [&](const PrecoderColumn& w, const Complex<float>& x) {
          for (int port = 0; port < ports; ++port) sent[port][element] += standard(w.at[port] * x);
        });
  }
  return sent;
}

Symbols ofdm_modulate(SymbolSpan grid, Direction direction, double bandwidth_mhz) {
  const chain::Ofdm ofdm = ofdm_of(direction, bandwidth_mhz);
  chain::require_count("elements in the grid", grid.size(), symbols_per_subframe * ofdm.subcarriers);
  Symbols samples;
  for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
    std::vector<Complex<float>> bins(ofdm.fft);
    for (int k = 0; k < ofdm.subcarriers; ++k) bins[ofdm.bin(k)] = inner(grid[symbol * ofdm.subcarriers + k]);
    chain::transform_on_host(bins.data(), ofdm.fft, 1, true);
    for (int n = -ofdm.prefix(symbol); n < ofdm.fft; ++n) samples.push_back(standard(ofdm.sample(bins.data(), n)));
  }
  return samples;
}

Symbols ofdm_demodulate(SymbolSpan samples, Direction direction, double bandwidth_mhz) {
  const chain::Ofdm ofdm = ofdm_of(direction, bandwidth_mhz);
  chain::require_count("samples", samples.size(), ofdm.samples());
  Symbols grid;
  std::vector<Complex<float>> bins(ofdm.fft);
  for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
    for (int n = 0; n < ofdm.fft; ++n)
      bins[n] = ofdm.prepared(inner(samples[ofdm.body(symbol) + n]), static_cast<float>(n));
    chain::transform_on_host(bins.data(), ofdm.fft, 1, false);
    for (int k = 0; k < ofdm.subcarriers; ++k) grid.push_back(standard(bins[ofdm.bin(k)]));
  }
  return grid;
}

}  // namespace ltemimo

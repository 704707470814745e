#pragma once

// What the stages between a link's coded bits and its LLRs read and write. What is received is scaled so that the
// impairments that the receiver expects have a power of 1.

#include "link/modulation.hpp"
#include "link/ofdm.hpp"
#include "lte/codebook.hpp"

namespace ltemimo::chain {

inline constexpr int max_link_ports = 4;
inline constexpr int max_link_antennas = 8;
inline constexpr int max_subcarriers = max_prbs * subcarriers_per_prb;
inline constexpr int max_pilot_symbols = 4;
inline constexpr int uplink_data_symbols = 12;
/// A path's gain is known at each edge of a symbol. One more fills the lanes.
inline constexpr int gain_times = symbols_per_subframe + 2;
inline constexpr int max_paths = 9;
inline constexpr int path_taps = 8;
/// Zeros between one waveform and the next, for the longest delay.
inline constexpr int quiet_samples = 192;

using SubbandPmis = std::array<std::uint8_t, max_prbs>;

struct Subframe {
  int episode;  ///< Whose channel it meets.
  int tti;
  int elements;  ///< Of each layer; 0 if it has only pilots.
  Codeword codewords[max_codewords];
  SubbandPmis pmi;
};

struct AirHeader {
  int subframes;
  int point;  ///< The index of the SNR.
};

/// Where the data of one kind of subframe lies.
struct DataMap {
  int first[symbols_per_subframe + 1];  ///< Each symbol's first element.
  const std::int16_t* subcarrier;       ///< [element]
};

/// One port's pilots: `count` in each of some symbols, `spacing` apart.
struct PortPilots {
  int symbols;
  int symbol[max_pilot_symbols];
  int offset[max_pilot_symbols];  ///< The first one's subcarrier, from `AirView::first_subcarrier`.
};

/// A tap of the channel's filter, as a weighted sum of the paths.
struct FilterTap {
  int delay;
  float weight[max_paths];
};

/// What depends on the SNR.
struct AirPoint {
  float gain;  ///< Of the signal, like the next of the noise.
  float noise_gain;
  const Complex<float>* smoothing;                            ///< [offset / 3][subcarrier][`AirView::smoothed_pilots`]
  float in_time[2][symbols_per_subframe][max_pilot_symbols];  ///< [port / 2]
};

/// How layers reach the ports.
struct Precoder {
  const PrecoderColumn* columns;
  PrecoderSet set;
  int rank;

  [[nodiscard]] LTEMIMO_HOST_DEVICE bool diversity() const { return set.branches == 2; }

  /// One column for each layer, or for each of transmit diversity's two branches.
  [[nodiscard]] LTEMIMO_HOST_DEVICE const PrecoderColumn* at(int element, int pmi) const {
    return columns + set.first_column + (pmi + element / set.branches % set.phases * set.branches) * rank;
  }

  /// Calls `use(column, symbol)` for the terms whose sum the ports send. `symbol(element, layer)` gives the data.
  template <class Symbol, class Use>
  LTEMIMO_HOST_DEVICE void for_each_term(int element, int pmi, const Symbol& symbol, const Use& use) const {
    const PrecoderColumn* w = at(element, pmi);
    for (int layer = 0; layer < rank; ++layer) use(w[layer], symbol(element, layer));
    // Alamouti's code, TS 36.211 §6.3.4.3: the second branch sends -x1* beside x0, and x0* beside x1.
    if (diversity()) use(w[1], conj(symbol(element ^ 1, 0)) * (element % 2 == 0 ? -1.0F : 1.0F));
  }
};

struct AirView {
  int capacity;  ///< In subframes; 0 if the job has none.
  DropSeed seed;
  Ofdm ofdm;
  int ports;
  int antennas;  ///< That receive.
  Precoder precoder;
  int pmi_prbs;  ///< 0 unless the receiver chooses the precoder.
  float data_gain[symbols_per_subframe];
  DataMap maps[3];  ///< Of subframes 0 and 5, and the others.
  Modem modem;

  // The band that has pilots: the downlink's carrier, or the uplink's grant.
  int first_subcarrier;
  int width;
  PortPilots pilots[max_link_ports];
  int pilot_count;
  int pilot_spacing;
  const Complex<float>* pilot_values;  ///< [subframe of the frame][port][pilot symbol][pilot]
  int smoothed_pilots;                 ///< That an estimate draws on in one symbol; 0 if the channel is known.

  int paths;
  bool fades;
  float doppler_turns_per_ms;
  const Complex<float>* mixing;  ///< [pair][pair]: the lower Cholesky factor of the correlation, or the fixed channel.
  int taps;
  const FilterTap* filter;
  const Complex<float>* path_response;  ///< [subcarrier][path]
  const AirPoint* points;

  AirHeader* header;
  Subframe* subframes;
  SubbandPmis* reports;

  // Each starts with the subframe. A pair of antennas is port x `antennas` + antenna.
  Complex<float>* spread;    ///< [layer][data symbol][subcarrier], in the uplink
  float* spread_sinr;        ///< [layer][data symbol]
  Complex<float>* sent;      ///< [port][symbol][bin]
  float* waveform;           ///< [port][real, imaginary][quiet samples, then the others]
  Complex<float>* gains;     ///< [pair][path][time]
  Complex<float>* received;  ///< [antenna][symbol][bin]
  Complex<float>* estimate;  ///< [pair][symbol][subcarrier]

  [[nodiscard]] LTEMIMO_HOST_DEVICE int pairs() const { return ports * antennas; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE const AirPoint& point() const { return points[header->point]; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Draws draws(int subframe, int second) const {
    return {seed, subframes[subframe].episode, second};
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE const DataMap& map(int tti) const { return maps[tti % 5 == 0 ? tti % 10 / 5 : 2]; }

  [[nodiscard]] LTEMIMO_HOST_DEVICE int pmi(const Subframe& subframe, int subcarrier) const {
    return pmi_prbs == 0 ? 0 : subframe.pmi[subcarrier / subcarriers_per_prb / pmi_prbs];
  }

  /// Calls `use(codeword, its layer)` for one of the transmission's layers.
  template <class Use>
  LTEMIMO_HOST_DEVICE auto with_codeword(const Subframe& subframe, int layer, const Use& use) const {
    const int codeword = codeword_of(precoder.rank, layer);
    return use(subframe.codewords[codeword], layer - codeword * codeword_layers(precoder.rank, 0));
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE const Complex<float>* pilots_of(int tti, int port, int pilot_symbol) const {
    return pilot_values + ((tti % 10 * ports + port) * max_pilot_symbols + pilot_symbol) * pilot_count;
  }
  /// The first of the `smoothed_pilots` that lie nearest to a subcarrier of the band.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int first_smoothed(int subcarrier) const {
    return smaller(larger(subcarrier / pilot_spacing + 1 - smoothed_pilots / 2, 0), pilot_count - smoothed_pilots);
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float>* sent_at(int subframe, int port, int symbol) const {
    return sent + ((subframe * ports + port) * symbols_per_subframe + symbol) * ofdm.fft;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE float* waveform_at(int subframe, int port, int part) const {
    return waveform + ((subframe * ports + port) * 2 + part) * (quiet_samples + ofdm.samples()) + quiet_samples;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float>* gains_at(int subframe, int pair, int path) const {
    return gains + ((subframe * pairs() + pair) * paths + path) * gain_times;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float>* received_at(int subframe, int antenna, int symbol) const {
    return received + ((subframe * antennas + antenna) * symbols_per_subframe + symbol) * ofdm.fft;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float>* estimate_at(int subframe, int pair, int symbol) const {
    return estimate + ((subframe * pairs() + pair) * symbols_per_subframe + symbol) * width;
  }
  /// The row of `spread` that an element of the uplink lies in.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int spread_row(int subframe, int layer, int element) const {
    return (subframe * precoder.rank + layer) * uplink_data_symbols + element / width;
  }
};

}  // namespace ltemimo::chain

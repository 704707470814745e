#pragma once

// The stages from coded bits to a waveform. core/stage.hpp says what a stage is.

#include "link/air_view.hpp"

namespace ltemimo::chain {

/// The stage that modulates one layer of one SC-FDMA symbol, ready for its DFT.
struct ModulateUplink {
  static constexpr int team_threads = 128;
  struct Scratch {};

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const {
    return air.header->subframes * air.precoder.rank * uplink_data_symbols;
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int row) const {
    const Subframe& subframe = air.subframes[row / uplink_data_symbols / air.precoder.rank];
    const float scale = 1 / square_root(static_cast<float>(air.width));
    air.with_codeword(subframe, row / uplink_data_symbols % air.precoder.rank, [&](const Codeword word, int layer) {
      team.for_each(air.width, [&](int i) {
        air.spread[row * air.width + i] =
            air.modem.send(word, row % uplink_data_symbols * air.width + i, layer) * scale;
      });
    });
  }
};

/// The stage that fills one symbol of every port's grid with precoded data and pilots.
struct FillGrid {
  static constexpr int team_threads = 128;
  struct Scratch {};

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return air.header->subframes * symbols_per_subframe; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int item) const {
    const int index = item / symbols_per_subframe;
    const int symbol = item % symbols_per_subframe;
    const Subframe& subframe = air.subframes[index];
    for (int port = 0; port < air.ports; ++port) {
      Complex<float>* bins = air.sent_at(index, port, symbol);
      team.for_each(air.ofdm.fft, [=](int bin) { bins[bin] = {}; });
      const PortPilots& pilots = air.pilots[port];
      for (int row = 0; row < pilots.symbols; ++row) {
        if (pilots.symbol[row] != symbol) continue;
        const Complex<float>* values = air.pilots_of(subframe.tti, port, row);
        team.for_each(air.pilot_count, [&](int i) {
          bins[air.ofdm.bin(air.first_subcarrier + pilots.offset[row] + i * air.pilot_spacing)] = values[i];
        });
      }
    }

    const DataMap& map = air.map(subframe.tti);
    const auto data = [&](int element, int layer) {
      if (air.ofdm.uplink) return air.spread[air.spread_row(index, layer, element) * air.width + element % air.width];
      return air.with_codeword(subframe, layer,
                               [&](const Codeword& word, int own) { return air.modem.send(word, element, own); });
    };
    team.for_each(subframe.elements == 0 ? 0 : map.first[symbol + 1] - map.first[symbol], [&](int i) {
      const int element = map.first[symbol] + i;
      const int subcarrier = map.subcarrier[element];
      Complex<float> sum[max_link_ports]{};
      air.precoder.for_each_term(element, air.pmi(subframe, subcarrier), data,
                                 [&](const PrecoderColumn& w, const Complex<float>& x) {
                                   LTEMIMO_UNROLL
                                   for (int port = 0; port < max_link_ports; ++port)
                                     add_product(sum[port], w.at[port], x);
                                 });
      LTEMIMO_UNROLL
      for (int port = 0; port < max_link_ports; ++port) {
        if (port < air.ports)
          air.sent_at(index, port, symbol)[air.ofdm.bin(subcarrier)] = sum[port] * air.data_gain[symbol];
      }
    });
  }
};

/// The stage that puts one transformed symbol of one port behind its cyclic prefix.
struct AddPrefix {
  static constexpr int team_threads = 128;
  struct Scratch {};

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const {
    return air.header->subframes * air.ports * symbols_per_subframe;
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int item) const {
    const int symbol = item % symbols_per_subframe;
    const int port = item / symbols_per_subframe % air.ports;
    const int index = item / symbols_per_subframe / air.ports;
    const Ofdm ofdm = air.ofdm;
    const Complex<float>* transformed = air.sent_at(index, port, symbol);
    float* re = air.waveform_at(index, port, 0) + ofdm.body(symbol);
    float* im = air.waveform_at(index, port, 1) + ofdm.body(symbol);
    const int prefix = ofdm.prefix(symbol);
    team.for_each(prefix + ofdm.fft, [=](int i) {
      const Complex<float> value = ofdm.sample(transformed, i - prefix);
      re[i - prefix] = value.re;
      im[i - prefix] = value.im;
    });
  }
};

}  // namespace ltemimo::chain

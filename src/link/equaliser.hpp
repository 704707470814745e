#pragma once

// The stages from a received grid to LLRs and precoder reports, on the network simulator's MMSE formulas.
// core/stage.hpp says what a stage is.

#include "link/air_view.hpp"
#include "phy/receiver.hpp"

namespace ltemimo::chain {

/// One antenna's view of some layers, H W, on one element. Layers beyond `used` are 0.
template <int Layers>
LTEMIMO_HOST_DEVICE Matrix<float, 1, Layers> precoded_channel(const AirView& air, int index, int antenna, int symbol,
                                                              int subcarrier, const PrecoderColumn* w, int used) {
  Matrix<float, 1, Layers> row{};
  for (int port = 0; port < air.ports; ++port) {
    const Complex<float> h =
        air.estimate_at(index, port * air.antennas + antenna, symbol)[subcarrier - air.first_subcarrier] *
        air.data_gain[symbol];
    LTEMIMO_UNROLL
    for (int layer = 0; layer < Layers; ++layer) {
      if (layer < used) add_product(row.at[0][layer], h, w[layer].at[port]);
    }
  }
  return row;
}

/// For y = A x + n in white noise, gathered one row at a time.
template <int Layers>
struct Mmse {
  Hermitian<float, Layers> gram{};
  Matrix<float, Layers, 1> matched{};

  LTEMIMO_HOST_DEVICE void add(const Matrix<float, 1, Layers>& row, const Complex<float>& y) {
    gram += outer(adjoint(row));
    LTEMIMO_UNROLL
    for (int layer = 0; layer < Layers; ++layer) add_product(matched.at[layer][0], conj(row.at[0][layer]), y);
  }

  /// Calls `use(layer, estimate, sinr)`. The estimate is (I + A^H A)^-1 A^H y, which holds sinr / (1 + sinr) of x.
  template <class Use>
  LTEMIMO_HOST_DEVICE void solve(int layers, const Use& use) const {
    const Matrix<float, Layers, 1> estimate = unpack(regularised_inverse(gram)) * matched;
    const LayerSinrs<float, Layers> sinr = sinrs_with_rejection(gram);
    LTEMIMO_UNROLL
    for (int layer = 0; layer < Layers; ++layer) {
      if (layer < layers) use(layer, estimate.at[layer][0], at_least(sinr.linear[layer], 1e-9F));
    }
  }
};

/// The stage that equalises one symbol. In the downlink it also demaps it.
template <int Layers>
struct Equalise {
  static constexpr int team_threads = 128;
  struct Scratch {
    float sinr[2][max_subcarriers];
  };

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return air.header->subframes * symbols_per_subframe; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int index = item / symbols_per_subframe;
    const int symbol = item % symbols_per_subframe;
    const Subframe& subframe = air.subframes[index];
    const DataMap& map = air.map(subframe.tti);
    const int first = map.first[symbol];
    const int count = subframe.elements == 0 ? 0 : map.first[symbol + 1] - first;
    const int branches = air.precoder.set.branches;
    team.for_each(count / branches, [&](int i) {
      const int element = first + i * branches;
      gather(index, symbol, element).solve(air.precoder.rank * branches, [&](int output, Complex<float> x, float sinr) {
        if (air.ofdm.uplink) {
          air.spread[air.spread_row(index, output, element) * air.width + i] = x;
          scratch.sinr[output % 2][i] = sinr;
          return;
        }
        const bool second_of_pair = branches == 2 && output == 1;
        air.with_codeword(subframe, second_of_pair ? 0 : output, [&](const Codeword& word, int layer) {
          air.modem.receive(word, element + (second_of_pair ? 1 : 0), layer,
                            (second_of_pair ? conj(x) : x) * (1 + 1 / sinr), sinr);
        });
      });
    });
    team.for_each(air.ofdm.uplink && count > 0 ? air.precoder.rank : 0, [&](int layer) {
      DespreadSums sums{};
      for (int i = 0; i < count; ++i) sums += DespreadSums::of(scratch.sinr[layer][i]);
      air.spread_sinr[air.spread_row(index, layer, first)] = sums.sinr();
    });
  }

 private:
  /// Transmit diversity's two elements make one system in x0 and x1*, once the second is conjugated.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Mmse<Layers> gather(int index, int symbol, int element) const {
    const Subframe& subframe = air.subframes[index];
    const int branches = air.precoder.set.branches;
    Mmse<Layers> mmse;
    for (int second = 0; second < branches; ++second) {
      const int subcarrier = air.map(subframe.tti).subcarrier[element + second];
      const PrecoderColumn* w = air.precoder.at(element, air.pmi(subframe, subcarrier));
      for (int antenna = 0; antenna < air.antennas; ++antenna) {
        auto row = precoded_channel<Layers>(air, index, antenna, symbol, subcarrier, w, air.precoder.rank * branches);
        const Complex<float> y = air.received_at(index, antenna, symbol)[air.ofdm.bin(subcarrier)];
        if constexpr (Layers == 2) {
          const auto [a, b] = row.at[0];
          if (branches == 2) row = {{{second == 0 ? a : conj(b), second == 0 ? b * -1.0F : conj(a)}}};
        }
        mmse.add(row, second == 0 ? y : conj(y));
      }
    }
    return mmse;
  }
};

/// The stage that demaps one layer of one SC-FDMA symbol, after its inverse DFT.
struct DemapUplink {
  static constexpr int team_threads = 128;
  struct Scratch {};

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const {
    return air.header->subframes * air.precoder.rank * uplink_data_symbols;
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int row) const {
    const Subframe& subframe = air.subframes[row / uplink_data_symbols / air.precoder.rank];
    const float sinr = air.spread_sinr[row];
    const float scale = (1 + 1 / sinr) / square_root(static_cast<float>(air.width));
    air.with_codeword(subframe, row / uplink_data_symbols % air.precoder.rank, [&](const Codeword word, int layer) {
      team.for_each(air.width, [&](int i) {
        air.modem.receive(word, row % uplink_data_symbols * air.width + i, layer,
                          air.spread[row * air.width + i] * scale, sinr);
      });
    });
  }
};

/// The stage that reports each subband's precoder of the highest capacity, from the middle of each PRB.
template <int Layers>
struct ChoosePrecoders {
  static constexpr int team_threads = 128;
  struct Scratch {
    float capacity[max_prbs][max_group_precoders];
  };

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return air.header->subframes; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int index) const {
    const PrecoderSet& set = air.precoder.set;
    const int prbs = air.width / subcarriers_per_prb;
    team.for_each(prbs * set.group_size, [&](int i) {
      const int subcarrier = i / set.group_size * subcarriers_per_prb + subcarriers_per_prb / 2;
      const PrecoderColumn* w = air.precoder.at(0, set.first_pmi + i % set.group_size);
      Hermitian<float, Layers> gram{};
      for (int antenna = 0; antenna < air.antennas; ++antenna) {
        gram += outer(adjoint(
            precoded_channel<Layers>(air, index, antenna, symbols_per_subframe / 2, subcarrier, w, air.precoder.rank)));
      }
      float bits = 0;
      for (const float sinr : sinrs_with_rejection(gram).linear) bits += binary_log(1 + sinr);
      scratch.capacity[i / set.group_size][i % set.group_size] = bits;
    });
    team.for_each(divide_up(prbs, air.pmi_prbs), [&](int subband) {
      float best = 0;
      for (int candidate = 0; candidate < set.group_size; ++candidate) {
        float sum = 0;
        for (int prb = subband * air.pmi_prbs; prb < smaller((subband + 1) * air.pmi_prbs, prbs); ++prb)
          sum += scratch.capacity[prb][candidate];
        if (candidate > 0 && !(sum > best)) continue;
        best = sum;
        air.reports[index][subband] = static_cast<std::uint8_t>(set.first_pmi + candidate);
      }
    });
  }
};

}  // namespace ltemimo::chain

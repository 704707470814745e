#pragma once

#include "link/air_view.hpp"

namespace ltemimo::chain {

/// The stage that finds the channel between one pair of antennas, on every element of a subframe: from the pilots, by a
/// Wiener filter in frequency and then one in time, or else from the truth. core/stage.hpp says what a stage is.
struct EstimateChannel {
  static constexpr int team_threads = 128;
  struct Scratch {
    Complex<float> at_pilots[2 * max_subcarriers];
  };

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return air.header->subframes * air.pairs(); }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int index = item / air.pairs();
    const int pair = item % air.pairs();
    if (air.smoothed_pilots == 0) return team.for_each(air.width, [&](int k) { know(index, pair, k); });

    const int port = pair / air.antennas;
    const PortPilots& pilots = air.pilots[port];
    team.for_each(pilots.symbols * air.pilot_count, [&](int i) {
      const int row = i / air.pilot_count;
      const Complex<float> sent = air.pilots_of(air.subframes[index].tti, port, row)[i % air.pilot_count];
      const int bin = air.ofdm.bin(air.first_subcarrier + pilots.offset[row] + i % air.pilot_count * air.pilot_spacing);
      scratch.at_pilots[i] =
          air.received_at(index, pair % air.antennas, pilots.symbol[row])[bin] * conj(sent) * (1 / abs_squared(sent));
    });
    const AirPoint& point = air.point();
    team.for_each(air.width, [&](int k) {
      Complex<float> smooth[max_pilot_symbols]{};
      const Complex<float>* nearest = scratch.at_pilots + air.first_smoothed(k);
      for (int i = 0; i < air.smoothed_pilots; ++i) {
        LTEMIMO_UNROLL
        for (int row = 0; row < max_pilot_symbols; ++row) {
          if (row >= pilots.symbols) continue;
          add_product(smooth[row], point.smoothing[(pilots.offset[row] / 3 * air.width + k) * air.smoothed_pilots + i],
                      nearest[row * air.pilot_count + i]);
        }
      }
      for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
        Complex<float> sum{};
        LTEMIMO_UNROLL
        for (int row = 0; row < max_pilot_symbols; ++row)
          sum = sum + smooth[row] * point.in_time[port / 2][symbol][row];
        air.estimate_at(index, pair, symbol)[k] = sum;
      }
    });
  }

 private:
  /// The mean over each symbol's body.
  LTEMIMO_HOST_DEVICE void know(int index, int pair, int k) const {
    constexpr float middle = (9.0F + 64) / (9 + 128);
    for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
      Complex<float> sum{};
      for (int path = 0; path < air.paths; ++path) {
        const Complex<float>* gain = air.gains_at(index, pair, path) + symbol;
        add_product(sum, gain[0] * (1 - middle) + gain[1] * middle, air.path_response[k * air.paths + path]);
      }
      air.estimate_at(index, pair, symbol)[k] = sum * air.point().gain;
    }
  }
};

}  // namespace ltemimo::chain

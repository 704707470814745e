#pragma once

// The stages of a link's channel, in the time domain. core/stage.hpp says what a stage is.

#include "link/air_view.hpp"

namespace ltemimo::chain {

/// The stage that gives one path's gains over one subframe, between all antennas. Each is a sum of equal rays that
/// arrive evenly from all round, which has the classical Doppler spectrum. They are then mixed to their correlation.
template <class Real>
struct FadePath {
  static constexpr int team_threads = 64;
  static constexpr int lanes = Lanes<Real>::count;
  static constexpr int packs = gain_times / lanes;
  static constexpr int rays = 16;

  struct Scratch {
    Complex<Real> independent[max_link_ports * max_link_antennas][packs];
  };

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return air.header->subframes * air.paths; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int index = item / air.paths;
    const int path = item % air.paths;
    team.for_each(air.pairs() * packs, [&](int i) {
      const Real edge = Lanes<Real>::index() + static_cast<float>(i % packs * lanes);
      const Real ms = edge * (1.0F / symbols_per_subframe) + static_cast<float>(air.subframes[index].tti);
      scratch.independent[i / packs][i % packs] =
          air.fades ? sum_rays(air.draws(index, path * air.pairs() + i / packs), ms) : broadcast<Real>({1, 0});
    });
    team.for_each(air.pairs() * packs, [&](int i) {
      const int pair = i / packs;
      Complex<Real> sum{};
      for (int from = 0; from <= pair; ++from)
        add_product(sum, broadcast<Real>(air.mixing[pair * air.pairs() + from]), scratch.independent[from][i % packs]);
      for (int l = 0; l < lanes; ++l)
        air.gains_at(index, pair, path)[i % packs * lanes + l] = {lane(sum.re, l), lane(sum.im, l)};
    });
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> sum_rays(const Draws& draws, const Real& ms) const {
    Complex<Real> sum{};
    for (int ray = 0; ray < rays; ++ray) {
      const auto words = draws.words(Purpose::link_fading, ray);
      // Half a turn holds every Doppler shift once.
      const float arrival = (static_cast<float>(ray) + 0.5F + to_turns(words[0])) / (2 * rays);
      sum = sum + phasor(ms * (air.doppler_turns_per_ms * phasor(arrival).re) + to_turns(words[1]));
    }
    return sum * Real{1 / square_root(static_cast<float>(rays))};
  }
};

/// The stage that gives one antenna the samples of one symbol, ready for its transform: each port's waveform through a
/// filter whose taps move in a line from one edge of the symbol to the other, and noise.
template <class Real>
struct Propagate {
  static constexpr int team_threads = 128;
  static constexpr int lanes = Lanes<Real>::count;

  struct Moving {
    Complex<float> start;
    Complex<float> change;
  };
  struct Scratch {
    Moving taps[max_link_ports][max_paths * path_taps];
    int delay[max_paths * path_taps];
  };

  AirView air;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const {
    return air.header->subframes * air.antennas * symbols_per_subframe;
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int symbol = item % symbols_per_subframe;
    const int antenna = item / symbols_per_subframe % air.antennas;
    const int index = item / symbols_per_subframe / air.antennas;
    team.for_each(air.ports * air.taps, [&](int i) {
      const FilterTap& tap = air.filter[i % air.taps];
      Moving moving{};
      for (int path = 0; path < air.paths; ++path) {
        const Complex<float>* gain = air.gains_at(index, i / air.taps * air.antennas + antenna, path) + symbol;
        moving = {moving.start + gain[0] * tap.weight[path], moving.change + (gain[1] - gain[0]) * tap.weight[path]};
      }
      scratch.taps[i / air.taps][i % air.taps] = moving;
      if (i < air.taps) scratch.delay[i] = tap.delay;
    });

    const Ofdm ofdm = air.ofdm;
    const Draws draws = air.draws(index, air.subframes[index].tti);
    const float gain = air.point().gain;
    const float noise_gain = air.point().noise_gain;
    Complex<float>* to = air.received_at(index, antenna, symbol);
    team.for_each(ofdm.fft / lanes, [&](int pack) {
      const int n = pack * lanes;
      Complex<Real> start{};
      Complex<Real> change{};
      for (int port = 0; port < air.ports; ++port) {
        const float* re = air.waveform_at(index, port, 0) + ofdm.body(symbol) + n;
        const float* im = air.waveform_at(index, port, 1) + ofdm.body(symbol) + n;
        for (int tap = 0; tap < air.taps; ++tap) {
          const Complex<Real> x{Lanes<Real>::load(re - scratch.delay[tap]), Lanes<Real>::load(im - scratch.delay[tap])};
          add_product(start, broadcast<Real>(scratch.taps[port][tap].start), x);
          add_product(change, broadcast<Real>(scratch.taps[port][tap].change), x);
        }
      }
      const Real place = Lanes<Real>::index() + static_cast<float>(n);
      const auto prefix = static_cast<float>(ofdm.prefix(symbol));
      const Real progress = (place + prefix) * (1 / (prefix + static_cast<float>(ofdm.fft)));
      const Complex<Real> heard =
          (start + change * progress) * Real{gain} +
          draws.noise<Real>((antenna * symbols_per_subframe + symbol) * ofdm.fft + n) * Real{noise_gain};
      const Complex<Real> y = ofdm.prepared(heard, place);
      for (int l = 0; l < lanes; ++l) to[n + l] = {lane(y.re, l), lane(y.im, l)};
    });
  }
};

}  // namespace ltemimo::chain

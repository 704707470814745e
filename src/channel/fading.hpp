#pragma once

#include "channel/channel_view.hpp"

namespace ltemimo {

/// The stage that turns one link's rays into its matrix on every PRB at one instant: TR 38.901 §7.5, step 11.
/// core/stage.hpp says what a stage is.
template <class Real, int UserAntennas, int CellAntennas>
struct SumRays {
  static constexpr int team_threads = 32;
  static constexpr int lanes = Lanes<Real>::count;

  template <class Element>
  using Antennas = Matrix<Element, UserAntennas, CellAntennas>;

  struct Scratch {
    Antennas<float> taps[max_taps];
  };

  ChannelView channel;
  Direction direction;
  const FadingHeader* input;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return input->samples * channel.size.links; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const Sample sample = reinterpret_cast<const Sample*>(input + 1)[item / channel.size.links];
    const int rank = item % channel.size.links;
    const std::size_t index = std::size_t{1} * sample.user * channel.size.links + rank;
    const Link& link = channel.links[index];
    const SampleClock clock = channel.clocks[sample.user];
    const auto fill_prbs = [&](const auto& matrix_at) {
      team.for_each(padded_prbs(channel.size.carrier) / lanes, [&](int pack) {
        channel.response<Real, UserAntennas, CellAntennas>(direction, clock.slot_of(sample.number), rank,
                                                           pack * lanes) = matrix_at(pack * lanes);
      });
    };
    if (channel.identity) return fill_prbs([&](int /*prb*/) { return identity(link); });

    const PathRays& path = channel.paths[link.path];
    const std::size_t next = rank + 1 < channel.size.links ? index + 1 : index;
    team.for_each(divide_up(path.taps, lanes), [&](int pack) {
      const auto tti = static_cast<std::uint32_t>(clock.tti_of(sample.number));
      const auto doppler = [&](int ray) {
        prefetch_ray(channel.paths[channel.links[next].path], channel.link_rays[next], ray);
        return Lanes<Real>::load(path.doppler[direction] + ray) * tti;
      };
      store_taps(sum_rays(path, channel.link_rays[index], pack * lanes, doppler), link, scratch.taps + pack * lanes);
    });
    fill_prbs([&](int prb) { return transform(path, scratch.taps, prb); });
  }

 protected:
  static constexpr int work = 4 * UserAntennas * CellAntennas;  // For `loop`: up to 4 x 4 unrolls.

  LTEMIMO_HOST_DEVICE void prefetch_ray(const PathRays& path, const LinkRays& link, int ray) const {
    prefetch(path.doppler[direction][ray], path.phases[direction][ray], path.cross_amplitude[ray], link.theta[ray], link.phi[ray], link.column_step_turns[ray]);
  }

  /// Receivers read rows of receive antennas, so the uplink's matrices are stored transposed.
  template <class Element>
  LTEMIMO_HOST_DEVICE Complex<Element>& entry(Antennas<Element>& h, int user_port, int cell_port) const {
    if (UserAntennas == 1 || direction == Direction::downlink) return h.at[user_port][cell_port];
    const int i = cell_port * UserAntennas + user_port;
    return h.at[i / CellAntennas][i % CellAntennas];
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Antennas<Real> identity(const Link& link) const {
    const LinkAntennas present = link.antennas[direction];
    Antennas<Real> h{};
    for (int i = 0; i < present.user && i < present.cell; ++i) entry(h, i, i).re = link.amplitude[direction];
    return h;
  }

  /// Equation 7.5-22, with each end's antennas in the order of their positions, a pair's polarisations side by side.
  /// `doppler_of(ray)` is the phase that the user's motion has added.
  template <class Doppler>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Antennas<Real> sum_rays(const PathRays& path, const LinkRays& link, int tap,
                                                            const Doppler& doppler_of) const {
    using L = Lanes<Real>;
    Antennas<Real> sum{};
    for (int ray = 0; ray < rays_per_tap; ++ray) {
      const int i = ray_index(tap, ray);
      const auto phases = L::load(path.phases[direction] + i);
      const auto doppler = doppler_of(i);
      const auto coupling = [&](int byte) {
        return fixed_phasor((((phases << (8 * byte)) >> 24) << 24) + doppler);
      };
      const Real cross = L::load(path.cross_amplitude + i);
      const Real theta = L::load(link.theta + i);
      const Real phi = L::load(link.phi + i);
      const Complex<Real> column_step = phasor(L::load(link.column_step_turns + i));
      const Complex<Real> user_step = phasor(L::load(path.user_step_turns + i));

      Antennas<Real> h;
      const auto start_row = [&](int row, const Complex<Real>& from_theta, const Complex<Real>& from_phi) {
        h.at[row][0] = from_theta * theta + from_phi * phi;
        LTEMIMO_UNROLL
        for (int col = 1; col < CellAntennas; ++col) {
          if (!channel.cell_cross) {
            h.at[row][col] = h.at[row][col - 1] * column_step;
          } else {
            h.at[row][col] =
                col == 1 ? from_theta * phi - from_phi * theta : h.at[row][col < 2 ? 0 : col - 2] * column_step;
          }
        }
      };
      const auto shift_row = [&](int row, int from) {
        LTEMIMO_UNROLL
        for (int col = 0; col < CellAntennas; ++col) h.at[row][col] = h.at[from][col] * user_step;
      };
      start_row(0, coupling(0), coupling(1) * cross);
      loop<work>(1, UserAntennas, [&](int row) {
        if (!channel.user_cross) {
          shift_row(row, row - 1);
        } else if (row == 1) {
          start_row(row, coupling(2) * cross, coupling(3));
        } else {
          shift_row(row, row - 2);
        }
      });
      sum = make_matrix<Real, UserAntennas, CellAntennas>(
          [&](int row, int col) { return sum.at[row][col] + h.at[row][col]; });
    }
    return sum;
  }

  /// LTE's codebooks expect the ports of one polarisation together. Antennas that a node lacks keep their number.
  LTEMIMO_HOST_DEVICE static int port_number(int antenna, int present, bool cross) {
    return cross && antenna < present ? antenna % 2 * (present / 2) + antenna / 2 : antenna;
  }

  LTEMIMO_HOST_DEVICE void store_taps(const Antennas<Real>& sum, const Link& link, Antennas<float>* taps) const {
    const LinkAntennas present = link.antennas[direction];
    loop<work>(0, UserAntennas, [&](int row) {
      loop<work>(0, CellAntennas, [&](int col) {
        const Complex<Real> value =
            sum.at[row][col] * Real{row < present.user && col < present.cell ? link.amplitude[direction] : 0};
        const int user_port = port_number(row, present.user, channel.user_cross);
        const int cell_port = port_number(col, present.cell, channel.cell_cross);
        for (int i = 0; i < lanes; ++i) entry(taps[i], user_port, cell_port) = {lane(value.re, i), lane(value.im, i)};
      });
    });
  }

  /// H(f) = sum over taps of h exp(-j 2 pi f delay), at the centre of each PRB.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Antennas<Real> transform(const PathRays& path, const Antennas<float>* taps,
                                                             int prb) const {
    const Real below_centre =
        Real{0.5F * static_cast<float>(channel.size.carrier.prbs - 1 - 2 * prb)} - Lanes<Real>::index();
    const auto shift_of = [&](int tap) { return phasor(below_centre * path.delay_turns_per_prb[tap]); };
    // A CUDA thread has registers for every entry. A CPU has them for four, so it keeps the shifts between passes.
    constexpr int entries = UserAntennas * CellAntennas;
    constexpr int at_once = lanes == 1 || entries < 4 ? entries : 4;
    Complex<Real> shifts[lanes == 1 ? 1 : max_taps];
    if constexpr (lanes > 1) {
      // In two loops, whose chains are short enough for the CPU to overlap several.
      for (int tap = 0; tap < path.taps; ++tap) { const Real t = below_centre * path.delay_turns_per_prb[tap]; shifts[tap].re = t - nearest_integer(t); }
      for (int tap = 0; tap < path.taps; ++tap) sin_cos_turns(shifts[tap].re, shifts[tap].im, shifts[tap].re);
    }
    Antennas<Real> h;
    loop<work>(0, entries / at_once, [&](int pass) {
      const auto of = [&](auto& matrix, int i) -> auto& {
        return matrix.at[(pass * at_once + i) / CellAntennas][(pass * at_once + i) % CellAntennas];
      };
      Complex<Real> sums[at_once]{};
      for (int tap = 0; tap < path.taps; ++tap) {
        const Complex<Real> shift = lanes == 1 ? shift_of(tap) : shifts[tap];
        LTEMIMO_UNROLL
        for (int i = 0; i < at_once; ++i) add_product(sums[i], broadcast<Real>(of(taps[tap], i)), shift);
      }
      LTEMIMO_UNROLL
      for (int i = 0; i < at_once; ++i) of(h, i) = sums[i];
    });
    return h;
  }
};

}  // namespace ltemimo

#pragma once

#include "channel/channel_view.hpp"
#include "core/shared_values.hpp"

namespace ltemimo {

/// The stage that turns one link's rays into its matrix on every PRB at one instant: TR 38.901 §7.5, step 11.
/// core/stage.hpp says what a stage is.
template <class Real, int UserAntennas, int CellAntennas>
struct SumRays {
  static constexpr int team_threads = 32;
  static constexpr int lanes = Lanes<Real>::count;

  template <class Element>
  using Antennas = Matrix<Element, UserAntennas, CellAntennas>;

  /// What a ray is at every cell of its site.
  struct RayTerms {
    /// [the user's polarisation][the cell's], with the Doppler phase.
    Complex<Real> coupling[UserAntennas == 1 ? 1 : 2][2];
    Complex<Real> user_step;
  };

  struct Scratch {
    Antennas<float> taps[max_taps];
    SharedValues<Real, RayTerms, max_rays / lanes> rays;
    SharedValues<Real, Complex<Real>, max_padded_prbs / lanes * max_taps> shifts;  // [pack of PRBs][tap]
    const PathRays* path;  // With the next, what those two were made for.
    int tti;
  };

  ChannelView channel;
  Direction direction;
  const FadingHeader* input;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return input->samples * channel.size.links; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const Sample sample = reinterpret_cast<const Sample*>(input + 1)[item / channel.size.links];
    const std::size_t first = std::size_t{1} * sample.user * channel.size.links;
    const auto rank_at = [&](int turn) { return channel.links[first + turn % channel.size.links].rank_by_site; };
    const int rank = rank_at(item);
    const Link& link = channel.links[first + rank];
    const SampleClock clock = channel.clocks[sample.user];
    const auto stored = [&](int prb) -> Antennas<Real>& {
      return channel.response<Real, UserAntennas, CellAntennas>(direction, clock.slot_of(sample.number), rank, prb);
    };
    if (channel.identity) return for_each_pack(team, [&](int prb) { stored(prb) = identity(link); });

    const auto rays_of = [&](int of_rank) {
      return Rays{channel.paths[channel.links[first + of_rank].path], channel.link_rays[first + of_rank]};
    };
    const PathRays& path = channel.paths[link.path];
    const int tti = clock.tti_of(sample.number);
    const auto doppler = [&](int ray) {
      return Lanes<Real>::load(path.doppler[direction] + ray) * static_cast<std::uint32_t>(tti);
    };
    find_taps(team, scratch, link, rays_of(rank), tti, doppler, rays_of(rank_at(item + 1)));
    for_each_pack(team, [&](int prb) {
      if (prb + lanes < channel.size.carrier.prbs) prefetch(stored(prb + lanes));
      stored(prb) = transform(scratch, path, prb);
    });
  }

 protected:
  static constexpr int work = 4 * UserAntennas * CellAntennas;  // For `loop`: up to 4 x 4 unrolls.

  struct Rays {
    const PathRays& path;
    const LinkRays& link;
  };

  /// Calls `body` with the first PRB of each.
  template <class Team, class Body>
  LTEMIMO_HOST_DEVICE void for_each_pack(const Team& team, const Body& body) const {
    team.for_each(padded_prbs(channel.size.carrier) / lanes, [&](int pack) { body(pack * lanes); });
  }

  /// `doppler_of(ray)` is the phase that the user's motion has added by `tti`. The `next` rays are fetched meanwhile.
  template <class Team, class Doppler>
  LTEMIMO_HOST_DEVICE void find_taps(const Team& team, Scratch& scratch, const Link& link, const Rays& rays, int tti,
                                     const Doppler& doppler_of, const Rays& next) const {
    const PathRays& path = rays.path;
    const bool renews = lanes > 1 && (scratch.path != &path || scratch.tti != tti);
    if (renews) {
      scratch.path = &path;
      scratch.tti = tti;
      for_each_pack(team, [&](int prb) {
        scratch.shifts.renew(prb / lanes * max_taps, path.taps, [&](int tap) { return shift_of(path, tap, prb); });
      });
    }
    team.for_each(divide_up(path.taps, lanes), [&](int pack) {
      const int tap = pack * lanes;
      const auto make_terms = [&](int ray) {
        return ray_terms(path, ray_index(tap, ray), doppler_of(ray_index(tap, ray)));
      };
      if (renews) scratch.rays.renew(pack * rays_per_tap, rays_per_tap, make_terms);
      Antennas<Real> sum{};
      for (int ray = 0; ray < rays_per_tap; ++ray) {
        const int i = ray_index(tap, ray);
        prefetch_each(next.path.doppler[direction][i], next.path.phases[direction][i], next.path.cross_amplitude[i],
                      next.link.theta[i], next.link.phi[i], next.link.column_step_turns[i]);
        add_ray(scratch.rays.at(pack * rays_per_tap, ray, make_terms), rays.link, i, sum);
      }
      store_taps(sum, link, scratch.taps + tap);
    });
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

  template <class Words>
  [[nodiscard]] LTEMIMO_HOST_DEVICE RayTerms ray_terms(const PathRays& path, int ray, const Words& doppler) const {
    using L = Lanes<Real>;
    const Words phases = L::load(path.phases[direction] + ray);
    const auto coupling = [&](int byte) { return fixed_phasor((((phases << (8 * byte)) >> 24) << 24) + doppler); };
    const Real cross = L::load(path.cross_amplitude + ray);
    RayTerms terms{{{coupling(0), coupling(1) * cross}}, {}};
    if constexpr (UserAntennas > 1) {
      if (channel.user_cross) {
        terms.coupling[1][0] = coupling(2) * cross;
        terms.coupling[1][1] = coupling(3);
      }
      if (UserAntennas > 2 || !channel.user_cross) terms.user_step = phasor(L::load(path.user_step_turns + ray));
    }
    return terms;
  }

  /// Equation 7.5-22, with each end's antennas in the order of their positions, a pair's polarisations side by side.
  LTEMIMO_HOST_DEVICE void add_ray(const RayTerms& terms, const LinkRays& link, int ray, Antennas<Real>& sum) const {
    using L = Lanes<Real>;
    const Real theta = L::load(link.theta + ray);
    const Real phi = L::load(link.phi + ray);
    const Complex<Real> column_step = phasor(L::load(link.column_step_turns + ray));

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
      for (int col = 0; col < CellAntennas; ++col) h.at[row][col] = h.at[from][col] * terms.user_step;
    };
    start_row(0, terms.coupling[0][0], terms.coupling[0][1]);
    if constexpr (UserAntennas > 1) {
      channel.user_cross ? start_row(1, terms.coupling[1][0], terms.coupling[1][1]) : shift_row(1, 0);
      loop<work>(2, UserAntennas,
                 [&](int row) { channel.user_cross ? shift_row(row, row - 2) : shift_row(row, row - 1); });
    }
    sum = make_matrix<Real, UserAntennas, CellAntennas>(
        [&](int row, int col) { return sum.at[row][col] + h.at[row][col]; });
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

  /// exp(-j 2 pi f delay), at the centre of each PRB.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> shift_of(const PathRays& path, int tap, int prb) const {
    const Real below_centre =
        Real{0.5F * static_cast<float>(channel.size.carrier.prbs - 1 - 2 * prb)} - Lanes<Real>::index();
    return phasor(below_centre * path.delay_turns_per_prb[tap]);
  }

  /// H(f): the sum of the taps, each with its shift.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Antennas<Real> transform(const Scratch& scratch, const PathRays& path,
                                                             int prb) const {
    // A CUDA thread has registers for every entry, and a CPU for four.
    constexpr int entries = UserAntennas * CellAntennas;
    constexpr int at_once = lanes == 1 || entries < 4 ? entries : 4;
    Antennas<Real> h;
    loop<work>(0, entries / at_once, [&](int pass) {
      const auto of = [&](auto& matrix, int i) -> auto& {
        return matrix.at[(pass * at_once + i) / CellAntennas][(pass * at_once + i) % CellAntennas];
      };
      Complex<Real> sums[at_once]{};
      for (int tap = 0; tap < path.taps; ++tap) {
        const Complex<Real>& shift =
            scratch.shifts.at(prb / lanes * max_taps, tap, [&](int i) { return shift_of(path, i, prb); });
        LTEMIMO_UNROLL
        for (int i = 0; i < at_once; ++i) add_product(sums[i], broadcast<Real>(of(scratch.taps[tap], i)), shift);
      }
      LTEMIMO_UNROLL
      for (int i = 0; i < at_once; ++i) of(h, i) = sums[i];
    });
    return h;
  }
};

}  // namespace ltemimo

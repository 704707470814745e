#pragma once

// The stages that find what each receiver hears from outside its cell. core/stage.hpp says what a stage is.

#include "phy/precoding.hpp"

namespace ltemimo {

/// What one transmitter radiates on each PRB: Q = the sum of p W W^H over its grants there. As a job's first
/// stage, it also finds the `UserSamples` of those of its users that have a grant or measure, and lists the ones that
/// are yet to be computed.
template <class Real, int Tx, int Layers>
struct TransmitCovariance {
  static constexpr int team_threads = 64;
  static constexpr int lanes = Lanes<Real>::count;
  struct Scratch {};

  JobView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.channel.size.transmitters(job.direction); }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int transmitter) const {
    const int cell = job.downlink() ? transmitter : job.serving_link(transmitter).cell;
    const int first_row = job.downlink() ? job.first_row[cell] : job.row_of[transmitter];
    const int end_row = job.downlink() ? job.first_row[cell + 1] : first_row + 1;
    const int packs = padded_prbs(job.carrier()) / lanes;
    team.for_each(packs + end_row - first_row, [&](int pack) {
      if (pack >= packs) return find_samples(first_row + pack - packs);
      const int prb = pack * lanes;
      Hermitian<Real, Tx> q{};
      const Transmission* sent = job.input.transmissions + first_row;
      for_each_wanted(
          end_row - first_row, [&](int i) { return touches<Real>(sent[i].prbs, prb); },
          [&](int i) { q += signal_covariance<Real, Tx, Layers>(job, cell, sent[i], prb); });
      if (job.distortion > 0) q += distortion_of(job, q);
      if (job.downlink()) add_reference_signals(q, job.cells[cell]);
      job.tx_covariance<Real, Tx>(transmitter, prb) = q;
      store(job.workspace.tx_mw + job.at(transmitter, prb), q.trace());
    });
  }

 private:
  LTEMIMO_HOST_DEVICE void find_samples(int row) const {
    const Transmission& sent = job.input.transmissions[row];
    const bool active = sent.measures || !sent.prbs.empty();
    const int user = job.user_in[row];
    const int tti = job.input.header->tti;
    if (active) job.workspace.samples[user] = samples_at(job.channel, job.direction, user, tti);
    if (!job.fades_on_demand) return;
    const SampleList& list = job.workspace.on_demand;
    list.samples[row] = {active && job.channel.clocks[user].on_demand() ? user : Sample::nobody, tti};
    if (row == 0) *list.count = job.channel.size.users;
  }

  LTEMIMO_HOST_DEVICE static void add_reference_signals(Hermitian<Real, Tx>& q, const CellRadio& cell) {
    const Real idle_mw = select(q.trace() > Real{0.0F}, Real{0.0F}, Real{cell.idle_port_mw});
    LTEMIMO_UNROLL
    for (int port = 0; port < Tx; ++port) {
      if (port < cell.crs_ports) q.parts[port][port] += idle_mw;
    }
  }
};

/// One of the `DistantRows` that is a sum of others.
template <class Real>
struct SumRows {
  static constexpr int team_threads = 64;
  static constexpr int lanes = Lanes<Real>::count;
  struct Scratch {};

  JobView job;
  RowRange rows;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return rows.count; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int item) const {
    const int row = rows.first + item;
    team.for_each(padded_prbs(job.carrier()) / lanes, [&](int pack) {
      Real sum{0.0F};
      for (int i = job.first_row_term[row]; i < job.first_row_term[row + 1]; ++i) {
        const RowTerm term = job.row_terms[i];
        sum += Lanes<Real>::load(job.workspace.tx_mw + job.at(term.row, pack * lanes)) * term.weight;
      }
      store(job.workspace.tx_mw + job.at(row, pack * lanes), sum);
    });
  }
};

/// The thermal noise, and the distant links that count as more of it.
template <class Real>
LTEMIMO_HOST_DEVICE Real white_noise(const JobView& job, int receiver, int prb) {
  if (!job.channel.size.has_distant_links()) return Real{1.0F};
  return Lanes<Real>::load(job.workspace.distant + job.at(receiver, prb)) + 1.0F;
}

/// A receiver's covariance, tile by tile: R = (1 + distant) I + the sum of H Q H^H over its explicit links.
/// A user that reports CSI gets a second one, in which each Q is the same power spread evenly over the ports. Its
/// neighbours will have changed their precoders before the report is used, and that is their mean.
/// On the CPU, the uplink has `SpreadInterference` in its place.
template <class Real, Direction Of, int Rx, int Tx>
struct SumInterference {
  /// A cell hears many times as many links as a user does, and has more warps to share them out.
  static constexpr int warps = Lanes<Real>::count > 1 ? 1 : Of == Direction::downlink ? 2 : 8;
  static constexpr int team_threads = warps * warp_threads;
  static constexpr int lanes = Lanes<Real>::count;
  static constexpr int packs = tile_prbs / lanes;
  /// CUDA threads share out the links of one PRB.
  static constexpr int shares = lanes == 1 ? team_threads / packs : 1;

  struct Scratch {
    Hermitian<Real, Rx> partial[warps][packs];
  };

  JobView job;

  /// An item is one tile, or a whole receiver where there are enough of those to fill a GPU. Most have nothing to hear.
  static constexpr int enough_receivers = 4096;
  int items_per_receiver = job.channel.size.receivers(job.direction) > enough_receivers ? 1 : tile_count(job.carrier());

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const {
    return job.channel.size.receivers(job.direction) * items_per_receiver;
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int receiver = item / items_per_receiver;
    const PrbSet all = PrbSet::run(0, job.carrier().prbs);
    const Demand demand = demand_of(receiver);
    for (int tile = item % items_per_receiver; tile < tile_count(job.carrier()); tile += items_per_receiver) {
      const int first_prb = tile * tile_prbs;
      if (!demand.covers(tile)) continue;
      const Place next = lanes > 1 ? place_after({receiver, tile}) : Place{};
      if constexpr (Of == Direction::downlink) {
        if (demand.measures) sum_tile<true>(team, scratch, receiver, first_prb, all, next);
      }
      if (demand.data.overlaps(PrbSet::run(first_prb, tile_prbs)))
        sum_tile<false>(team, scratch, receiver, first_prb, demand.data, demand.measures ? Place{} : next);
    }
  }

 private:
  /// Where a receiver needs its covariances.
  struct Demand {
    PrbSet data;
    bool measures;

    [[nodiscard]] LTEMIMO_HOST_DEVICE bool covers(int tile) const {
      return measures || data.overlaps(PrbSet::run(tile * tile_prbs, tile_prbs));
    }
  };

  struct Place {
    int receiver = -1;  ///< Negative for none.
    int tile = 0;
  };

  [[nodiscard]] LTEMIMO_HOST_DEVICE Demand demand_of(int receiver) const {
    if constexpr (Of == Direction::uplink) {
      // A cell that has users listens everywhere.
      const bool has_users = job.first_row[receiver] < job.first_row[receiver + 1];
      return {has_users ? PrbSet::run(0, job.carrier().prbs) : PrbSet{}, false};
    } else {
      const Transmission& sent = job.input.transmissions[job.row_of[receiver]];
      return {sent.prbs, sent.measures};
    }
  }

  /// The next tile that will be summed. A CPU would wait for its matrices, so it asks for them meanwhile.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Place place_after(Place place) const {
    for (int tile = place.tile + 1; place.receiver < job.channel.size.users; ++place.receiver, tile = 0) {
      for (const Demand demand = demand_of(place.receiver); tile < tile_count(job.carrier()); ++tile) {
        if (demand.covers(tile)) return {place.receiver, tile};
      }
    }
    return {};
  }

  template <bool Even, class Team>
  LTEMIMO_HOST_DEVICE void sum_tile(const Team& team, Scratch& scratch, int receiver, int first_prb, PrbSet wanted,
                                    Place next) const {
    team.for_each(shares * packs, [&](int i) {
      const int prb = first_prb + i % packs * lanes;
      Hermitian<Real, Rx> sum{};
      if (touches<Real>(wanted, prb)) sum = sum_share<Even>(receiver, i / packs, prb, next);
      add_across_warp(sum, packs);
      if (i % warp_threads < packs) scratch.partial[i / warp_threads][i % packs] = sum;
    });
    team.for_each(packs, [&](int pack) {
      const int prb = first_prb + pack * lanes;
      if (!touches<Real>(wanted, prb)) return;
      Hermitian<Real, Rx> r = scratch.partial[0][pack];
      for (int warp = 1; warp < warps; ++warp) r += scratch.partial[warp][pack];
      r.add_to_diagonal(white_noise<Real>(job, receiver, prb));
      job.rx_covariance<Real, Rx>(Even ? job.measuring_row(receiver) : receiver, prb) = r;
    });
  }

  template <bool Even>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Hermitian<Real, Rx> sum_share(int receiver, int share, int prb, Place next) const {
    Hermitian<Real, Rx> sum{};
    for_each_link(receiver, share, prb, next, [&](int transmitter, const Matrix<Real, Rx, Tx>& h) {
      if constexpr (Even) {
        add_outer(sum, h, job.sent_mw<Real>(transmitter, prb) * job.cells[transmitter].port_share);
      } else {
        Loaded<Real, Hermitian<Real, Tx>> q = job.tx_covariance<Real, Tx>(transmitter, prb);
        add_sandwich(sum, h, q);
      }
    });
    return sum;
  }

  /// Calls `use(transmitter, matrix)`, in order, for the links of the share. The uplink skips silent transmitters.
  template <class Use>
  LTEMIMO_HOST_DEVICE void for_each_link(int receiver, int share, int prb, Place next, const Use& use) const {
    const Incoming* links = job.incoming + job.incoming_begin[receiver];
    const auto count = static_cast<int>(job.incoming_begin[receiver + 1] - job.incoming_begin[receiver]);
    const auto is_active = [&](int i) { return any(job.sent_mw<Real>(links[i].transmitter, prb) > Real{0.0F}); };
    const Interpolator<Real, Rx, Tx> channel{job.channel, prb};
    if constexpr (Of == Direction::uplink) {
      // Most users are silent on a given PRB.
      for_each_wanted(
          divide_up(count - share, shares), [&](int turn) { return is_active(share + turn * shares); },
          [&](int turn) {
            const Incoming link = links[share + turn * shares];
            use(link.transmitter, channel.link(job.workspace.samples[link.user], link.rank));
          });
    } else {
      // Link i has the rank i + 1, so its matrices are read without waiting for anything else. Few cells are silent.
      const UserSamples user = job.workspace.samples[receiver];
      const UserSamples next_user = job.workspace.samples[next.receiver < 0 ? receiver : next.receiver];
      const Interpolator<Real, Rx, Tx> next_tile{job.channel, next.tile * tile_prbs};
      LTEMIMO_ROLLED
      for (int i = share; i < count; i += shares) {
        if (next.receiver >= 0) next_tile.fetch(next_user, i + 1);
        use(links[i].transmitter, channel.link(user, i + 1));
      }
    }
  }
};

}  // namespace ltemimo

#pragma once

// The stages that find what each receiver hears from outside its cell. core/stage.hpp says what a stage is.

#include "phy/precoding.hpp"

namespace ltemimo {

/// What one transmitter radiates on each PRB: Q = the sum of p W W^H over its grants there.
template <class Real, int Tx>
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
    team.for_each(padded_prbs(job.carrier()) / lanes, [&](int pack) {
      const int prb = pack * lanes;
      Hermitian<Real, Tx> q{};
      const Transmission* sent = job.input.transmissions + first_row;
      for_each_wanted(
          end_row - first_row, [&](int i) { return touches<Real>(sent[i].prbs, prb); },
          [&](int i) { q += signal_covariance<Real, Tx, Tx>(job, cell, sent[i], prb); });
      if (job.distortion > 0) q += distortion_of(job, q);
      if (job.downlink()) add_reference_signals(q, job.cells[cell]);
      job.tx_covariance<Real, Tx>(transmitter, prb) = q;
      store(job.workspace.tx_mw + job.at(transmitter, prb), q.trace());
    });
  }

 private:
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

/// A receiver's covariance, tile by tile: R = (1 + distant) I + the sum of H Q H^H over its explicit links.
/// A user that reports CSI gets a second one, in which each Q is the same power spread evenly over the ports. Its
/// neighbours will have changed their precoders before the report is used, and that is their mean.
template <class Real, int Rx, int Tx, int Warps>
struct SumInterference {
  static constexpr int team_threads = Warps * warp_threads;
  static constexpr int lanes = Lanes<Real>::count;
  static constexpr int packs = tile_prbs / lanes;
  /// CUDA threads share out the links of one PRB.
  static constexpr int shares = lanes == 1 ? team_threads / packs : 1;

  struct Scratch {
    Hermitian<Real, Rx> partial[Warps][packs];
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
    PrbSet wanted;
    bool measures = false;
    if (job.downlink()) {
      const Transmission& sent = job.input.transmissions[job.row_of[receiver]];
      measures = sent.measures;
      wanted = sent.prbs;
    } else if (job.first_row[receiver] < job.first_row[receiver + 1]) {
      wanted = all;  // A cell that has users listens everywhere.
    }
    for (int tile = item % items_per_receiver; tile < tile_count(job.carrier()); tile += items_per_receiver) {
      const int first_prb = tile * tile_prbs;
      if (measures) sum_tile<true>(team, scratch, receiver, first_prb, all);
      if (wanted.overlaps(PrbSet::run(first_prb, tile_prbs)))
        sum_tile<false>(team, scratch, receiver, first_prb, wanted);
    }
  }

 private:
  template <bool Even, class Team>
  LTEMIMO_HOST_DEVICE void sum_tile(const Team& team, Scratch& scratch, int receiver, int first_prb,
                                    PrbSet wanted) const {
    team.for_each(shares * packs, [&](int i) {
      const int prb = first_prb + i % packs * lanes;
      Hermitian<Real, Rx> sum{};
      if (touches<Real>(wanted, prb)) sum = sum_share<Even>(receiver, i / packs, prb);
      add_across_warp(sum, packs);
      if (i % warp_threads < packs) scratch.partial[i / warp_threads][i % packs] = sum;
    });
    team.for_each(packs, [&](int pack) {
      const int prb = first_prb + pack * lanes;
      if (!touches<Real>(wanted, prb)) return;
      Hermitian<Real, Rx> r = scratch.partial[0][pack];
      for (int warp = 1; warp < Warps; ++warp) r += scratch.partial[warp][pack];
      Real white{1.0F};
      if (job.channel.size.has_distant_links())
        white += Lanes<Real>::load(job.workspace.distant + job.at(receiver, prb));
      r.add_to_diagonal(white);
      job.rx_covariance<Real, Rx>(Even ? job.measuring_row(receiver) : receiver, prb) = r;
    });
  }

  template <bool Even>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Hermitian<Real, Rx> sum_share(int receiver, int share, int prb) const {
    Hermitian<Real, Rx> sum{};
    for_each_active(receiver, share, prb, [&](int transmitter, const StoredResponse<Real, Rx, Tx>& stored) {
      const Matrix<Real, Rx, Tx> h = stored.interpolate();
      if constexpr (Even) {
        sum += outer(h) *= sent_mw(transmitter, prb) * (1 / static_cast<float>(job.cells[transmitter].ports));
      } else {
        sum += sandwich(h, job.tx_covariance<Real, Tx>(transmitter, prb));
      }
    });
    return sum;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real sent_mw(int transmitter, int prb) const {
    return Lanes<Real>::load(job.workspace.tx_mw + job.at(transmitter, prb));
  }

  /// Most uplink transmitters are silent on a given PRB. This calls `use` for the others of the share, in order.
  template <class Use>
  LTEMIMO_HOST_DEVICE void for_each_active(int receiver, int share, int prb, const Use& use) const {
    const Incoming* links = job.incoming + job.incoming_begin[receiver];
    const auto count = static_cast<int>(job.incoming_begin[receiver + 1] - job.incoming_begin[receiver]);
    const auto is_active = [&](int i) { return any(sent_mw(links[i].transmitter, prb) > Real{0.0F}); };
    const auto own = job.stored_response<Real, Rx, Tx>(job.downlink() ? receiver : 0, 0, prb);
    const auto stored = [&](int i) {
      return job.downlink() ? own.after(links[i].link)
                            : job.stored_response<Real, Rx, Tx>(links[i].user, links[i].link, prb);
    };
    if constexpr (lanes == 1) {
      for_each_wanted(
          divide_up(count - share, shares), [&](int turn) { return is_active(share + turn * shares); },
          [&](int turn) { use(links[share + turn * shares].transmitter, stored(share + turn * shares)); });
    } else {
      // A CPU would wait for each matrix, so it asks for them some links ahead.
      constexpr int batch = 256;
      constexpr int lead = 8;
      for (int first = 0; first < count; first += batch) {
        int active[batch];
        int found = 0;
        for (int i = first; i < count && i < first + batch; found += is_active(i++) ? 1 : 0) active[found] = i;
        StoredResponse<Real, Rx, Tx> coming[lead];
        for (int i = 0; i < found + lead; ++i) {
          if (i >= lead) use(links[active[i - lead]].transmitter, coming[i % lead]);
          if (i >= found) continue;
          coming[i % lead] = stored(active[i]);
          prefetch(*coming[i % lead].earlier);
          prefetch(*coming[i % lead].later);
        }
      }
    }
  }
};

}  // namespace ltemimo

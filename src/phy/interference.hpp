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

/// A receiver's covariance is R = (1 + distant) I + the sum of H Q H^H over its explicit links.
/// A user that reports CSI gets a second, `Even` one, in which each Q is the same power spread evenly over the ports.
/// Its neighbours will have changed their precoders before the report is used, and that is their mean.
template <bool Even, class Real, int Rx, int Tx>
LTEMIMO_HOST_DEVICE void add_interferer(Hermitian<Real, Rx>& sum, const JobView& job, int transmitter, int prb,
                                        const Matrix<Real, Rx, Tx>& h) {
  if constexpr (Even) {
    add_outer(sum, h, job.sent_mw<Real>(transmitter, prb) * job.cells[transmitter].port_share);
  } else {
    Loaded<Real, Hermitian<Real, Tx>> q = job.tx_covariance<Real, Tx>(transmitter, prb);
    add_sandwich(sum, h, q);
  }
}

/// Stores a receiver's covariance, from the sum over its links.
template <bool Even, class Real, int Rx>
LTEMIMO_HOST_DEVICE void store_covariance(Hermitian<Real, Rx>& sum, const JobView& job, int receiver, int prb) {
  sum.add_to_diagonal(white_noise<Real>(job, receiver, prb));
  job.rx_covariance<Real, Rx>(Even ? job.measuring_row(receiver) : receiver, prb) = sum;
}

}  // namespace ltemimo

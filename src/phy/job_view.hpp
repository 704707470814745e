#pragma once

// All that the stages of a PHY job read and write, and the look-ups that they share.

#include "channel/channel_view.hpp"
#include "lte/codebook.hpp"
#include "phy/job.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {

struct CqiLevel {
  int modulation;
  float information;  ///< The least for each coded bit.
  float efficiency;
};

struct PhyTables {
  Codebooks codebooks;
  InformationTable information;
  CqiLevel cqi[max_cqi + 1];
};

struct CellRadio {
  int ports;
  float prb_power_mw;  ///< Its even share.
  float idle_port_mw;  ///< What the CRS leaves on each port of a PRB that has no data.
};

/// An explicit link from outside a receiver's cell.
struct Incoming {
  int transmitter;
  int user;  ///< With the next, where its matrices are.
  int link;
};

/// The part that lasts for a whole drop. A job knows transmitters and receivers, which are cells or users.
struct DirectionView {
  Direction direction;
  Receiver receiver;
  CsiMode csi_mode;
  int max_rank;
  ChannelView channel;
  const PhyTables* tables;
  const CellRadio* cells;
  const int* first_seat;  ///< As in `Roster`, like the next two.
  const int* user_at;
  const int* seat_of;
  const Incoming* incoming;
  const std::size_t* incoming_begin;  ///< [receiver], and one more.
  const float* distant_gain;          ///< As in `Drop`.
};

struct JobView : DirectionView {
  JobInput input;
  JobOutput output;
  JobWorkspace workspace;

  [[nodiscard]] LTEMIMO_HOST_DEVICE bool downlink() const { return direction == Direction::downlink; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE const Carrier& carrier() const { return channel.size.carrier; }

  [[nodiscard]] LTEMIMO_HOST_DEVICE const Link& serving_link(int user) const {
    return channel.links[std::size_t{1} * user * channel.size.links];
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE const Codebook& codebook(int cell) const {
    return tables->codebooks[downlink() ? cells[cell].ports / 2 : 0];
  }

  /// The index of `prb` in a row of an array that has one row of padded PRBs for each node.
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::size_t at(int node, int prb) const {
    return std::size_t{1} * node * padded_prbs(carrier()) + prb;
  }

  // These take the first of the PRBs that the lanes of `Real` hold.

  template <class Real, int Rx, int Tx>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Matrix<Real, Rx, Tx> response(int user, int link, int prb) const {
    return channel.interpolate<Real, Rx, Tx>(direction, channel.blend(user, input.header->tti), link, prb);
  }

  template <class Real, int Tx>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Hermitian<Real, Tx>& tx_covariance(int transmitter, int prb) const {
    return *reinterpret_cast<Hermitian<Real, Tx>*>(workspace.tx_covariance + at(transmitter, prb) * Tx * Tx);
  }

  template <class Real, int Rx>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Hermitian<Real, Rx>& rx_covariance(int node, int prb) const {
    return *reinterpret_cast<Hermitian<Real, Rx>*>(workspace.rx_covariance + at(node, prb) * Rx * Rx);
  }
};

/// Whether `prbs` holds the PRB of any lane.
template <class Real>
LTEMIMO_HOST_DEVICE bool touches(const PrbSet& prbs, int prb) {
  if constexpr (Lanes<Real>::count == 1) {
    return prbs.contains(prb);
  } else {
    return prbs.overlaps(PrbSet::run(prb, Lanes<Real>::count));
  }
}

/// Puts `scale` times the top left corner of a codebook's entry into one lane, less the layers outside the mask.
template <class Real, int Tx, int Layers>
LTEMIMO_HOST_DEVICE void set_precoder(Matrix<Real, Tx, Layers>& w, int lane_index,
                                      const Matrix<float, max_ports, max_ports>& entry, float scale,
                                      unsigned layer_mask) {
  LTEMIMO_UNROLL
  for (int i = 0; i < Tx * Layers; ++i) {
    const Complex<float> value = entry.at[i / Layers][i % Layers] * ((layer_mask >> i % Layers & 1U) != 0 ? scale : 0);
    set_lane(w.at[i / Layers][i % Layers].re, lane_index, value.re);
    set_lane(w.at[i / Layers][i % Layers].im, lane_index, value.im);
  }
}

/// sqrt(power) W on the PRBs of a transmission, and zero on the others.
template <class Real, int Tx, int Layers>
LTEMIMO_HOST_DEVICE Matrix<Real, Tx, Layers> scaled_precoder(const JobView& job, int cell, const Transmission& sent,
                                                             int prb) {
  const auto& precoders = job.codebook(cell).precoders[sent.rank - 1];
  const float amplitude = square_root(sent.precoder_mw);
  Matrix<Real, Tx, Layers> w{};
  for (int i = 0; i < Lanes<Real>::count; ++i) {
    if (sent.prbs.contains(prb + i))
      set_precoder(w, i, precoders[sent.pmi[(prb + i) / job.carrier().subband_prbs]], amplitude, sent.layer_mask);
  }
  return w;
}

}  // namespace ltemimo

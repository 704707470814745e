#pragma once

#include <algorithm>

#include "lte/transport_block.hpp"
#include "phy/job_view.hpp"
#include "phy/receiver.hpp"

namespace ltemimo {

/// The stage that receives one transmission, and gives each codeword's SINR and mutual information.
template <class Real, int Rx, int Tx, int Layers = std::min(Rx, Tx)>
struct Decode {
  static constexpr int team_threads = 64;
  static constexpr int lanes = Lanes<Real>::count;

  /// What is averaged over a codeword's layers and PRBs. For OFDM, the information and ln(1 + s).
  /// For SC-FDMA, the two `DespreadSums`.
  struct Terms {
    float first;
    float second;
  };

  struct Scratch {
    Terms terms[Layers][max_padded_prbs];
  };

  JobView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.channel.size.users; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int seat) const {
    const Transmission& sent = job.input.transmissions[seat];
    if (sent.prb_count == 0) return;
    const int first_pack = sent.first_prb / lanes;
    team.for_each(sent.last_prb / lanes - first_pack + 1, [&](int pack) {
      const int prb = (first_pack + pack) * lanes;
      LayerSinrs<Real, Layers> sinr{};
      if (touches<Real>(sent.prbs, prb)) sinr = receive(seat, prb);
      LTEMIMO_UNROLL
      for (int layer = 0; layer < Layers; ++layer) {
        const int modulation = sent.modulation[layer < codeword_layers(sent.rank, 0) ? 0 : 1];
        for (int i = 0; i < lanes; ++i) {
          const bool used = layer < sent.rank && sent.prbs.contains(prb + i);
          scratch.terms[layer][prb + i] = used ? terms(lane(sinr.linear[layer], i), modulation) : Terms{};
        }
      }
    });
    team.for_each(codeword_count(sent.rank),
                  [&](int codeword) { conclude(sent, scratch, codeword, job.output.decoded[seat]); });
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE LayerSinrs<Real, Layers> receive(int seat, int prb) const {
    const Transmission& sent = job.input.transmissions[seat];
    const int user = job.user_at[seat];
    const int cell = job.serving_link(user).cell;
    const Matrix<Real, Rx, Tx> h = job.response<Real, Rx, Tx>(user, 0, prb);
    Hermitian<Real, Rx> r = job.rx_covariance<Real, Rx>(job.downlink() ? user : cell, prb);
    for (int i = job.first_seat[cell]; job.input.header->grants_may_overlap && i < job.first_seat[cell + 1]; ++i) {
      const Transmission& other = job.input.transmissions[i];
      if (i == seat || !touches<Real>(other.prbs, prb)) continue;
      r += outer(job.response<Real, Rx, Tx>(job.downlink() ? user : job.user_at[i], 0, prb) *
                 scaled_precoder<Real, Tx, Layers>(job, cell, other, prb));
    }
    const auto sinr =
        layer_sinrs(job.receiver, match(job.receiver, h * scaled_precoder<Real, Tx, Layers>(job, cell, sent, prb), r));
    for (int i = 0; sent.capture > 0 && i < lanes && prb + i < job.carrier().prbs; ++i) {
      capture(h, r, sinr, i, job.output.captured[(sent.capture - 1) * job.carrier().prbs + prb + i]);
    }
    return sinr;
  }

  LTEMIMO_HOST_DEVICE static void capture(const Matrix<Real, Rx, Tx>& h, const Hermitian<Real, Rx>& r,
                                          const LayerSinrs<Real, Layers>& sinr, int i, CapturedPrb& to) {
    const auto one_lane = [&](const Complex<Real>& z) { return Complex<float>{lane(z.re, i), lane(z.im, i)}; };
    LTEMIMO_UNROLL
    for (int k = 0; k < Rx * Tx; ++k) to.channel[k / Tx][k % Tx] = one_lane(h.at[k / Tx][k % Tx]);
    LTEMIMO_UNROLL
    for (int k = 0; k < Rx * Rx; ++k) to.covariance[k / Rx][k % Rx] = one_lane(r.get(k / Rx, k % Rx));
    LTEMIMO_UNROLL
    for (int layer = 0; layer < Layers; ++layer) to.sinr_linear[layer] = lane(sinr.linear[layer], i);
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Terms terms(float sinr, int modulation) const {
    if (job.downlink()) return {job.tables->information.at(sinr).of[modulation], log1pf(sinr)};
    const DespreadSums despread = DespreadSums::of(sinr);
    return {despread.recovered, despread.error};
  }

  LTEMIMO_HOST_DEVICE void conclude(const Transmission& sent, const Scratch& scratch, int codeword,
                                    Decoded& decoded) const {
    const int first_layer = codeword * codeword_layers(sent.rank, 0);
    const int layers = codeword_layers(sent.rank, codeword);
    Terms sum{};
    for (int layer = first_layer; layer < first_layer + layers; ++layer) {
      for (int prb = sent.first_prb; prb <= sent.last_prb; ++prb) {
        sum = {sum.first + scratch.terms[layer][prb].first, sum.second + scratch.terms[layer][prb].second};
      }
    }
    const auto count = static_cast<float>(layers * sent.prb_count);
    const float sinr = job.downlink() ? expm1f(sum.second / count) : DespreadSums{sum.first, sum.second}.sinr();
    decoded.information[codeword] =
        job.downlink() ? sum.first / count : job.tables->information.at(sinr).of[sent.modulation[codeword]];
    decoded.sinr_linear[codeword] = sinr + 1e-30F;  // Finite in dB.
  }
};

}  // namespace ltemimo

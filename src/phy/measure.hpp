#pragma once

// The stages that measure a whole carrier for link adaptation. core/stage.hpp says what a stage is.

#include <algorithm>

#include "lte/transport_block.hpp"
#include "phy/job_view.hpp"
#include "phy/receiver.hpp"

namespace ltemimo {

/// One user's rank, PMI and CQI, TS 36.213 §7.2. At each rank it takes the precoders of the highest Shannon capacity,
/// and then the rank whose CQIs promise the most bits.
template <class Real, int Rx, int Tx, int Layers = std::min(Rx, Tx)>
struct ReportCsi {
  static constexpr int team_threads = 256;
  static constexpr int lanes = Lanes<Real>::count;
  static constexpr int max_packs = max_padded_prbs / lanes;

  struct Scratch {
    Matched<Real, Tx> matched[max_packs];
    Real capacity[max_packs][max_precoders];
    float subband_capacity[max_subbands][max_precoders];
    PerModulation information[max_padded_prbs][max_codewords];
    // Of the rank on trial. The entry after the last subband is the wideband one.
    std::uint8_t pmi[max_subbands + 1];
    std::uint8_t cqi[max_codewords][max_subbands + 1];
    float best_bits;
  };

  JobView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.input.header->measured; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const int user = job.input.measured[item];
    const Link& link = job.serving_link(user);
    const Real amplitude{square_root(job.cells[link.cell].prb_power_mw)};
    team.for_each(packs(), [&](int pack) {
      const Matrix<Real, Rx, Tx> h = job.response<Real, Rx, Tx>(user, 0, pack * lanes);
      scratch.matched[pack] =
          match(job.receiver, make_matrix<Real, Rx, Tx>([&](int rx, int tx) { return h.at[rx][tx] * amplitude; }),
                job.rx_covariance<Real, Rx>(user, pack * lanes));
    });
    try_ranks_from<1>(team, scratch, item, link);
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE int packs() const { return divide_up(job.carrier().prbs, lanes); }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int wideband() const { return job.carrier().subbands(); }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int first_prb(int band) const {
    return band == wideband() ? 0 : band * job.carrier().subband_prbs;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int end_prb(int band) const {
    return band + 1 >= wideband() ? job.carrier().prbs : first_prb(band + 1);
  }

  template <int Rank, class Team>
  LTEMIMO_HOST_DEVICE void try_ranks_from(const Team& team, Scratch& scratch, int item, const Link& link) const {
    if (Rank > job.max_rank || Rank > link.antennas.downlink.user || Rank > link.antennas.downlink.cell) return;
    const Codebook& codebook = job.codebook(link.cell);
    choose_precoders<Rank>(team, scratch, codebook);
    team.for_each(packs(), [&](int pack) { find_information<Rank>(scratch, codebook, pack); });
    team.for_each((wideband() + 1) * codeword_count(Rank), [&](int i) {
      const int band = i / codeword_count(Rank);
      const int codeword = i % codeword_count(Rank);
      scratch.cqi[codeword][band] =
          choose_cqi(scratch, job.csi_mode == CsiMode::wideband ? wideband() : band, codeword);
    });
    team.for_each(1, [&](int /*only*/) { keep_if_best(scratch, Rank, item); });
    if constexpr (Rank < Layers) try_ranks_from<Rank + 1>(team, scratch, item, link);
  }

  template <int Rank, class Team>
  LTEMIMO_HOST_DEVICE void choose_precoders(const Team& team, Scratch& scratch, const Codebook& codebook) const {
    const int first = codebook.first_pmi[Rank - 1];
    const int count = codebook.pmi_count[Rank - 1];
    team.for_each(packs() * count, [&](int i) {
      const auto& entry = codebook.precoders[Rank - 1][first + i % count];
      const auto w =
          make_matrix<Real, Tx, Rank>([&](int port, int layer) { return broadcast<Real>(entry.at[port][layer]); });
      const auto sinr = layer_sinrs(job.receiver, precode(job.receiver, scratch.matched[i / count], w));
      Real bits{0.0F};
      LTEMIMO_UNROLL
      for (int layer = 0; layer < Rank; ++layer) bits += binary_log(sinr.linear[layer] + 1.0F);
      scratch.capacity[i / count][i % count] = bits;
    });
    team.for_each(wideband() * count, [&](int i) {
      float sum = 0;
      for (int prb = first_prb(i / count); prb < end_prb(i / count); ++prb)
        sum += lane(scratch.capacity[prb / lanes][i % count], prb % lanes);
      scratch.subband_capacity[i / count][i % count] = sum;
    });
    team.for_each(wideband() + 1, [&](int band) {
      const bool whole = band == wideband() || job.csi_mode != CsiMode::subband;
      float best = -1;
      for (int candidate = 0; candidate < count; ++candidate) {
        float sum = 0;
        for (int b = whole ? 0 : band; b < (whole ? wideband() : band + 1); ++b)
          sum += scratch.subband_capacity[b][candidate];
        if (candidate > 0 && !(sum > best)) continue;
        best = sum;
        scratch.pmi[band] = static_cast<std::uint8_t>(first + candidate);
      }
    });
  }

  /// Each codeword's mean over its layers, with the precoders that were chosen.
  template <int Rank>
  LTEMIMO_HOST_DEVICE void find_information(Scratch& scratch, const Codebook& codebook, int pack) const {
    const int prb = pack * lanes;
    Matrix<Real, Tx, Rank> w{};
    for (int i = 0; i < lanes && prb + i < job.carrier().prbs; ++i) {
      set_precoder(w, i, codebook.precoders[Rank - 1][scratch.pmi[(prb + i) / job.carrier().subband_prbs]], 1, ~0U);
    }
    const auto sinr = layer_sinrs(job.receiver, precode(job.receiver, scratch.matched[pack], w));
    for (int i = 0; i < lanes; ++i) {
      PerModulation mean[max_codewords]{};
      LTEMIMO_UNROLL
      for (int layer = 0; layer < Rank; ++layer) {
        const int codeword = layer < codeword_layers(Rank, 0) ? 0 : 1;
        mean[codeword].add(job.tables->information.at(lane(sinr.linear[layer], i)),
                           1.0F / static_cast<float>(codeword_layers(Rank, codeword)));
      }
      for (int codeword = 0; codeword < max_codewords; ++codeword)
        scratch.information[prb + i][codeword] = mean[codeword];
    }
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE std::uint8_t choose_cqi(const Scratch& scratch, int band, int codeword) const {
    PerModulation mean{};
    const float weight = 1 / static_cast<float>(end_prb(band) - first_prb(band));
    for (int prb = first_prb(band); prb < end_prb(band); ++prb) mean.add(scratch.information[prb][codeword], weight);
    int best = 0;
    LTEMIMO_UNROLL
    for (int cqi = 1; cqi <= max_cqi; ++cqi) {
      if (mean.of[job.tables->cqi[cqi].modulation] >= job.tables->cqi[cqi].information) best = cqi;
    }
    return static_cast<std::uint8_t>(best);
  }

  LTEMIMO_HOST_DEVICE void keep_if_best(Scratch& scratch, int rank, int item) const {
    float bits = 0;
    for (int codeword = 0; codeword < codeword_count(rank); ++codeword) {
      for (int band = 0; band < wideband(); ++band) {
        const int layer_prbs = codeword_layers(rank, codeword) * (end_prb(band) - first_prb(band));
        bits += static_cast<float>(layer_prbs) * job.tables->cqi[scratch.cqi[codeword][band]].efficiency;
      }
    }
    if (rank > 1 && bits <= scratch.best_bits) return;
    scratch.best_bits = bits;
    CsiReport& report = job.output.reports[item];
    report = {.user = job.input.measured[item],
              .rank = static_cast<std::uint8_t>(rank),
              .wideband_pmi = scratch.pmi[wideband()]};
    for (int band = 0; band < wideband(); ++band) report.pmi[band] = scratch.pmi[band];
    for (int codeword = 0; codeword < codeword_count(rank); ++codeword) {
      report.wideband_cqi[codeword] = scratch.cqi[codeword][wideband()];
      for (int band = 0; band < wideband(); ++band) report.cqi[codeword][band] = scratch.cqi[codeword][band];
    }
  }
};

/// One user's uplink on every PRB, for 1 mW from its one antenna.
template <class Real, int Rx>
struct Sound {
  static constexpr int team_threads = 64;
  static constexpr int lanes = Lanes<Real>::count;
  struct Scratch {};

  JobView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.input.header->measured; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int item) const {
    const int user = job.input.measured[item];
    team.for_each(divide_up(job.carrier().prbs, lanes), [&](int pack) {
      const int prb = pack * lanes;
      const Matrix<Real, Rx, 1> h = job.response<Real, Rx, 1>(user, 0, prb);
      const Hermitian<Real, Rx> r = job.rx_covariance<Real, Rx>(job.serving_link(user).cell, prb);
      store(job.output.snr_per_mw + job.at(item, prb), outer(adjoint(h)).diagonal(0));
      store(job.output.sinr_per_mw + job.at(item, prb), layer_sinrs(job.receiver, match(job.receiver, h, r)).linear[0]);
    });
  }
};

}  // namespace ltemimo

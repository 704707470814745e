#pragma once

#include <ltemimo/scheduler.hpp>

#include "mac/cell_view.hpp"

namespace ltemimo {

using CodewordInformation = std::array<PerModulation, max_codewords>;

/// What a UE can expect on `prbs` at its rank, if the SINR is 2^offset times what was measured.
struct Forecast {
  const UeSlot* slot;
  float offset_log2;
  const PrbSet* prbs;
  CodewordInformation information;  ///< The result, for each coded bit.
};

inline constexpr int most_forecasts = 2 * max_prbs;  ///< A pair on each PRB.

/// A view of what one cell knows of its UEs' channels in one subframe set: CSI reports in the downlink, and soundings
/// (SRS) in the uplink.
class CsiStore {
 public:
  CsiStore(const CellView& cell, int subframe_set) : cell_{cell}, csi_{cell.state.csi[subframe_set]} {}

  /// For a UE that is new to the cell. Until it has been measured, its geometry or coupling loss stands in.
  void admit(UeSlot slot, const User& user) const {
    csi_.ues[slot] = {};
    cell_.mac.downlink() ? guess_report(slot, Decibel{user.geometry_db})
                         : guess_srs(slot, Decibel{user.coupling_loss_db});
  }

  /// Takes in entry `index` of a job's measurements.
  void learn(UeSlot slot, const JobOutput& output, int index) const {
    cell_.mac.downlink() ? adopt_report(slot, output.reports[index]) : learn_srs(slot, output, index);
  }

  /// Fills in the radio's part.
  void describe(UeSlot slot, Candidate& candidate) const {
    const UeCsi& ue = csi_.ues[slot];
    candidate.bits_per_prb = csi_.bits_per_prb[slot].first(cell_.carrier.carrier.prbs);
    candidate.full_power_prbs = ue.full_power_prbs;
    candidate.useful_prbs = ue.useful_prbs;
    candidate.rank = ue.rank;
  }
  [[nodiscard]] int rank(UeSlot slot) const { return csi_.ues[slot].rank; }
  [[nodiscard]] const PerSubband& pmi(UeSlot slot) const { return csi_.ues[slot].pmi; }

  /// Of up to `most_forecasts`. Each is a long chain of arithmetic, so several together take less time.
  void complete(std::span<Forecast> forecasts) const {
    LTEMIMO_EXPECT(forecasts.size() <= most_forecasts);
    cell_.mac.downlink() ? forecast_from_reports(forecasts) : forecast_from_srs(forecasts);
  }
  [[nodiscard]] CodewordInformation expected_information(UeSlot slot, PrbSet prbs, float offset_log2) const {
    Forecast one{&slot, offset_log2, &prbs, {}};
    complete({&one, 1});
    return one.information;
  }

  /// log2 of the share of its SINR that a UE keeps if `partner` has `prbs` too. Unset if they may not share PRBs.
  [[nodiscard]] std::optional<float> paired_offset_log2(UeSlot slot, UeSlot partner, PrbSet prbs) const {
    return cell_.mac.downlink() ? paired_by_reports(slot, partner, prbs) : paired_by_srs(slot, partner, prbs);
  }

  /// Starts to fetch what a grant from this PRB on reads.
  void prefetch_grant(UeSlot slot, int first_prb) const {
    if (cell_.mac.downlink()) return prefetch(csi_.cqi[slot]);
    const std::span<const float> sinr_per_mw = csi_.sinr_per_mw[slot];
    constexpr int short_run_prbs = 8;
    prefetch_each(cell_.state.power_control[slot], sinr_per_mw[first_prb],
                  sinr_per_mw[std::min(first_prb + short_run_prbs, cell_.carrier.carrier.prbs - 1)]);
  }

 private:
  // downlink_csi.cpp
  void guess_report(UeSlot slot, Decibel geometry) const;
  void adopt_report(UeSlot slot, const CsiReport& report) const;
  [[gnu::noinline]] void forecast_from_reports(std::span<Forecast> forecasts) const;
  [[gnu::noinline]] std::optional<float> paired_by_reports(UeSlot slot, UeSlot partner, PrbSet prbs) const;
  [[nodiscard]] float leak(UeSlot slot, UeSlot partner, int subband) const;

  // uplink_csi.cpp
  void guess_srs(UeSlot slot, Decibel coupling_loss) const;
  [[gnu::noinline]] void learn_srs(UeSlot slot, const JobOutput& output, int index) const;
  void adopt_srs(UeSlot slot, const float* rows) const;
  [[gnu::noinline]] void forecast_from_srs(std::span<Forecast> forecasts) const;
  [[gnu::noinline]] std::optional<float> paired_by_srs(UeSlot slot, UeSlot partner, PrbSet prbs) const;
  [[nodiscard]] float expected_sinr(UeSlot slot, PrbSet prbs, int codeword, float factor) const;
  [[nodiscard]] int srs_codewords() const { return cell_.mac.scenario.users.tx_antennas > 1 ? max_codewords : 1; }
  /// Where a row of padded PRBs starts.
  [[nodiscard]] std::size_t row(int number) const {
    return std::size_t{1} * number * padded_prbs(cell_.carrier.carrier);
  }

  const CellView& cell_;
  CsiState& csi_;
};

}  // namespace ltemimo

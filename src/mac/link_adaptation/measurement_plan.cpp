#include "mac/link_adaptation/measurement_plan.hpp"

#include <algorithm>

namespace ltemimo {

MeasurementPlan::MeasurementPlan(const MacParams& mac, const Scene& scene)
    : period_ms_{mac.downlink() ? mac.scenario.downlink.csi_period_ms : mac.scenario.uplink.sounding_period_ms} {
  for (Tti tti = 0; tti < mac.pattern_ms(); ++tti) {
    const int gap_ms = std::min(mac.measuring_gap_ms(tti), period_ms_);
    if (std::ranges::count(gaps_ms_, gap_ms) == 0) gaps_ms_.push_back(gap_ms);
  }
  lists_.resize(gaps_ms_.size() * period_ms_);
  renew(mac, scene);
}

void MeasurementPlan::renew(const MacParams& mac, const Scene& scene) {
  const JobRows& job_rows = scene.job_rows();
  for (Measuring& list : lists_) list.rows.clear();
  for (int row = 0; row < std::ssize(job_rows.user_in); ++row) {
    const int user = job_rows.user_in[row];
    const CellId cell{scene.channel().network.users[user].cell};
    // Where rows can change, a user's turn must not change with them.
    const int report_phase = mac.scenario.handover.enabled.value() ? user : row;
    const int phase = mac.downlink() ? report_phase : mac.carriers[primary_carrier].cells[cell].sounding_phase;
    for (std::size_t kind = 0; kind < gaps_ms_.size(); ++kind) {
      for (int late_ms = 0; late_ms < gaps_ms_[kind]; ++late_ms)
        lists_[kind * period_ms_ + (phase + late_ms) % period_ms_].rows.push_back(row);
    }
  }
  for (auto& [rows, first_of_cell] : lists_) {
    first_of_cell.clear();
    for (const int first_row : job_rows.first_row)
      first_of_cell.push_back(static_cast<int>(std::ranges::lower_bound(rows, first_row) - rows.begin()));
  }
}

const MeasurementPlan::Measuring& MeasurementPlan::at(const MacParams& mac, Tti tti) const {
  const auto kind = std::ranges::find(gaps_ms_, std::min(mac.measuring_gap_ms(tti), period_ms_)) - gaps_ms_.begin();
  return lists_[kind * period_ms_ + tti % period_ms_];
}

int MeasurementPlan::most(const MacParams& mac) const {
  // Any number of users may come to cells that sound together.
  if (!mac.downlink() && mac.scenario.handover.enabled.value()) return mac.slots.count();
  std::size_t most = 0;
  for (const Measuring& list : lists_) most = std::max(most, list.rows.size());
  return static_cast<int>(most);
}

}  // namespace ltemimo

#include "mac/bearers/arrivals.hpp"

#include <algorithm>

namespace ltemimo {
namespace {

/// An idle user stands for the new one that the model has with each file.
void hand_out_file(const CellView& cell, const TrafficSettings& traffic, double draw, int bytes, Tti now) {
  for (const bool must_be_idle : {true, false}) {
    const auto suits = [&](UeSlot slot) {
      return &cell.bearer(slot).traffic() == &traffic && (cell.bearer(slot).is_idle() || !must_be_idle);
    };
    auto skipped = static_cast<int>(draw * static_cast<double>(std::ranges::count_if(cell.served, suits)));
    for (const UeSlot slot : cell.served) {
      if (suits(slot) && skipped-- == 0) return cell.bearer(slot).push(bytes, now);
    }
  }
}

}  // namespace

std::vector<FileArrivals> make_file_arrivals(const MacParams& mac, const RadioEnvironment& environment) {
  const Purpose purpose = mac.downlink() ? Purpose::downlink_files : Purpose::uplink_files;
  std::vector<FileArrivals> files;
  for (const CellId cell : environment.cells()) {
    const DropSeed seed = environment.seed().of(environment.key_of(cell));
    for (const int group : mac.file_groups)
      files.push_back({{traffic_of_group(mac, group), {seed, purpose, group, 0}, -1}, {seed, purpose, group, 1}});
  }
  return files;
}

void take_arrivals(const CellView& cell, Tti now) {
  if (!cell.mac.has_packets) return;
  const std::vector<int>& groups = cell.mac.file_groups;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    FileArrivals& files = cell.bearers.files[cell.id * groups.size() + i];
    files.source.arrivals(now, [&](int bytes) {
      hand_out_file(cell, traffic_of_group(cell.mac, groups[i]), files.choices.uniform(), bytes, now);
    });
  }
  for (const UeSlot slot : cell.served) {
    if (const Bearer bearer = cell.bearer(slot); bearer.has_queue()) bearer.begin_step(now);
  }
}

void update_averages(const CellView& cell) {
  const auto weight = static_cast<float>(1 / cell.mac.settings.fairness_window_ms);
  for (const UeSlot slot : cell.served) cell.bearer(slot).end_step(weight);
}

}  // namespace ltemimo

#include "mac/cell_mac.hpp"

#include <algorithm>

#include "scenario/population.hpp"

namespace ltemimo {

CellMac::CellMac(const std::deque<CarrierContext>& contexts, int cell, std::span<const int> users,
                 const SchedulerFactory& factory)
    : context_{contexts.front().shared} {
  const Scenario& scenario = context_.scenario;
  for (const int user : users)
    users_.bearers.emplace_back(context_, user, contexts.front().drop.network.users[user].group);
  carriers_.reserve(contexts.size());
  for (const CarrierContext& context : contexts) carriers_.emplace_back(context, users_, cell, factory);

  const Purpose purpose = context_.direction == Direction::downlink ? Purpose::downlink_files : Purpose::uplink_files;
  for (int group = -1; group < std::ssize(scenario.group); ++group) {
    const TrafficSettings& traffic =
        traffic_of(scenario, group < 0 ? std::nullopt : std::optional{group}, context_.direction);
    if (group >= 0 && &traffic == &context_.settings.traffic) continue;
    if (traffic.model != TrafficModel::full_buffer && !users_.packets.delays)
      users_.packets.delays = std::make_unique<LatencyHistogram>();
    if (traffic.model != TrafficModel::ftp1) continue;
    const DropSeed seed = context_.seed.of(context_.environment.deployment().cell_keys[cell]);
    files_.push_back({&traffic, {traffic, {seed, purpose, group, 0}, -1}, {seed, purpose, group, 1}});
  }
}

void CellMac::take_traffic(Tti now) {
  if (!users_.packets.delays) return;
  for (FileArrivals& files : files_) files.source.arrivals(now, [&](int bytes) { hand_out_file(files, bytes, now); });
  for (Bearer& bearer : users_.bearers) {
    if (bearer.has_queue()) bearer.begin_step(now, users_.packets);
  }
}

/// An idle user stands for the new one that the model has with each file.
void CellMac::hand_out_file(FileArrivals& files, int bytes, Tti now) {
  const double draw = files.choices.uniform();
  for (const bool must_be_idle : {true, false}) {
    const auto suits = [&](const Bearer& bearer) {
      return &bearer.traffic() == files.traffic && (bearer.is_idle() || !must_be_idle);
    };
    auto skipped = static_cast<int>(draw * static_cast<double>(std::ranges::count_if(users_.bearers, suits)));
    for (Bearer& bearer : users_.bearers) {
      if (!suits(bearer) || skipped-- > 0) continue;
      bearer.push(bytes, now, users_.packets);
      return;
    }
  }
}

void CellMac::update_averages() {
  const auto weight = static_cast<float>(1 / context_.settings.fairness_window_ms);
  for (Bearer& bearer : users_.bearers) bearer.end_step(weight);
}

Bearer CellMac::release(int member, Tti now) {
  for (CarrierMac& carrier : carriers_) carrier.release(member, now);
  Bearer bearer = std::move(users_.bearers[member]);
  users_.bearers.erase(users_.bearers.begin() + member);
  return bearer;
}

void CellMac::admit(Bearer bearer) {
  std::vector<Bearer>& bearers = users_.bearers;
  const auto member =
      static_cast<int>(std::ranges::lower_bound(bearers, bearer.user(), {}, &Bearer::user) - bearers.begin());
  bearers.insert(bearers.begin() + member, std::move(bearer));
  for (CarrierMac& carrier : carriers_) carrier.admit(member);
}

}  // namespace ltemimo

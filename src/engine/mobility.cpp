#include "engine/mobility.hpp"

#include <cmath>

namespace ltemimo {

Mobility::Mobility(const Scene& primary) : activity_{primary.channel().size.cells} {
  const CarrierChannel& channel = primary.channel();
  for (const UeId user : IdsBelow<UeId>{channel.size.users}) {
    const Point start = routes_.emplace_back(primary.environment().drop(), user).at(0);
    passages_.push_back({start, start});
    serving_.emplace_back(channel.network.users[user].cell);
  }
  decisions_.resize(routes_.size());
  handovers_.resize(routes_.size());
  changes_.reserve(routes_.size());
  if (primary.scenario().handover.enabled.value()) rrc_.emplace(primary.scenario(), channel.size);
}

void Mobility::count(const CellChange& change) {
  if (change.cause == CellChangeCause::handover) {
    ++summary_.handovers;
    ++handovers_[change.user];
    summary_.ping_pongs += change.ping_pong ? 1 : 0;
  } else {
    ++(change.cause == CellChangeCause::handover_failure ? summary_.handover_failures : summary_.radio_link_failures);
  }
}

void Mobility::note_loads(const NetworkMac& downlink) {
  for (const CellId cell : activity_.ids()) {
    const CellView view{downlink.view(), cell};
    const CellParams& params = view.params;
    const double idle = crs_share(params.overhead.crs_ports);
    const double all = std::lerp(idle, 1.0, view.state.cells[cell].load);
    activity_[cell] = {all, params.small ? all : idle};
  }
}

void Mobility::update(Tti now, std::span<const std::shared_ptr<Scene>> carriers, const NetworkMac* downlink,
                      ThreadPool& threads, Changes& changed) {
  for (const auto& [cell, adjustment] : adjustments_) {
    for (const auto& scene : carriers) scene->adjust_cell(cell, adjustment);
  }
  adjustments_.clear();
  if (downlink != nullptr) note_loads(*downlink);
  const Scene& primary = *carriers.front();
  const auto next_update_ms = static_cast<double>(now + primary.scenario().mobility.update_ms);
  threads.for_ranges(static_cast<int>(routes_.size()), [&](int begin, int end) {
    for (int user = begin; user < end; ++user) {
      passages_[user] = {passages_[user].to, routes_[user].at(next_update_ms)};
      if (rrc_) decisions_[user] = Handover{primary, *rrc_, UeId{user}}.decide(now, activity_);
    }
  });
  changes_.clear();
  for (const std::optional<CellChange>& decision : decisions_) {
    if (!decision) continue;
    changes_.push_back(*decision);
    serving_[decision->user] = CellId{decision->to};
    if (now >= primary.scenario().run.warmup_ms) count(*decision);
  }
  for (const auto& scene : carriers)
    std::ranges::copy(scene->update(now, passages_, serving_, threads), std::back_inserter(changed));
}

}  // namespace ltemimo

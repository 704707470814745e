#include "engine/mobility.hpp"

#include <cmath>

#include "scenario/link_rules.hpp"

namespace ltemimo {

Mobility::Mobility(std::deque<CarrierRadio>& carriers, ThreadPool& threads)
    : carriers_{carriers}, threads_{threads}, scenario_{carriers.front().scenario} {
  const Scene& scene = carriers.front().scene;
  for (int user = 0; user < scene.channel().size.users; ++user) {
    const Point start = routes_.emplace_back(scene.environment(), user).at(0);
    passages_.push_back({start, start});
    serving_.push_back(scene.channel().network.users[user].cell);
    if (scenario_.handover.enabled.value()) monitors_.emplace_back(scene, user);
  }
  activity_.resize(scene.channel().size.cells);
  decisions_.resize(monitors_.size());
  changes_.reserve(monitors_.size());
  handovers_.resize(routes_.size());
}

void Mobility::adjust_cells() {
  for (const auto& [number, adjustment] : adjustments_) {
    Cell cell = carriers_.front().scene.channel().network.cells[number];
    cell.power_dbm = adjustment.power_dbm.value_or(cell.power_dbm);
    cell.tilt_deg = adjustment.tilt_deg.value_or(cell.tilt_deg);
    cell.on = adjustment.on.value_or(cell.on);
    for (CarrierRadio& carrier : carriers_) carrier.scene.adjust_cell(number, cell);
  }
  adjustments_.clear();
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
  for (int number = 0; number < std::ssize(activity_); ++number) {
    const Cell& cell = carriers_.front().scene.channel().network.cells[number];
    const double idle = crs_share(downlink_overhead(scenario_, cell.ports).crs_ports);
    const double all = std::lerp(idle, 1.0, downlink.cells()[number].carriers().front().load());
    activity_[number] = {all, cell.small ? all : idle};
  }
}

void Mobility::update(Tti now, const NetworkMac* downlink) {
  adjust_cells();
  if (downlink != nullptr) note_loads(*downlink);
  threads_.for_ranges(static_cast<int>(routes_.size()), [&](int begin, int end) {
    for (int user = begin; user < end; ++user) {
      passages_[user] = {passages_[user].to, routes_[user].at(static_cast<double>(now + scenario_.mobility.update_ms))};
      if (!monitors_.empty()) decisions_[user] = monitors_[user].measure(now, activity_);
    }
  });
  changes_.clear();
  for (const std::optional<CellChange>& decision : decisions_) {
    if (!decision) continue;
    changes_.push_back(*decision);
    serving_[decision->user] = decision->to;
    if (now >= scenario_.run.warmup_ms) count(*decision);
  }
  for (CarrierRadio& carrier : carriers_) {
    carrier.pipeline->drain();
    carrier.pipeline->restart(carrier.scene.update(now, passages_, serving_, threads_));
  }
}

}  // namespace ltemimo

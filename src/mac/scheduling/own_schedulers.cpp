#include "mac/scheduling/own_schedulers.hpp"

#include <algorithm>
#include <ltemimo/errors.hpp>

namespace ltemimo {

OwnSchedulers::OwnSchedulers(const MacParams& mac, const SchedulerFactory& factory) : carriers_{mac.carriers.size()} {
  if (!factory) return;
  for (const CellId cell : mac.carriers[primary_carrier].cells.ids()) {
    for (const CarrierParams& carrier : mac.carriers) {
      for (int zone = 0; zone < max_zones; ++zone)
        schedulers_.push_back(zone < carrier.cells[cell].zone_count ? factory({mac.drop->seed.drop, cell, carrier.id})
                                                                    : nullptr);
    }
  }
}

OwnSchedulers::OwnSchedulers(const OwnSchedulers& original) : carriers_{original.carriers_} {
  for (const std::unique_ptr<Scheduler>& scheduler : original.schedulers_) {
    schedulers_.push_back(scheduler ? scheduler->clone() : nullptr);
    if (scheduler && !schedulers_.back())
      throw Error{"This simulation cannot be cloned, since one of its schedulers cannot. Override Scheduler::clone."};
  }
}

bool OwnSchedulers::serve(CellId cell) const {
  for (const CarrierId carrier : IdsBelow<CarrierId>{carriers_}) {
    if (std::ranges::any_of(of(cell, carrier), [](const auto& scheduler) { return scheduler != nullptr; })) return true;
  }
  return false;
}

}  // namespace ltemimo

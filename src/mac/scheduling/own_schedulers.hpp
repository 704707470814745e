#pragma once

#include <ltemimo/scheduler.hpp>

#include "mac/setup.hpp"

namespace ltemimo {

/// The schedulers that a driver has brought for one direction.
class OwnSchedulers {
 public:
  /// `factory` may be empty.
  OwnSchedulers(const MacSetup& setup, const SchedulerFactory& factory);
  /// @throws Error if one of them has no `clone`.
  OwnSchedulers(const OwnSchedulers& original);
  OwnSchedulers& operator=(const OwnSchedulers&) = delete;
  ~OwnSchedulers() = default;

  /// [zone], each null where the scenario's serves; or empty.
  [[nodiscard]] std::span<const std::unique_ptr<Scheduler>> of(CellId cell, CarrierId carrier) const {
    if (schedulers_.empty()) return {};
    return std::span{schedulers_}.subspan((std::size_t{1} * cell * carriers_ + carrier) * max_zones, max_zones);
  }
  /// On any carrier.
  [[nodiscard]] bool serve(CellId cell) const;

 private:
  int carriers_;
  std::vector<std::unique_ptr<Scheduler>> schedulers_;  // [cell][carrier][zone]
};

}  // namespace ltemimo

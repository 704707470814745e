#pragma once

#include <deque>

#include "mac/carrier_mac.hpp"

namespace ltemimo {

/// One direction of one cell: its users' data, and a MAC for each carrier. Cells touch no shared state, so they can run
/// side by side.
class alignas(64) CellMac {
 public:
  /// The contexts must outlive it. `users` rise.
  CellMac(const std::deque<CarrierContext>& contexts, int cell, std::span<const int> users,
          const SchedulerFactory& factory);
  CellMac(const CellMac&) = delete;
  CellMac& operator=(const CellMac&) = delete;
  ~CellMac() = default;

  // A step decides its grants between these.
  void take_traffic(Tti now);
  void update_averages();

  [[nodiscard]] Bearer release(int member, Tti now);
  void admit(Bearer bearer);

  [[nodiscard]] std::span<CarrierMac> carriers() { return carriers_; }
  [[nodiscard]] std::span<const CarrierMac> carriers() const { return carriers_; }
  [[nodiscard]] Membership& users() { return users_; }
  [[nodiscard]] const Membership& users() const { return users_; }

 private:
  /// FTP model 1, for the users that have these settings.
  struct FileArrivals {
    const TrafficSettings* traffic;
    TrafficSource source;
    RandomStream choices;
  };

  void hand_out_file(FileArrivals& files, int bytes, Tti now);

  const DirectionContext& context_;
  Membership users_;
  std::vector<CarrierMac> carriers_;
  std::vector<FileArrivals> files_;
};

}  // namespace ltemimo

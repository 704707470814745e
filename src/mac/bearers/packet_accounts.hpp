#pragma once

#include <vector>

#include "mac/bearers/flow.hpp"
#include "mac/cell_view.hpp"
#include "mac/mac_job.hpp"
#include "mac/setup.hpp"

namespace ltemimo {

/// One direction's packets, from their arrival to their end. They stay on the host, wherever the MAC runs. Of its view,
/// these functions read only who is in which cell, and calls for different cells may run side by side.
class PacketAccounts {
 public:
  /// It is empty if the scenario has no packets. `setup` must outlive it and its copies.
  PacketAccounts(const MacSetup& setup, const RadioEnvironment& environment);

  /// Whether the logs are to have each packet's outcome.
  void keep_outcomes(bool keep) { keeps_outcomes_ = keep; }

  [[nodiscard]] const Flow& flow(UeSlot slot) const { return flows_[slot]; }
  [[nodiscard]] PacketLog& log(CellId cell) { return logs_[cell]; }
  [[nodiscard]] const PacketLog& log(CellId cell) const { return logs_[cell]; }

  /// Takes in what the cell discarded in that job's step, and what became of its blocks.
  void settle(const CellView& cell, const MacJob& job);
  /// Queues the packets that have come for the cell's UEs by the job's step, and writes their news into it.
  void take_arrivals(const CellView& cell, const MacJob& job);

  /// The bearer must have a queue, as for the next. The result is the packet's number.
  std::int64_t push(const UeBearer& bearer, UeSlot slot, int bytes, Tti now);
  /// Has it sent again, from `known_at` on.
  void forward(UeSlot slot, const Payload& payload, Tti known_at);

 private:
  void hand_out_file(const CellView& cell, const TrafficSettings& traffic, double draw, int bytes, Tti now);
  void bring_up_to_date(const UeBearer& bearer, UeSlot slot, Tti now);
  void settle(const UeBearer& bearer, UeSlot slot, const Payload& payload, bool lost, Tti tti);
  void end_packet(const UeBearer& bearer, UeSlot slot, const PacketQueue::Packet& packet, Tti tti);

  /// What each step reads of every queue, apart from the rest so that it stays in the cache.
  struct Brief {
    QueueNews news{};
    double due_ms = 0;  ///< Before this, its news cannot change.
  };

  const MacSetup* setup_;
  IdArray<UeSlot, Flow> flows_;
  IdArray<UeSlot, Brief> briefs_;
  IdArray<CellId, PacketLog> logs_;
  std::vector<FileArrivals> files_;  // [cell][entry of `MacSetup::file_groups`]
  bool keeps_outcomes_ = false;
};

}  // namespace ltemimo

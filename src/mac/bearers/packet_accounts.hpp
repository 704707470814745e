#pragma once

#include <utility>
#include <vector>

#include "mac/bearers/flow.hpp"
#include "mac/cell_view.hpp"
#include "mac/mac_job.hpp"
#include "mac/setup.hpp"

namespace ltemimo {

/// One bearer of one UE.
struct QueueId {
  UeSlot slot;
  int bearer = 0;
};

/// One direction's packets, from their arrival to their end. They stay on the host, wherever the MAC runs. Of its view,
/// these functions read only who is in which cell, and calls for different cells may run side by side.
class PacketAccounts {
 public:
  /// It is empty if the scenario has no packets. `setup` must outlive it and its copies.
  PacketAccounts(const MacSetup& setup, const RadioEnvironment& environment);

  /// Another of the same drop.
  void take_setup(const MacSetup& setup) { setup_ = &setup; }

  /// Whether `outcomes` is to have each packet's outcome.
  void keep_outcomes(bool keep) { keeps_outcomes_ = keep; }

  /// Whether the UE has that bearer, and it is no full buffer. A `QueueId` must be of such a one.
  [[nodiscard]] bool has_queue(UeSlot slot, int bearer) const {
    const TrafficSettings* traffic = setup_->traffic[slot][bearer];
    return traffic != nullptr && traffic->model != TrafficModel::full_buffer;
  }
  [[nodiscard]] const Flow& flow(QueueId id) const { return flows_[id.slot][id.bearer]; }
  /// Of the measured packets that have ended in the cell: [bearer].
  [[nodiscard]] std::span<const LatencyHistogram> delays(CellId cell) const { return delays_[cell]; }
  /// Until they are delivered, if anybody observes them.
  [[nodiscard]] std::vector<PacketOutcome>& outcomes(CellId cell) { return outcomes_[cell]; }

  /// Takes in what the cell discarded in that job's step, and what became of its blocks.
  void settle(const CellView& cell, const MacJob& job);
  /// Queues the packets that have come for the cell's UEs by the job's step, and writes their news into it.
  void take_arrivals(const CellView& cell, const MacJob& job);

  /// Adds the outcomes of the packets that those jobs complete, before they are settled. `tti` is the last one's.
  void foretell(const CellView& cell, std::span<const MacJob* const> unsettled, Tti tti);

  /// The result is the packet's number. It is lost at once if the queue is full, or the UE not `present`.
  std::int64_t push(const UeBearer& ue, QueueId id, int bytes, Tti now, std::int64_t tag = 0, bool present = true);
  /// It has ended in that TTI.
  void settle(const UeBearer& ue, QueueId id, const Payload& payload, bool lost, Tti tti);
  /// Has it sent again, from `known_at` on.
  void forward(QueueId id, const Payload& payload, Tti known_at);

  /// An absent UE has no traffic of its own. The result is whether that is news.
  bool set_present(UeSlot slot, bool present) { return (std::exchange(present_[slot], present) != 0) != present; }
  /// For a UE that leaves: its packets so far are lost in `abandon`, which needs the MAC's state.
  void mark_for_abandoning(UeSlot slot);
  void abandon(const MacView& mac, UeSlot slot, Tti now);

  void forget_counts();
  void transfer(Archive& archive) { archive(flows_, briefs_, delays_, outcomes_, files_, present_); }

 private:
  [[nodiscard]] const TrafficSettings& settings_of(QueueId id) const { return *setup_->traffic[id.slot][id.bearer]; }
  /// Calls `end(id, payload, lost, tti)` for each payload that the job has delivered or lost for good, and
  /// `repeat(id, payload, known_at)` for each that RLC sends again.
  template <class End, class Repeat>
  void for_each_fate(const CellView& cell, const MacJob& job, const End& end, const Repeat& repeat) const;
  void tell(const UeBearer& ue, QueueId id, const PacketQueue::Packet& packet, Tti tti);
  void hand_out_file(const CellView& cell, const TrafficSettings& traffic, double draw, int bytes, Tti now);
  void bring_up_to_date(const UeBearer& ue, QueueId id, Tti now);
  void end_packet(const UeBearer& ue, QueueId id, const PacketQueue::Packet& packet, Tti tti);

  /// What each step reads of every queue, apart from the rest so that it stays in the cache.
  struct Brief {
    QueueNews news{};
    double due_ms = 0;  ///< Before this, its news cannot change.
  };

  const MacSetup* setup_;
  IdTable<UeSlot, Flow> flows_;  // [bearer], like the next two.
  IdTable<UeSlot, Brief> briefs_;
  IdTable<CellId, LatencyHistogram> delays_;
  IdArray<CellId, std::vector<PacketOutcome>> outcomes_;
  IdArray<UeSlot, std::uint8_t> present_;
  std::vector<FileArrivals> files_;  // [cell][entry of `MacSetup::file_groups`]
  bool keeps_outcomes_ = false;
};

}  // namespace ltemimo

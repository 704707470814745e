#pragma once

#include "mac/harq/harq_entity.hpp"
#include "mac/scheduling/muting.hpp"
#include "mac/scheduling/pairing.hpp"

namespace ltemimo {

/// What one thread needs while it schedules one cell. Nothing in it outlasts that. Like all that a thread keeps
/// writing to, it has cache lines of its own.
struct alignas(64) SchedulingScratch {
  /// It grows only for a cell of over `users` users.
  SchedulingScratch(const MacParams& mac, int users);

  std::vector<Candidate> candidates;
  std::vector<Candidate> zone_candidates;
  std::vector<Allocation> allocations;
  std::vector<Pairing::Bidder> bidders;
  std::vector<Pairing::Offer> offers;
  std::vector<std::unique_ptr<Scheduler>> by_priority;  ///< [carrier]
};

/// Decides who gets new data from one cell in one TTI, and starts their HARQ processes. It is what lies round a
/// `Scheduler`: retransmissions, limits, zones of frequency reuse, and pairs.
class alignas(64) CellScheduler {
 public:
  /// Finds the retransmissions and the candidates of `tti`, at `now`. The feedback of those processes must be in. `own`
  /// has the driver's scheduler or null for each zone, or is empty.
  CellScheduler(const CellView& cell, std::span<const std::unique_ptr<Scheduler>> own, SchedulingScratch& scratch,
                Tti now, Tti tti);
  CellScheduler(const CellScheduler&) = delete;
  CellScheduler& operator=(const CellScheduler&) = delete;
  ~CellScheduler() = default;

  [[nodiscard]] const CellView& cell() const { return cell_; }
  /// False if the cell is off, or the subframe is blank. Its retransmissions then wait for their next TTI.
  [[nodiscard]] bool sends() const { return sends_; }
  /// For muting to change, before `schedule`.
  [[nodiscard]] Muting::Contender contender() { return {cell_.id, &free_, scratch_.candidates}; }

  void schedule();

 private:
  void keep_retransmissions();
  void find_candidates(Tti now);
  void limit_to_category(Candidate& candidate) const;
  void allocate_zones();
  void allocate(int zone, PrbSet free, std::span<const Candidate> candidates);
  void pair_up(const Zone& zone, std::span<const Candidate> candidates);
  HarqSender& start_process(UeSlot slot, PrbSet prbs, std::optional<int> mcs, const Zone& zone) const;
  [[nodiscard]] UeSlot slot_of(int user) const { return cell_.mac.slots.of(UeId{user}); }

  CellView cell_;
  std::span<const std::unique_ptr<Scheduler>> own_;
  SchedulingScratch& scratch_;
  Tti tti_;
  int subframe_set_;
  bool sends_;
  HarqEntity harq_;
  CsiStore csi_;
  PrbSet free_;
  int grants_left_ = 0;
};

}  // namespace ltemimo

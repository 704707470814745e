#pragma once

#include <functional>
#include <limits>
#include <ltemimo/radio.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// The `queued_bits` of a full buffer.
inline constexpr std::int64_t endless_bits = std::numeric_limits<std::int64_t>::max();

/// A user that is in coverage and can take new data, as its cell knows it from the feedback that has arrived so far.
struct Candidate {
  int user = 0;
  float average_bits_per_tti = 0;  ///< New data granted per TTI on all carriers, over the fairness window. Above zero.
  std::span<const float> bits_per_prb{};    ///< What each PRB of the carrier is expected to carry. Above zero.
  int full_power_prbs = 0;                  ///< On more PRBs than this, an uplink user must spread its power thinner.
  int useful_prbs = 0;                      ///< More add nothing: the lowest MCS would fail, or `max_bits` is passed.
  int rank = 1;                             ///< The layers that `bits_per_prb` sums over.
  std::int64_t queued_bits = endless_bits;  ///< Above zero, with headers. In the uplink, as the user reported them.
  float head_delay_ms = 0;                  ///< How long the oldest of them has waited.
  float delay_budget_ms = 0;                ///< 0 if it has none.
  float guaranteed_bits_per_tti = 0;        ///< Per TTI.
  /// What its latest blocks could hold, over what `bits_per_prb` promised. It helps to size a grant, and is 1 for a
  /// user that neither a queue nor a category limits.
  float yield = 1;
  int max_bits = std::numeric_limits<int>::max();  ///< That its category takes in one TTI.
  int cces = 0;                                    ///< That its grant takes on the PDCCH.
  /// Of its most urgent data, from 1 to 9. A bearer that has had its guaranteed rate counts as 9. The delay and its
  /// budget are that bearer's.
  int priority = 9;
};

/// The PDCCH of a cell in one subframe. See `Opportunity::claim`.
class ControlChannel {
 public:
  virtual ~ControlChannel() = default;
  virtual bool claim(int user) = 0;
};

/// One cell's resources in one TTI. The spans last until `Scheduler::schedule` returns.
struct Opportunity {
  Direction direction = Direction::downlink;
  Tti tti = 0;  ///< When the data will be sent: in the uplink, 4 ms from now, or up to 7 in TDD.
  int cell = 0;
  int prbs = 0;          ///< In the carrier.
  int rbg_prbs = 0;      ///< In a resource block group, TS 36.213 §7.1.6.1.
  int subband_prbs = 0;  ///< In a CSI subband, across which the downlink's `bits_per_prb` is constant.
  PrbSet free{};         ///< What retransmissions, the uplink control channel and coordination have left.
  std::span<const Candidate> candidates{};  ///< By rising `user`. Users that retransmit in this TTI are absent.
  int carrier = 0;
  int max_allocations = std::numeric_limits<int>::max();  ///< What `max_grants` leaves. At least 1.
  /// On the PDCCH. Allocations take theirs in order, and one that finds no room is dropped, unless it has a `claim`.
  int free_cces = std::numeric_limits<int>::max();
  std::span<const PerSubband>
      reported_pmi{};  ///< Beside the candidates: the precoder that goes with each one's `rank`.
  ControlChannel* pdcch = nullptr;

  /// Takes room on the PDCCH for that candidate's grant, and says if there was any. Ask before you give a user PRBs,
  /// and none is lost with a blocked grant. To ask again gives the same answer.
  [[nodiscard]] bool claim(int user) const { return pdcch == nullptr || pdcch->claim(user); }
};

/// New data for one user. The MAC chooses what is left unset, and does the HARQ. While one of two
/// blocks is being repeated, the other codeword carries further data, unless `mcs` is set.
/// With `multi_user` it may then have candidates share their PRBs, four down and two up, if none sets more than its
/// PRBs.
struct Allocation {
  int user = 0;
  /// Downlink: whole resource block groups, or one contiguous run. Uplink: one run, see `legal_uplink_prbs`.
  PrbSet prbs{};
  std::optional<int> mcs{};  ///< Unset: link adaptation chooses.
  /// Up to what the antennas and the mode allow. Another than the candidate's needs a `pmi`, if there is a choice of
  /// them. Link adaptation then expects the reported power to be shared among these layers. Modes 7, 8 and 10
  /// take neither.
  std::optional<int> rank{};
  std::optional<PerSubband> pmi{};  ///< As in `Grant`. Its retransmissions keep it.
  /// On each PRB, over what it would have: -30 to 30. If a cell's allocations want more than its
  /// free PRBs have, all are lowered alike. An uplink user stops at its own limit.
  double power_offset_db = 0;
};

/// Shares out one direction of one cell. It is called on the thread that steps the simulation.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Appends to `allocations`, which arrives empty, at most one for each candidate, on free PRBs that do not overlap.
  /// A breach makes the simulation throw `GrantError`. Not called when there is no candidate or no free PRB.
  virtual void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) = 0;

  /// A copy with the same memory, for `Simulation::clone`, which throws if it gets none.
  [[nodiscard]] virtual std::unique_ptr<Scheduler> clone() const { return nullptr; }
};

/// What a scheduler is made for.
struct SchedulerPlace {
  int drop = 0;
  int cell = 0;
  int carrier = 0;
  int entry = 0;  ///< Of a `SimulationBatch`.
};

/// Makes a scheduler: for each place, once for each zone of frequency reuse.
/// A null result leaves that one to the scenario's.
using SchedulerFactory = std::function<std::unique_ptr<Scheduler>(const SchedulerPlace&)>;

/// One direction and carrier of all cells in one TTI, as arrays. Users and cells go by their numbers, and in a batch
/// each array has one entry's values after another's. The spans last until the scheduler returns.
struct NetworkOpportunity {
  Direction direction = Direction::downlink;
  Tti tti = 0;  ///< As in `Opportunity`.
  int carrier = 0;
  int entries = 0;
  int cells = 0;  ///< In each entry, like the next.
  int users = 0;
  int units = 0;  ///< That the band is shared out in: resource block groups in the downlink, and PRBs in the uplink.
  int unit_prbs = 0;  ///< The last unit may have fewer.

  /// [user][unit]: the bits that it is expected to carry there. 0 if it cannot have that unit, or is no candidate.
  std::span<const float> bits{};
  /// [user], like the rest: the cell whose candidate it is, or -1.
  std::span<const std::int32_t> cell{};
  // These are as in `Candidate`. One that is no candidate has 1 in the first, and 0 in the others.
  std::span<const float> average_bits_per_tti{};
  std::span<const std::int64_t> queued_bits{};
  std::span<const float> head_delay_ms{};
  std::span<const std::int32_t> priority{};
  std::span<const std::int32_t> rank{};
  std::span<const std::int32_t> full_power_prbs{};
  std::span<const std::int32_t> cces{};
  std::span<const std::int32_t> free_cces{};  ///< [cell]
};

/// What a `NetworkScheduler` fills in. It arrives with -1 everywhere, but for power offsets of 0.
struct NetworkAllocation {
  /// [cell][unit]: the user that gets it, or -1. A unit in which that user has no `bits` stays empty. In the uplink a
  /// user gets its longest run, cut to a legal size. The users with the most PRBs are first on the PDCCH. The
  /// units of one that finds no room there go to those that do, as docs/schedulers.md says.
  std::span<std::int32_t> user{};
  // [user], as in `Allocation`, with -1 for unset. A PMI holds for all subbands.
  std::span<std::int32_t> mcs{};
  std::span<std::int32_t> rank{};
  std::span<std::int32_t> pmi{};
  std::span<float> power_offset_db{};
};

/// Gives each unit of each cell to the user with the highest of `scores`, which is [user][unit] as `bits` is, among the
/// cell's candidates that have bits there. Of equal ones the last wins, and NaN and minus infinity never do. It reads
/// only the counts, `bits` and `cell`. `user` is as in `NetworkAllocation`. @throws InputError if a size is wrong.
void choose_best_users(const NetworkOpportunity& opportunity, std::span<const double> scores,
                       std::span<std::int32_t> user);

/// Schedules one direction of all cells at once, as a neural network would. It is called on the thread that steps the
/// simulation, if anybody is a candidate. A clone gets a copy of it.
using NetworkScheduler = std::function<void(const NetworkOpportunity&, const NetworkAllocation&)>;

}  // namespace ltemimo
#pragma GCC visibility pop

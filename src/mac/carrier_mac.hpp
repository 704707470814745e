#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>
#include <vector>

#include "mac/coordination.hpp"
#include "mac/link_knowledge.hpp"
#include "mac/mcs_selector.hpp"
#include "mac/muting.hpp"
#include "mac/pairing.hpp"

namespace ltemimo {

/// What all cells share of one direction of one carrier.
struct CarrierContext {
  const DirectionContext& shared;
  const Scenario& scenario;  ///< With this carrier alone.
  const Drop& drop;
  int number;
  BlockRules rules;
  McsSelector selector;
  float full_power_mw;                   ///< Of a user.
  std::optional<double> target_sinr_db;  ///< Of closed-loop power control.
  std::unique_ptr<Muting> muting;
};

/// A cell's users, by rising number. A `member` is an index into them.
struct Membership {
  std::vector<Bearer> bearers;
  PacketLog packets;
};

/// A cell's counts over the measured TTIs.
struct Tally {
  std::int64_t delivered_bits = 0;
  std::int64_t used_prbs = 0;
  std::array<std::int64_t, 8> rank_prbs{};  ///< [layers - 1], summed over grants.
  std::array<McsCount, 29> by_mcs{};

  Tally& operator+=(const Tally& other);
};

/// One direction of one carrier of one cell: HARQ and link adaptation round a scheduler.
/// A failed block goes out again at its process's next turn, on the same PRBs.
class alignas(64) CarrierMac {
 public:
  /// The first two must outlive it. `factory` may be empty.
  CarrierMac(const CarrierContext& context, Membership& cell_users, int cell, const SchedulerFactory& factory);

  // The grants of `tti` are decided at `now` by these two. The feedback of that process's last turn must be in.
  /// Finds the retransmissions and the candidates.
  Muting::Contender open(Tti now, Tti tti);
  void schedule();

  // The arrays are the whole job's.
  void transmit(Tti tti, Transmission* transmissions, int first_seat);
  void feed_back(Tti tti, const JobOutput& output);
  /// Lets the outer loop learn from the feedback that reaches the cell at `now`.
  void acknowledge(Tti now);
  [[nodiscard]] Measurement measurement(int member, Tti tti) const;
  void learn(int member, Tti tti, const JobOutput& output, int index);

  /// After the bearer has been put in its place.
  void admit(int member);
  /// Before the bearer leaves. Its blocks go back to it.
  void release(int member, Tti now);
  /// Takes in the network's latest powers, losses and geometries.
  void follow_network(Tti now);

  [[nodiscard]] bool has_own_scheduler() const;
  /// Of the latest `feed_back`, if the context says to keep them.
  [[nodiscard]] std::span<const GrantOutcome> outcomes() const { return outcomes_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::int64_t bits_in_harq() const;
  /// The share of its PRBs that it has lately used, in the subframes that were open to it.
  [[nodiscard]] float load() const { return load_; }

 private:
  struct Block {
    Payload payload{};
    int bits = 0;
    int table_prbs = 0;  // That gave its size.
    int transmissions = 0;
    int first_tti = 0;
    bool pending = false;          // Neither decoded nor given up.
    bool at_ceiling = false;       // No higher MCS was allowed.
    std::optional<bool> lesson{};  // Whether its first transmission decoded, until the outer loop has heard.
    SoftBuffer soft{};
  };

  struct Process {
    Grant grant;
    int member;
    int first_tti;
    bool fixed_mcs;  // The scheduler chose it, so the outer loop learns nothing from its fate.
    float power_factor;
    int partner = -1;  // The member that has the same PRBs.
    int seat = 0;      // In its latest job.
    float prb_power_mw = 0;
    int elements = 0;
    std::array<Block, max_codewords> blocks{};
  };

  /// All members' processes of one number.
  struct Turn {
    Tti tti = -1;  // The latest that they were scheduled for.
    Tti acknowledged_at = -1;
    std::vector<Process> processes;
  };

  struct Member {
    bool granted = false;  // In the TTI being scheduled.
    bool at_edge = false;
    float yield = 1;  // As in `Candidate`.
    std::array<OuterLoop, max_subframe_sets> outer_loop{};
    OuterLoop paired_loop{};  // On top of that, while it shares PRBs.
  };

  struct ZoneScheduler : Zone {
    bool own;  // The driver's, whose allocations need a check.
    std::unique_ptr<Scheduler> scheduler;
  };

  [[nodiscard]] const DirectionContext& shared() const { return context_->shared; }
  [[nodiscard]] const Cell& cell() const { return context_->drop.network.cells[cell_]; }
  [[nodiscard]] Bearer& bearer(int member) const { return users_->bearers[member]; }
  [[nodiscard]] int member_of(int user) const;
  [[nodiscard]] Turn& turn_of(Tti tti) { return turns_[shared().frame.process(shared().direction, tti)]; }
  [[nodiscard]] LinkKnowledge& knowledge() const { return *knowledge_[set_]; }

  // carrier_mac.cpp
  void allocate_zones();
  void allocate(const ZoneScheduler& zone, PrbSet free, std::span<const Candidate> candidates);
  void pair_up(const ZoneScheduler& zone, std::span<const Candidate> candidates, std::size_t first_new);
  Process& start_process(int member, PrbSet prbs, std::optional<int> mcs, const Zone& zone);
  void fill(Process& process);
  void start_block(Process& process, int codeword);
  void note_yield(const Process& process);
  [[nodiscard]] BlockFormat format_of(const Process& process, int codeword) const;

  // carrier_feedback.cpp
  [[nodiscard]] bool decodes(const Process& process, int codeword, float information) const;
  [[nodiscard]] bool decodes(const Process& process, int codeword, const SoftBuffer& soft) const;
  BlockOutcome receive(Process& process, int codeword, const Decoded& decoded, Tti tti);
  void take_back(int member, Tti now);

  const CarrierContext* context_;
  Membership* users_;
  int cell_;
  std::vector<std::unique_ptr<LinkKnowledge>> knowledge_;  // [subframe set], like the next.
  std::vector<Pairing> pairing_;
  std::vector<ZoneScheduler> zones_;
  std::vector<Member> members_;
  std::vector<Turn> turns_;

  // From `open` to the end of `schedule`.
  Turn* turn_ = nullptr;  // Null if the cell is silent.
  Tti now_ = 0;
  int set_ = 0;
  PrbSet free_;
  int grants_left_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<Candidate> zone_candidates_;
  std::vector<Allocation> allocations_;
  std::vector<Pairing::Bidder> bidders_;

  std::vector<GrantOutcome> outcomes_;
  Tally tally_;
  float load_ = 1;
};

}  // namespace ltemimo

#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>
#include <vector>

#include "core/random.hpp"
#include "mac/link_knowledge.hpp"
#include "mac/mcs_selector.hpp"
#include "mac/pairing.hpp"
#include "phy/roster.hpp"

namespace ltemimo {

/// What all cells' MACs of one direction share.
struct MacContext {
  Direction direction;
  LinkSettings settings;
  Carrier carrier;
  DropSeed seed;
  Tti first_measured;
  bool keep_outcomes;
  BlockRules rules;
  McsSelector selector;
  float full_power_mw;                   ///< Of a user.
  std::optional<double> target_sinr_db;  ///< Of closed-loop power control.
  const Roster& roster;
};

/// Counts over the measured TTIs.
struct Tally {
  std::int64_t delivered_bits = 0;
  std::int64_t dropped_bits = 0;
  std::int64_t first_transmissions = 0;
  std::int64_t first_failures = 0;
  std::int64_t used_prbs = 0;
  std::int64_t prbs = 0;  ///< Summed over grants, like the next.
  std::int64_t layer_prbs = 0;

  Tally& operator+=(const Tally& other);
};

/// One user's counts over the measured TTIs.
struct UserTally {
  std::int64_t delivered_bits = 0;
  int grants = 0;
  int full_power_grants = 0;  ///< In the uplink.
  double energy_mw_ttis = 0;
};

/// One direction of one cell: HARQ and link adaptation round a scheduler. Cells touch no shared state, so they can run
/// side by side. A failed block goes out again one round trip later, on the same PRBs.
class alignas(64) CellMac {
 public:
  /// A null `scheduler` means the scenario's, whose allocations need no check.
  CellMac(const MacContext& context, int cell, std::unique_ptr<LinkKnowledge> knowledge,
          std::unique_ptr<Scheduler> scheduler);

  /// Decides the grants of `tti`. The feedback of one round trip earlier must be in.
  void schedule(Tti tti);
  // The arrays start at the cell's first seat.
  void transmit(Tti tti, Transmission* transmissions) const;
  void feed_back(Tti tti, const Decoded* decoded, const Decoded* cancelled);
  [[nodiscard]] Measurement measurement(int member, Tti tti) const;
  void learn(int member, const JobOutput& output, int index) { knowledge_->learn(member, output, index); }

  [[nodiscard]] bool has_own_scheduler() const { return own_scheduler_; }
  /// Of the latest `feed_back`, if the context says to keep them.
  [[nodiscard]] std::span<const GrantOutcome> outcomes() const { return outcomes_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] const UserTally& tally(int user) const { return members_[member_of(user)].tally; }

 private:
  struct Block {
    int bits = 0;
    int transmissions = 0;
    int first_tti = 0;
    bool pending = false;     // Neither decoded nor given up.
    bool at_ceiling = false;  // No higher MCS was allowed.
    SoftBuffer soft{};
  };

  struct Process {
    Grant grant;
    int member;
    int first_tti;
    bool fixed_mcs;    // The scheduler chose it, so the outer loop learns nothing from its fate.
    int partner = -1;  // The member that has the same PRBs.
    float prb_power_mw = 0;
    int elements = 0;
    std::array<Block, max_codewords> blocks{};
  };

  struct Member {
    float average_bits = 1;
    int granted_bits = 0;  // New data in the TTI being scheduled.
    bool retransmits = false;
    OuterLoop outer_loop{};
    OuterLoop paired_loop{};  // On top of that, while it shares PRBs.
    UserTally tally{};
  };

  [[nodiscard]] int member_of(int user) const {
    return context_->roster.seat_of[user] - context_->roster.first_seat[cell_];
  }
  void allocate(Tti tti, PrbSet free, std::vector<Process>& processes);
  void pair_up(std::vector<Process>& processes, std::size_t first_new, Tti tti);
  void load(Process& process, Tti tti);
  void start_block(Process& process, int codeword, Tti tti);
  [[nodiscard]] bool decodes(const Process& process, int codeword, float information) const;
  [[nodiscard]] bool decodes(const Process& process, int codeword, const SoftBuffer& soft) const;
  BlockOutcome receive(Process& process, int codeword, const Decoded& decoded, Tally& tally);
  [[nodiscard]] BlockFormat format_of(const Process& process, int codeword) const;

  const MacContext* context_;
  int cell_;
  std::span<const int> users_;
  std::unique_ptr<LinkKnowledge> knowledge_;
  bool own_scheduler_;
  std::unique_ptr<Scheduler> scheduler_;
  std::vector<Member> members_;
  std::array<std::vector<Process>, fdd_timing.round_trip_ms> processes_;  // By TTI, modulo the round trip.
  std::vector<Candidate> candidates_;
  std::vector<Allocation> allocations_;
  std::optional<Pairing> pairing_;
  std::vector<Pairing::Bidder> bidders_;
  std::vector<GrantOutcome> outcomes_;
  Tally tally_;
};

}  // namespace ltemimo

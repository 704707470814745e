#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>
#include <vector>

#include "lte/transport_block.hpp"
#include "mac/link_adaptation/mcs_selector.hpp"
#include "mac/link_knowledge.hpp"
#include "mac/rising_numbers.hpp"
#include "mac/scheduling/coordination.hpp"
#include "mac/scheduling/muting.hpp"
#include "mac/scheduling/pairing.hpp"

namespace ltemimo {

/// What all cells share of one direction of one carrier.
struct CarrierContext {
  const DirectionContext& shared;
  const Scenario& scenario;  ///< With this carrier alone.
  const CarrierChannel& drop;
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
  std::int64_t open_prbs = 0;               ///< That the control channels and coordination left it.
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

  // The grants of `tti` are decided at `now` by these three. The feedback of that process's last turn must be in.
  /// Finds the retransmissions and the candidates.
  Muting::Contender open(Tti now, Tti tti);
  void schedule();
  /// Settles each grant's power, precoder and blocks.
  void fill_grants();

  /// Starts to fetch what the step of `now` reads, which takes in the feedback of `answered`.
  void prefetch(Wave wave, Tti answered, Tti now) const;
  void prefetch_measurement(const JobOutput& output, int index) const {
    knowledge_[0]->prefetch_measurement(output, index);
  }

  // The arrays are the whole job's.
  void transmit(Tti tti, Transmission* transmissions, int first_row);
  void feed_back(Tti tti, const JobOutput& output);
  /// Lets the outer loop learn from the feedback that reaches the cell at `now`.
  void acknowledge(Tti now);
  [[nodiscard]] Measurement measurement(int member, Tti tti) const;
  /// Does nothing if the user has left the cell since.
  void learn(int user, Tti tti, const JobOutput& output, int index);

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
    int bits = 0;
    int first_tti = 0;
    Received received{};
    float lesson_db = 0;  // What its first transmission teaches the outer loop, until that has heard.
    int mcs = 0;
    std::int16_t table_prbs = 0;  // That gave its size.
    std::int16_t transmissions = 0;
    bool sent = false;        // In its process's latest turn.
    bool pending = false;     // Neither decoded nor given up.
    bool at_ceiling = false;  // No higher MCS was allowed.
  };

  /// Two cache lines. Fetching processes is much of what a TTI costs.
  struct alignas(64) Process {
    Process(int of_member, PrbSet on_prbs, int at_rank, Tti tti, std::optional<int> mcs, float zone_power_factor);

    PrbSet prbs;
    PerSubband pmi{};
    std::uint8_t rank;
    bool fixed_mcs;           // The scheduler chose it, so the outer loop learns nothing from its fate.
    bool takes_data = false;  // In its latest turn, if a codeword is idle.
    int member;
    int first_tti;
    float power_factor;
    int partner = -1;  // The member that has the same PRBs.
    int row = 0;       // In its latest job.
    int prb_count = 0;
    float prb_power_mw = 0;
    int elements = 0;
    std::array<Block, max_codewords> blocks{};

    [[nodiscard]] double power_mw() const { return static_cast<double>(prb_power_mw) * prb_count; }
    [[nodiscard]] int layers(int codeword) const { return codeword_layers(rank, codeword); }
    [[nodiscard]] int sent_layers() const {
      return (blocks[0].sent ? layers(0) : 0) + (blocks[1].sent ? layers(1) : 0);
    }
  };
  static_assert(sizeof(Process) == 128);

  /// All members' processes of one number.
  struct Turn {
    Tti tti = -1;  // The latest that they were scheduled for.
    Tti acknowledged_at = -1;
    std::vector<Process> processes;
  };

  struct Member {
    bool granted = false;  // In the TTI being scheduled.
    bool at_edge = false;
    bool covered = true;
    float yield = 1;  // As in `Candidate`.
    std::array<Olla, max_subframe_sets> outer_loop{};
    Olla paired_loop{};  // On top of that, while it shares PRBs.
  };

  struct ZoneScheduler : Zone {
    bool own;  // The driver's, whose allocations need a check.
    std::unique_ptr<Scheduler> scheduler;
  };

  [[nodiscard]] const DirectionContext& shared() const { return context_->shared; }
  [[nodiscard]] const Cell& cell() const { return context_->drop.network.cells[cell_]; }
  [[nodiscard]] Bearer& bearer(int member) const { return users_->bearers[member]; }
  /// For a stranger, the place that it would take.
  [[nodiscard]] int member_of(int user) const { return user_numbers_.count_below(user); }
  [[nodiscard]] int turn_number(Tti tti) const { return shared().frame.process(shared().direction, tti); }
  [[nodiscard]] Turn& turn_of(Tti tti) { return turns_[turn_number(tti)]; }
  [[nodiscard]] std::ptrdiff_t payload_index(int member, const Turn& turn) const {
    return member * std::ssize(turns_) + (&turn - turns_.data());
  }
  [[nodiscard]] LinkKnowledge& knowledge() const { return *knowledge_[set_]; }

  // carrier_mac.cpp
  void allocate_zones();
  void allocate(const ZoneScheduler& zone, PrbSet free, std::span<const Candidate> candidates);
  void pair_up(const ZoneScheduler& zone, std::span<const Candidate> candidates, std::size_t first_new);
  Process& start_process(int member, PrbSet prbs, std::optional<int> mcs, const Zone& zone);
  void fill_turn();
  void set_up(Process& process);
  [[nodiscard]] float offset_log2_of(const Process& process) const;
  void fill(Process& process, const CodewordInformation& expected);
  int start_block(Process& process, int codeword, const PerModulation& expected);
  void note_yield(const Process& process, int possible_bits);
  void limit_to_category(Candidate& candidate) const;
  void follow(int member);
  [[nodiscard]] Grant grant_of(const Process& process) const;

  // carrier_feedback.cpp
  [[nodiscard]] int coded_bits_of(const Process& process, int codeword) const;
  [[nodiscard]] bool decodes(const Process& process, int codeword, float information) const;
  void receive_turn(Turn& turn, const JobOutput& output);
  bool receive(const Turn& turn, Process& process, int codeword, float information);
  void count_grant(const Process& process);
  void keep_outcome(const Process& process, const JobOutput& output, std::array<bool, max_codewords> decoded,
                    int taken_out);
  [[nodiscard]] Payload payload_of(const Turn& turn, const Process& process, int codeword) const;
  void take_back(int member, Tti now);

  const CarrierContext* context_;
  Membership* users_;
  int cell_;
  std::vector<std::unique_ptr<LinkKnowledge>> knowledge_;  // [subframe set], like the next.
  std::vector<Pairing> pairing_;
  std::vector<ZoneScheduler> zones_;
  int zone_prbs_ = 0;  // For data, in all zones.
  std::vector<Member> members_;
  RisingNumbers user_numbers_;  // [member]
  std::vector<Turn> turns_;
  // [member][turn][codeword]: what the blocks hold. Those of a full buffer need no record.
  std::vector<std::array<Payload, max_codewords>> payloads_;

  // From `open` to the end of `fill_grants`.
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

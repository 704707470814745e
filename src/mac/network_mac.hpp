#pragma once

#include <functional>

#include "mac/cell_mac.hpp"
#include "phy/scene.hpp"

namespace ltemimo {

/// One direction of every cell, and LTE's timing: what is known at each step, and what is decided then.
class NetworkMac {
 public:
  /// `scenes` are the direction's carriers. They and the resolved scenario must outlive it. `factory` may be empty.
  NetworkMac(const Scenario& scenario, std::span<const Scene* const> scenes, Direction direction,
             const SchedulerFactory& factory, bool keep_outcomes);
  NetworkMac(const NetworkMac&) = delete;
  NetworkMac& operator=(const NetworkMac&) = delete;
  ~NetworkMac() = default;

  /// The most users that measure in one job.
  [[nodiscard]] int most_measured() const;

  /// The least and the most steps between a measurement and the one that learns it.
  [[nodiscard]] static std::pair<int, int> measurement_lags_ms(const Scenario& scenario, Direction direction);

  /// A team is a cell, or under coordinated muting a site. Different ones may run side by side.
  [[nodiscard]] int teams() const { return static_cast<int>(team_begin_.size()) - 1; }
  [[nodiscard]] bool has_own_scheduler(int team) const;

  using Records = std::function<const JobRecord&(int carrier, Tti tti)>;

  /// Teams that one thread takes in order. No other may be at work on any from `first` to before `end`.
  struct Stretch {
    int first = 0;
    int end = 0;
  };

  /// A step calls this once, and then the next for each team, which takes in the feedback and fills its part of the
  /// jobs.
  void begin_step(Tti now, const Records& records);
  void step(int team, Stretch stretch);

  /// For the jobs that are left after the last step.
  void feed_back(Tti tti, const Records& records);

  /// The result is the packet's number. @throws InputError if the user has a full buffer.
  std::int64_t push_packet(int user, int bytes, Tti now);

  /// After an update of the scenes: moves these users' data, which then waits for `interruption_ms(change)`.
  void follow_network(Tti now, std::span<const CellChange> changes,
                      const std::function<int(const CellChange&)>& interruption_ms);

  /// Appends the grants of the latest feedback, and the packets that have ended since the last call.
  void collect(std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets);

  [[nodiscard]] const std::deque<CellMac>& cells() const { return cells_; }
  [[nodiscard]] const Bearer& bearer(int user) const;

 private:
  /// The entries of a job's measurements that are one cell's.
  struct Measured {
    int begin = 0;
    int end = 0;
  };

  /// Those that measure in one job.
  struct MeasuringSeats {
    std::vector<int> rows;           // Rising.
    std::vector<int> first_of_cell;  // [cell], and one more: an index into those.
  };

  /// What one step works on, for one carrier.
  struct Jobs {
    const JobRecord* next = nullptr;
    const JobRecord* answered = nullptr;
    std::vector<const JobRecord*> measured{};
  };

  [[nodiscard]] const Network& network() const { return contexts_.front().drop.network; }
  [[nodiscard]] int member_of(int user, int cell) const { return job_rows_.row_of[user] - job_rows_.first_row[cell]; }
  [[nodiscard]] Measured& measured_of(int cell, Tti tti) {
    return measured_[std::size_t{1} * cell * depth_ + tti % depth_];
  }
  void list_measuring_seats();
  [[nodiscard]] std::span<const int> cells_of(int team) const {
    return {team_cells_.data() + team_begin_[team], team_cells_.data() + team_begin_[team + 1]};
  }
  // For every carrier, or for one. They do nothing from `end_team` on.
  void prefetch(int team, int end_team, Wave wave);
  void prefetch(int team, int end_team, int carrier, Wave wave);
  void prefetch_jobs(int cell, int carrier);
  void take_feedback(int cell);
  void schedule(int team, int end_team, int carrier, Tti tti);
  void transmit(int cell);

  DirectionContext context_;
  const JobRows& job_rows_;
  std::deque<CarrierContext> contexts_;
  std::deque<CellMac> cells_;
  std::vector<int> team_cells_;
  std::vector<int> team_begin_;
  std::vector<Muting::Contender> contenders_;  // Beside `team_cells_`.
  int period_ms_;
  int depth_;
  std::vector<int> gaps_ms_;                                  // Those that `measuring_gap_ms` gives.
  std::vector<std::vector<MeasuringSeats>> measuring_seats_;  // [gap][TTI modulo the period]
  std::vector<Measured> measured_;                            // [cell][TTI modulo the depth]

  // Of the present step.
  Tti now_ = 0;
  std::vector<Jobs> jobs_;      // [carrier]
  std::vector<Tti> scheduled_;  // The TTIs whose grants are due.
  const MeasuringSeats* measuring_ = nullptr;
};

}  // namespace ltemimo

#pragma once

#include <array>

#include "core/per_direction.hpp"
#include "lte/carrier.hpp"

namespace ltemimo {

/// Which subframes carry which direction, and when HARQ acts on them. Normal cyclic prefix.
class Frame {
 public:
  static constexpr int subframes = 10;
  static constexpr int max_processes = 15;
  static constexpr int max_grant_lead_ms = 7;

  /// FDD.
  Frame();
  /// TDD: TS 36.211 Tables 4.2-2 and 4.2-1.
  Frame(int config, int special_subframe);

  /// Whether it has a shared channel. The shortest special subframes have none.
  [[nodiscard]] bool carries(Direction direction, Tti tti) const { return at(tti).carries[direction]; }

  /// How many subframes before `tti` do.
  [[nodiscard]] Tti count_before(Direction direction, Tti tti) const {
    return tti / subframes * per_frame_[direction] + at(tti).earlier[direction];
  }

  /// The first that does, from `tti` on.
  [[nodiscard]] Tti next(Direction direction, Tti tti) const {
    while (!carries(direction, tti)) ++tti;
    return tti;
  }

  /// HARQ processes take that direction's subframes in turn. There are as few as give each its feedback in time.
  [[nodiscard]] int processes(Direction direction) const { return processes_[direction]; }
  [[nodiscard]] int process(Direction direction, Tti tti) const {
    return static_cast<int>(count_before(direction, tti) % processes_[direction]);
  }

  /// How much later the cell knows the fate of a block of `tti`.
  [[nodiscard]] int feedback_ms(Direction direction, Tti tti) const { return at(tti).feedback_ms[direction]; }

  /// How long before `tti` its grants are fixed.
  [[nodiscard]] int grant_lead_ms(Direction direction, Tti tti) const { return at(tti).grant_lead_ms[direction]; }

  /// The column of the TBS table for a grant of `prbs`, TS 36.213 §7.1.7.
  [[nodiscard]] int table_prbs(Direction direction, Tti tti, int prbs) const {
    return tdd_ && direction == Direction::downlink ? tdd_table_prbs(tti, prbs) : prbs;
  }

  [[nodiscard]] int downlink_elements(const DownlinkOverhead& overhead, const Carrier& carrier, PrbSet prbs, Tti tti,
                                      int rank) const;

 private:
  struct Subframe {
    PerDirection<bool> carries{true, true};
    PerDirection<int> earlier{};  // In the frame, that carry it.
    PerDirection<int> feedback_ms{fdd_timing.feedback_ms, fdd_timing.feedback_ms};
    PerDirection<int> grant_lead_ms{0, fdd_timing.uplink_grant_ms};
    int downlink_symbols = symbols_per_subframe;
  };

  [[nodiscard]] const Subframe& at(Tti tti) const { return subframes_[tti % subframes]; }
  [[nodiscard]] int tdd_table_prbs(Tti tti, int prbs) const;
  /// `reply_ms` is, for each uplink subframe, how much later its PHICH comes.
  void count_processes(const std::array<int, subframes>& reply_ms);

  bool tdd_ = false;
  std::array<Subframe, subframes> subframes_{};
  PerDirection<int> per_frame_{};
  PerDirection<int> processes_{};
};

}  // namespace ltemimo

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ltemimo/prb_set.hpp>
#include <span>

#include "core/pack.hpp"

namespace ltemimo {

/// One user's bids for the PRBs of a carrier that fits into `Packs`. None is negative.
template <int Packs>
struct BidRow {
  std::array<Pack, Packs> bids;
  float most;  ///< No open PRB has a higher one.
  int bidder;
};

/// An auction of PRBs, in which the bidders take their turns by their highest bid for one that is still open.
/// The count of packs is fixed so that the loops over them unroll, and their maxima stay in registers.
template <int Packs>
class BidTable {
 public:
  using Row = BidRow<Packs>;

  struct Peak {
    int bidder;
    int prb;
  };

  /// Each span has room for all bidders.
  BidTable(PrbSet open, std::span<Row> rows, std::span<Row*> waiting) : rows_{rows.data()}, waiting_{waiting.data()} {
    floor_.fill(0.0F);
    leads_.fill(-1);
    for (PrbSet rest = PrbSet::run(0, Packs * width) - open; !rest.empty();) {
      const int first = rest.first();
      const int end = (PrbSet::run(first, PrbSet::capacity) - rest).first();
      close(first, end - first);
      rest -= PrbSet::run(0, end);
    }
    highest_ = floor_;
  }

  /// Bidders are numbered from 0, as they enter.
  void enter(std::span<const float> bits_per_prb, float weight) {
    Row& row = rows_[count_];
    const int prbs = static_cast<int>(bits_per_prb.size());
    Pack most = 0.0F;
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      Pack bits = 0.0F;
      if ((pack + 1) * width <= prbs) {
        bits = Lanes<Pack>::load(&bits_per_prb[pack * width]);
      } else {
        for (int prb = pack * width; prb < prbs; ++prb)
          bits = select(prbs_of(pack) < static_cast<float>(prb), bits, bits_per_prb[prb]);
      }
      row.bids[pack] = bits * weight;
      highest_[pack] = higher(highest_[pack], row.bids[pack]);
      most = higher(most, row.bids[pack]);
    }
    row.most = highest_lane(most);
    row.bidder = count_;
    waiting_[count_++] = &row;
  }

  /// Takes out the bidder with the highest bid for an open PRB; of equal bids, the first bidder's for the lowest PRB.
  /// There must be a bidder and an open PRB. Those who are left are its rivals, unless it is `the_last` to be served.
  Peak take_highest(bool the_last) {
    const float top = highest_open(highest_);
    int place = 0;
    for (; place + 1 < count_; ++place) {
      Row& row = *waiting_[place];
      if (row.most >= top && (row.most = highest_open(row.bids)) >= top) break;
    }
    const Row& winner = *waiting_[place];
    const int prb = first_open_prb(winner, top);

    std::array<Pack, Packs> highest = floor_;
    count_ = the_last ? 0 : count_ - 1;
    for (int i = 0; i < count_; ++i) {
      const Row& rival = *(waiting_[i] = waiting_[i + static_cast<int>(i >= place)]);
      LTEMIMO_UNROLL
      for (int pack = 0; pack < Packs; ++pack) highest[pack] = higher(highest[pack], rival.bids[pack]);
    }
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      highest_[pack] = highest[pack];
      store(&leads_[width + pack * width], winner.bids[pack] - highest[pack]);
    }
    return {winner.bidder, prb};
  }

  /// How far the latest winner's bid exceeds its rivals'. Negative if the PRB is closed or lies next to the carrier.
  [[nodiscard]] float lead(int prb) const { return leads_[width + prb]; }
  /// For an open PRB; 0 if there is no rival.
  [[nodiscard]] float rival_bid(int prb) const { return lane(highest_[prb / width], prb % width); }

  void close(int first, int count) {
    const Pack from = static_cast<float>(first);
    const Pack end = static_cast<float>(first + count);
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack)
      floor_[pack] =
          higher(floor_[pack], select(prbs_of(pack) < from, 0.0F, select(prbs_of(pack) < end, closed, 0.0F)));
  }

 private:
  static constexpr int width = Lanes<Pack>::count;
  static constexpr float closed = HUGE_VALF;

  static Pack prbs_of(int pack) { return Lanes<Pack>::index() + static_cast<float>(pack * width); }

  /// Floats from 0 up are ordered as their bits are, and integers compare sooner.
  static Pack higher(Pack a, Pack b) {
    const auto a_bits = reinterpret_cast<IntVector>(a.v);
    const auto b_bits = reinterpret_cast<IntVector>(b.v);
    return Pack{reinterpret_cast<FloatVector>(a_bits > b_bits ? a_bits : b_bits)};
  }

  static float highest_lane(Pack a) {
    a = higher(a, Pack{__builtin_shufflevector(a.v, a.v, 4, 5, 6, 7, 0, 1, 2, 3)});
    a = higher(a, Pack{__builtin_shufflevector(a.v, a.v, 2, 3, 0, 1, 6, 7, 4, 5)});
    return lane(higher(a, Pack{__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2, 5, 4, 7, 6)}), 0);
  }

  [[nodiscard]] float highest_open(const std::array<Pack, Packs>& bids) const {
    Pack most = 0.0F;
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack) most = higher(most, select(floor_[pack] < closed, bids[pack], 0.0F));
    return highest_lane(most);
  }

  /// For which the row bids `top`; `Packs * width` if there is none.
  [[nodiscard]] int first_open_prb(const Row& row, float top) const {
    Pack before_end = 0.0F;
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack)
      before_end = higher(before_end, select(row.bids[pack] - floor_[pack] < top, 0.0F, Packs * width - prbs_of(pack)));
    return Packs * width - static_cast<int>(highest_lane(before_end));
  }

  std::array<Pack, Packs> floor_;  // 0 for an open PRB, and otherwise a bid that nobody beats.
  std::array<Pack, Packs> highest_;
  alignas(Pack) std::array<float, (Packs + 2) * width> leads_;  // [PRB], with a pack to either side.
  Row* rows_;
  Row** waiting_;  // In the order that they entered.
  int count_ = 0;
};

}  // namespace ltemimo

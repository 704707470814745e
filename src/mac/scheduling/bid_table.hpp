#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ltemimo/prb_set.hpp>
#include <span>

#include "core/pack.hpp"

namespace ltemimo {

/// One user's bids for the PRBs of a carrier that fits into `Packs`. None is negative.
template <int Packs>
struct BidRow {
  std::array<Pack, Packs> bids;
  int bidder;
};

/// An auction of PRBs, in which the bidders take their turns by their highest bid for one that is still open.
/// A bid's last 7 bits give way to its PRB's number, counted down, so that the highest also says where it is.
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
  BidTable(PrbSet open, std::span<Row> rows, std::span<const Row*> waiting)
      : rows_{rows.data()}, waiting_{waiting.data()} {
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
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      Pack bits = 0.0F;
      if ((pack + 1) * width <= prbs) {
        bits = Lanes<Pack>::load(&bits_per_prb[pack * width]);
      } else {
        for (int prb = pack * width; prb < prbs; ++prb) bits = select({prbs_of(pack) < prb}, bits, bits_per_prb[prb]);
      }
      row.bids[pack] = from_bits((bits_of(bits * weight) | prb_mask) - prbs_of(pack));
      highest_[pack] = higher(highest_[pack], row.bids[pack]);
    }
    row.bidder = count_;
    waiting_[count_++] = &row;
  }

  /// Takes out the bidder with the highest bid for an open PRB; of equal bids, the lowest PRB's first bidder.
  /// There must be a bidder and an open PRB. Those who are left are its rivals, unless it is `the_last` to be served.
  Peak take_highest(bool the_last) {
    Pack most = 0.0F;
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack)
      most = higher(most, from_bits(bits_of(highest_[pack]) - bits_of(floor_[pack])));
    const int top = bits_of(highest_in_first_lane(most))[0];
    const int prb = ~top & prb_mask;
    int place = 0;
    while (std::bit_cast<int>(lane(waiting_[place]->bids[prb / width], prb % width)) != top) ++place;
    const Row& winner = *waiting_[place];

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
    LTEMIMO_UNROLL
    for (int pack = 0; pack < Packs; ++pack) {
      const IntVector inside = (prbs_of(pack) >= first) & (prbs_of(pack) < first + count);
      floor_[pack] = from_bits(bits_of(floor_[pack]) | (inside & std::bit_cast<int>(closed)));
    }
  }

 private:
  static constexpr int width = Lanes<Pack>::count;
  static constexpr int prb_mask = PrbSet::capacity - 1;
  static constexpr float closed = HUGE_VALF;

  static IntVector prbs_of(int pack) { return IntVector{0, 1, 2, 3, 4, 5, 6, 7} + pack * width; }
  static IntVector bits_of(Pack a) { return reinterpret_cast<IntVector>(a.v); }
  static Pack from_bits(IntVector bits) { return Pack{reinterpret_cast<FloatVector>(bits)}; }

  /// Floats from 0 up are ordered as their bits are, and integers compare sooner.
  static Pack higher(Pack a, Pack b) {
    const IntVector a_bits = bits_of(a);
    const IntVector b_bits = bits_of(b);
    return from_bits(a_bits > b_bits ? a_bits : b_bits);
  }

  static Pack highest_in_first_lane(Pack a) {
    a = higher(a, Pack{__builtin_shufflevector(a.v, a.v, 4, 5, 6, 7, 0, 1, 2, 3)});
    a = higher(a, Pack{__builtin_shufflevector(a.v, a.v, 2, 3, 0, 1, 6, 7, 4, 5)});
    return higher(a, Pack{__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2, 5, 4, 7, 6)});
  }

  std::array<Pack, Packs> floor_;  // 0 for an open PRB, and otherwise a bid that nobody beats.
  std::array<Pack, Packs> highest_;
  alignas(Pack) std::array<float, (Packs + 2) * width> leads_;  // [PRB], with a pack to either side.
  Row* rows_;
  const Row** waiting_;  // In the order that they entered.
  int count_ = 0;
};

}  // namespace ltemimo

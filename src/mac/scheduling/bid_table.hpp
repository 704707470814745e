#pragma once

#include <ltemimo/prb_set.hpp>

#include "core/carver.hpp"
#include "fading/link_tile.hpp"
#include "mac/scheduling/priority.hpp"

namespace ltemimo {

/// A bid's last 7 bits give way to its PRB's number, counted down, so that the highest also says where it is.
[[nodiscard]] LTEMIMO_HOST_DEVICE float tagged_bid(float bid, int prb) {
  return from_bits((bits_of(bid) | (PrbSet::capacity - 1)) - prb);
}

/// An auction of PRBs, in which the bidders take their turns by their highest bid for one that is still open.
class BidTable {
 public:
  struct Peak {
    int bidder;  ///< Negative if no PRB is open.
    int prb;
  };

  [[nodiscard]] static constexpr std::size_t bytes_per_bidder(int padded_prbs) { return sizeof(float) * padded_prbs; }
  /// Rows are read so many at a time. Those that fill up the last are zero.
  static constexpr int rows_at_once = 4;
  static constexpr std::size_t fixed_bytes = sizeof(float) * ((rows_at_once + 2) * max_padded_prbs + 2 * tile_prbs);

  LTEMIMO_HOST_DEVICE BidTable(Carver& room, int bidders, int prbs)
      : bidders_{bidders},
        prbs_{prbs},
        width_{divide_up(prbs, tile_prbs) * tile_prbs},
        bids_{room.take<float>(bidders + rows_at_once - 1, width_)},
        highest_{room.take<float>(width_)},
        leads_{room.take<float>(width_ + 2 * tile_prbs) + tile_prbs} {}

  /// A bid is `weight(bidder)` times an entry of `rates(bidder)`, a row that is padded to whole tiles. None is
  /// negative.
  template <class Team, class Rates, class Weight>
  LTEMIMO_HOST_DEVICE void enter(const Team& team, PrbSet open, const Rates& rates, const Weight& weight) const {
    using Real = typename Team::Real;
    const int packs = divide_up(prbs_, Lanes<Real>::count);
    team.for_each(bidders_ * packs, [&](int i) {
      const int bidder = i / packs;
      const int prb = i % packs * Lanes<Real>::count;
      store(row(bidder) + prb, tagged_bid(Lanes<Real>::load(rates(bidder) + prb) * weight(bidder), prb));
    });
    for_each_pack(team, [&](int prb) {
      for (int i = 0; i < rows_at_once - 1; ++i) store(row(bidders_ + i) + prb, Real{0.0F});
      store(highest_ + prb, highest_of<Real>(bidders_, prb));
    });
    team.for_each(width_ + 2, [&](int i) {
      const int prb = i - 1;
      leads_[prb] = -1;
      if (prb >= 0 && prb < width_ && !open.contains(prb)) highest_[prb] = 0;
    });
  }

  /// Takes out the bidder with the highest bid for an open PRB; of equal bids, the lowest PRB's first bidder.
  /// There must be a bidder. Those who are left are its rivals, unless it is `the_last` to be served.
  template <class Team>
  LTEMIMO_HOST_DEVICE Peak take_highest(const Team& team, bool the_last) const {
    using Real = typename Team::Real;
    const int top = team.most(divide_up(prbs_, Lanes<Real>::count), [&](int pack) {
      return rank_key(lane_max(Lanes<Real>::load(highest_ + pack * Lanes<Real>::count)));
    });
    if (top == 0) return {-1, 0};
    const int peak_prb = ~top & (PrbSet::capacity - 1);
    const int winner = team.first(bidders_, [&](int bidder) { return rank_key(row(bidder)[peak_prb]) == top; });
    const int rivals = the_last ? 0 : bidders_;
    for_each_pack(team, [&](int prb) {
      const Real zero{0.0F};
      const auto open = Lanes<Real>::load(highest_ + prb) > zero;
      const Real own = Lanes<Real>::load(row(winner) + prb);
      store(row(winner) + prb, zero);
      const Real highest = highest_of<Real>(rivals, prb);
      store(highest_ + prb, select(open, highest, zero));
      store(leads_ + prb, select(open, own - highest, Real{-1.0F}));
    });
    return {winner, peak_prb};
  }

  /// How far the latest winner's bid exceeds its rivals'. Negative if the PRB is closed or lies next to the carrier.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float lead(int prb) const { return leads_[prb]; }
  /// For an open PRB; 0 if there is no rival.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float rival_bid(int prb) const { return highest_[prb]; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void close(const Team& team, int first, int count) const {
    team.for_each(count, [&](int i) { highest_[first + i] = 0; });
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE float* row(int bidder) const {
    return bids_ + static_cast<std::ptrdiff_t>(bidder * width_);
  }

  /// Of all bidders, or of none.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real highest_of(int bidders, int prb) const {
    Real highest{0.0F};
    const float* bids = bids_ + prb;
    LTEMIMO_ROLLED
    for (int first = 0; first < bidders; first += rows_at_once, bids += rows_at_once * width_) {
      const auto of = [&](int i) { return Lanes<Real>::load(bids + i * width_); };
      highest = at_least(at_least(at_least(of(0), of(1)), at_least(of(2), of(3))), highest);
    }
    return highest;
  }

  template <class Team, class Use>
  LTEMIMO_HOST_DEVICE void for_each_pack(const Team& team, const Use& use) const {
    constexpr int lanes = Lanes<typename Team::Real>::count;
    team.for_each(divide_up(prbs_, lanes), [&](int pack) { use(pack * lanes); });
  }

  int bidders_;
  int prbs_;
  int width_;
  float* bids_;     // [bidder][PRB]; 0 once it has been served.
  float* highest_;  // [PRB]: of those who wait; 0 if it is closed.
  float* leads_;    // [PRB], with one more to either side.
};

}  // namespace ltemimo

#include "mac/schedulers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lte/carrier.hpp"

namespace ltemimo {
namespace {

/// How many PRBs of `prbs` follow one another from `first` on.
int run_length(PrbSet prbs, int first) { return (PrbSet::run(first, PrbSet::capacity) - prbs).first() - first; }

/// Users take turns: at the whole band in the downlink, and at equal shares of it in the uplink, where their power is
/// limited.
class RoundRobin final : public Scheduler {
 public:
  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    const auto candidates = opportunity.candidates;
    const auto count = static_cast<int>(candidates.size());
    const auto start = std::ranges::upper_bound(candidates, last_user_, {}, &Candidate::user) - candidates.begin();
    PrbSet free = opportunity.free;
    for (int turn = 0; turn < count && !free.empty(); ++turn) {
      const Candidate& candidate = candidates[(start + turn) % count];
      PrbSet prbs = free;
      if (opportunity.direction == Direction::uplink) {
        const int share =
            std::min({divide_up(free.size(), count - turn), run_length(free, free.first()), candidate.useful_prbs});
        prbs = PrbSet::run(free.first(), legal_uplink_prbs(share));
      }
      allocations.push_back({candidate.user, prbs});
      free -= prbs;
    }
    if (opportunity.direction == Direction::downlink || count > opportunity.free.size()) {
      last_user_ = allocations.back().user;
    } else if ((opportunity.tti + opportunity.cell) % hold_ms == 0) {
      last_user_ = allocations.front().user;
    }
  }

 private:
  /// While all fit, uplink users keep their places for this long. Retransmissions then leave no gaps, and a sounding
  /// meets the interferers that the data will. They do move on, since the first shares are the larger ones.
  static constexpr int hold_ms = 200;

  int last_user_ = -1;
};

/// Each subband goes to the user whose rate there is highest against its own average.
class DownlinkProportionalFair final : public Scheduler {
 public:
  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    for (int prb = 0; prb < opportunity.prbs; prb += opportunity.subband_prbs) {
      const PrbSet prbs = PrbSet::run(prb, opportunity.subband_prbs) & opportunity.free;
      if (prbs.empty()) continue;
      int user = 0;
      float best = -1;
      for (const Candidate& candidate : opportunity.candidates) {
        const float metric = candidate.bits_per_prb[prb] / candidate.average_bits;
        user = metric > best ? candidate.user : user;
        best = std::max(best, metric);
      }
      if (const auto held = std::ranges::find(allocations, user, &Allocation::user); held != allocations.end()) {
        held->prbs |= prbs;
      } else {
        allocations.push_back({user, prbs});
      }
    }
  }
};

/// The same metric under SC-FDMA's rule of one run for each user. The highest peak that is left starts a run, which
/// grows to either side for as long as no waiting user would make more of the next PRB.
class UplinkProportionalFair final : public Scheduler {
 public:
  explicit UplinkProportionalFair(int users) {
    waiting_.reserve(users);
    runs_.reserve(std::min(users, max_prbs));
  }

  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    free_ = opportunity.free;
    waiting_.clear();
    runs_.clear();
    for (const Candidate& candidate : opportunity.candidates)
      find_peak(waiting_.emplace_back(Bidder{&candidate, 1 / candidate.average_bits}));
    while (!waiting_.empty() && !free_.empty()) {
      const Run run = grow(take_highest_bidder());
      free_ -= run.prbs();
      runs_.push_back(run);
    }
    for (Run& run : runs_) {
      fill_gaps(run);
      allocations.push_back({run.candidate->user, run.prbs()});
    }
  }

 private:
  struct Bidder {
    const Candidate* candidate;
    float weight;
    int peak_prb = 0;
    float peak_bid = 0;

    [[nodiscard]] float bid(int prb) const { return weight * candidate->bits_per_prb[prb]; }
  };

  struct Run {
    const Candidate* candidate;
    int first;
    int count;

    [[nodiscard]] PrbSet prbs() const { return PrbSet::run(first, count); }
  };

  void find_peak(Bidder& bidder) const {
    const std::span<const float> bits = bidder.candidate->bits_per_prb;
    float best = -1;
    for (PrbSet rest = free_; !rest.empty();) {
      const int first = rest.first();
      const int count = run_length(rest, first);
      for (int prb = first; prb < first + count; ++prb) {
        bidder.peak_prb = bits[prb] > best ? prb : bidder.peak_prb;
        best = std::max(best, bits[prb]);
      }
      rest -= PrbSet::run(first, count);
    }
    bidder.peak_bid = bidder.bid(bidder.peak_prb);
  }

  /// A peak that has been given away can only have fallen, so it is looked for again only when it would win.
  Bidder take_highest_bidder() {
    for (;;) {
      const auto highest = std::ranges::max_element(waiting_, {}, &Bidder::peak_bid);
      if (free_.contains(highest->peak_prb)) {
        const Bidder winner = *highest;
        waiting_.erase(highest);
        return winner;
      }
      find_peak(*highest);
    }
  }

  /// What the PRB that makes `count` adds. At full power P the run carries n log2(1 + s P / n), and this is its slope.
  static float marginal_bid(const Bidder& bidder, int prb, int count) {
    const Candidate& candidate = *bidder.candidate;
    if (count <= candidate.full_power_prbs) return bidder.bid(prb);
    const auto elements = static_cast<float>(pusch_elements_per_prb(false) * candidate.rank);
    const float sinr = (std::exp2(candidate.bits_per_prb[prb] / elements) - 1) *
                       static_cast<float>(candidate.full_power_prbs) / static_cast<float>(count);
    return bidder.weight * elements * (std::log2(1 + sinr) - sinr / (1 + sinr) * std::numbers::log2e_v<float>);
  }

  /// By how much the bidder beats all who wait for `prb`; negative if it loses or may not have it.
  [[nodiscard]] float lead(const Bidder& bidder, int prb, int count) const {
    if (!free_.contains(prb) || count > bidder.candidate->useful_prbs) return -1;
    float rival = 0;
    for (const Bidder& other : waiting_) rival = std::max(rival, other.bid(prb));
    return marginal_bid(bidder, prb, count) - rival;
  }

  [[nodiscard]] Run grow(const Bidder& bidder) const {
    Run run{bidder.candidate, bidder.peak_prb, 1};
    Run legal = run;
    for (float below = 0, above = 0;;) {
      // A side that has lost once stays lost, since a longer run only lowers the bid.
      if (below >= 0) below = lead(bidder, run.first - 1, run.count + 1);
      if (above >= 0) above = lead(bidder, run.first + run.count, run.count + 1);
      if (below < 0 && above < 0) return legal;
      if (below > above) --run.first;
      ++run.count;
      if (legal_uplink_prbs(run.count) == run.count) legal = run;
    }
  }

  /// Takes the free PRBs beside the run, as far as a legal size allows.
  void fill_gaps(Run& run) {
    const int above = run_length(free_, run.first + run.count);
    int below = 0;
    while (free_.contains(run.first - below - 1)) ++below;
    const int count = legal_uplink_prbs(std::min(below + run.count + above, run.candidate->useful_prbs));
    run.first -= std::min(below, count - run.count);
    run.count = count;
    free_ -= run.prbs();
  }

  PrbSet free_;
  std::vector<Bidder> waiting_;
  std::vector<Run> runs_;
};

}  // namespace

std::unique_ptr<Scheduler> make_scheduler(SchedulerKind kind, Direction direction, int users) {
  if (kind == SchedulerKind::round_robin) return std::make_unique<RoundRobin>();
  if (direction == Direction::downlink) return std::make_unique<DownlinkProportionalFair>();
  return std::make_unique<UplinkProportionalFair>(users);
}

}  // namespace ltemimo

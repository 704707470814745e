#include "mac/schedulers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lte/carrier.hpp"

namespace ltemimo {
namespace {

/// How many PRBs of `prbs` follow one another from `first` on.
int run_length(PrbSet prbs, int first) { return (PrbSet::run(first, PrbSet::capacity) - prbs).first() - first; }

/// What a grant aims at, in terms of `bits_per_prb`. It has some room to spare, since those are only estimates.
float wanted_bits(const Candidate& candidate) {
  constexpr float headroom = 1.25F;
  return headroom * static_cast<float>(candidate.queued_bits) / candidate.yield;
}

/// The most that an uplink user can use, and needs for its queue.
int wanted_prbs(const Candidate& candidate) {
  if (candidate.queued_bits == endless_bits) return candidate.useful_prbs;
  const std::span<const float> bits = candidate.bits_per_prb;
  const float mean_bits = std::reduce(bits.begin(), bits.end()) / static_cast<float>(bits.size());
  const float needed = wanted_bits(candidate) / mean_bits;
  // Beyond full power, more PRBs share the same power, and add little.
  if (needed >= static_cast<float>(candidate.full_power_prbs)) return candidate.useful_prbs;
  auto count = static_cast<int>(std::ceil(needed));
  while (legal_uplink_prbs(count) != count) ++count;
  return std::min(count, candidate.useful_prbs);
}

/// The lowest of `free`, in whole resource block groups, until `open_bits` is used up.
PrbSet fill_groups(const Opportunity& opportunity, const Candidate& candidate, PrbSet free, float& open_bits) {
  if (candidate.queued_bits == endless_bits) return free;
  PrbSet taken;
  while (!free.empty() && open_bits > 0) {
    const int first = free.first();
    const PrbSet group = PrbSet::run(first - first % opportunity.rbg_prbs, opportunity.rbg_prbs) & free;
    open_bits -= candidate.bits_per_prb[first] * static_cast<float>(group.size());
    taken |= group;
    free -= group;
  }
  return taken;
}

/// Users take turns: at the whole band in the downlink, and at equal shares of it in the uplink, where their power is
/// limited. What one does not need goes to the next.
class RoundRobin final : public Scheduler {
 public:
  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    const auto candidates = opportunity.candidates;
    const auto count = static_cast<int>(candidates.size());
    const int turns = std::min(count, opportunity.max_allocations);
    const auto start = std::ranges::upper_bound(candidates, last_user_, {}, &Candidate::user) - candidates.begin();
    PrbSet free = opportunity.free;
    for (int turn = 0; turn < turns && !free.empty(); ++turn) {
      const Candidate& candidate = candidates[(start + turn) % count];
      PrbSet prbs;
      if (opportunity.direction == Direction::uplink) {
        const int share =
            std::min({divide_up(free.size(), turns - turn), run_length(free, free.first()), wanted_prbs(candidate)});
        prbs = PrbSet::run(free.first(), legal_uplink_prbs(share));
      } else {
        float open_bits = wanted_bits(candidate);
        prbs = fill_groups(opportunity, candidate, free, open_bits);
      }
      allocations.push_back({candidate.user, prbs});
      free -= prbs;
    }
    if (opportunity.direction == Direction::downlink || count > std::min(turns, opportunity.free.size())) {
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

/// What a user's expected rate is divided by to give its priority.
class Cost {
 public:
  explicit Cost(const DirectionSettings& settings)
      : kind_{settings.scheduler}, exponent_{static_cast<float>(settings.fairness_exponent.value_or(1))} {}

  [[nodiscard]] float operator()(const Candidate& candidate) const {
    if (kind_ == SchedulerKind::proportional_fair) return candidate.average_bits_per_tti;
    if (kind_ == SchedulerKind::max_throughput) return 1;
    if (kind_ == SchedulerKind::delay_aware) return candidate.average_bits_per_tti / urgency(candidate);
    // Averages of 1 kbit/s to 1 Gbit/s stay within single precision at any exponent.
    constexpr float middle_bits = 1000;
    return std::pow(std::max(candidate.average_bits_per_tti, 1.0F) / middle_bits, exponent_);
  }

 private:
  /// It grows exponentially as the oldest packet uses up its budget. A user under its guaranteed rate goes before all
  /// that are not.
  static float urgency(const Candidate& candidate) {
    const float used =
        candidate.delay_budget_ms > 0 ? std::min(candidate.head_delay_ms / candidate.delay_budget_ms, 1.0F) : 0;
    return std::exp(8 * used) * (candidate.average_bits_per_tti < candidate.guaranteed_bits_per_tti ? 1e12F : 1);
  }

  SchedulerKind kind_;
  float exponent_;
};

/// Each subband goes to the user whose rate there is highest against its cost, and what that leaves to the next.
class DownlinkByPriority final : public Scheduler {
 public:
  DownlinkByPriority(Cost cost, int users) : cost_{cost} { bidders_.reserve(users); }

  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    bidders_.clear();
    for (const Candidate& candidate : opportunity.candidates)
      bidders_.push_back({&candidate, cost_(candidate), wanted_bits(candidate)});
    for (int prb = 0; prb < opportunity.prbs; prb += opportunity.subband_prbs) {
      PrbSet free = PrbSet::run(prb, opportunity.subband_prbs) & opportunity.free;
      while (!free.empty() && !bidders_.empty()) {
        const auto winner = highest_bidder(prb);
        const PrbSet prbs = fill_groups(opportunity, *winner->candidate, free, winner->open_bits);
        free -= prbs;
        if (winner->allocation < 0) {
          winner->allocation = static_cast<int>(allocations.size());
          allocations.push_back({winner->candidate->user});
        }
        allocations[winner->allocation].prbs |= prbs;
        if (winner->open_bits <= 0) bidders_.erase(winner);
        if (std::ssize(allocations) == opportunity.max_allocations)
          std::erase_if(bidders_, [](const Bidder& bidder) { return bidder.allocation < 0; });
      }
    }
  }

 private:
  struct Bidder {
    const Candidate* candidate;
    float cost;
    float open_bits;
    int allocation = -1;
  };

  std::vector<Bidder>::iterator highest_bidder(int prb) {
    auto winner = bidders_.begin();
    float best = -1;
    for (auto bidder = bidders_.begin(); bidder != bidders_.end(); ++bidder) {
      const float metric = bidder->candidate->bits_per_prb[prb] / bidder->cost;
      winner = metric > best ? bidder : winner;
      best = std::max(best, metric);
    }
    return winner;
  }

  Cost cost_;
  std::vector<Bidder> bidders_;
};

/// The same metric under SC-FDMA's rule of one run for each user. The highest peak that is left starts a run, which
/// grows to either side for as long as no waiting user would make more of the next PRB.
class UplinkByPriority final : public Scheduler {
 public:
  UplinkByPriority(Cost cost, int users) : cost_{cost} {
    waiting_.reserve(users);
    runs_.reserve(std::min(users, max_prbs));
  }

  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    free_ = opportunity.free;
    waiting_.clear();
    runs_.clear();
    for (const Candidate& candidate : opportunity.candidates)
      find_peak(waiting_.emplace_back(Bidder{&candidate, 1 / cost_(candidate), wanted_prbs(candidate)}));
    while (!waiting_.empty() && !free_.empty() && std::ssize(runs_) < opportunity.max_allocations) {
      if (std::ssize(runs_) + 1 == opportunity.max_allocations)
        waiting_ = {take_highest_bidder()};  // No other can follow.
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
    int most_prbs;
    int peak_prb = 0;
    float peak_bid = 0;

    [[nodiscard]] float bid(int prb) const { return weight * candidate->bits_per_prb[prb]; }
  };

  struct Run {
    const Candidate* candidate;
    int first;
    int count;
    int most_prbs;

    [[nodiscard]] PrbSet prbs() const { return PrbSet::run(first, count); }
  };

  /// The highest value first, and then its place: one loop for both would mispredict at every new record.
  void find_peak(Bidder& bidder) const {
    const float* bits = bidder.candidate->bits_per_prb.data();
    float best = -1;
    int best_run = 0;
    for (PrbSet rest = free_; !rest.empty();) {
      const int first = rest.first();
      const int count = run_length(rest, first);
      const float peak =
          std::reduce(bits + first, bits + first + count, best, [](float a, float b) { return std::max(a, b); });
      best_run = peak > best ? first : best_run;
      best = peak;
      rest -= PrbSet::run(first, count);
    }
    bidder.peak_prb = static_cast<int>(std::find(bits + best_run, bits + free_.last(), best) - bits);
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

  /// The most that those who wait bid for `prb`. Nobody can beat that of one that is taken.
  [[nodiscard]] float rival_bid(int prb) const {
    if (!free_.contains(prb)) return HUGE_VALF;
    float rival = 0;
    for (const Bidder& other : waiting_) rival = std::max(rival, other.bid(prb));
    return rival;
  }

  [[nodiscard]] Run grow(const Bidder& bidder) const {
    Run run{bidder.candidate, bidder.peak_prb, 1, bidder.most_prbs};
    Run legal = run;
    const auto lead = [&](int prb, float rival) {
      return rival == HUGE_VALF || run.count >= run.most_prbs ? -1 : marginal_bid(bidder, prb, run.count + 1) - rival;
    };
    float rival_below = rival_bid(run.first - 1);
    float rival_above = rival_bid(run.first + 1);
    for (float below = 0, above = 0;;) {
      // A side that has lost once stays lost, since a longer run only lowers the bid.
      if (below >= 0) below = lead(run.first - 1, rival_below);
      if (above >= 0) above = lead(run.first + run.count, rival_above);
      if (below < 0 && above < 0) return legal;
      if (below > above) {
        --run.first;
        rival_below = rival_bid(run.first - 1);
      } else {
        rival_above = rival_bid(run.first + run.count + 1);
      }
      ++run.count;
      if (legal_uplink_prbs(run.count) == run.count) legal = run;
    }
  }

  /// Takes the free PRBs beside the run, as far as a legal size allows.
  void fill_gaps(Run& run) {
    const int above = run_length(free_, run.first + run.count);
    int below = 0;
    while (free_.contains(run.first - below - 1)) ++below;
    const int count = legal_uplink_prbs(std::min(below + run.count + above, run.most_prbs));
    run.first -= std::min(below, count - run.count);
    run.count = count;
    free_ -= run.prbs();
  }

  Cost cost_;
  PrbSet free_;
  std::vector<Bidder> waiting_;
  std::vector<Run> runs_;
};

}  // namespace

std::unique_ptr<Scheduler> make_scheduler(const DirectionSettings& settings, Direction direction, int users) {
  if (settings.scheduler == SchedulerKind::round_robin) return std::make_unique<RoundRobin>();
  if (direction == Direction::downlink) return std::make_unique<DownlinkByPriority>(Cost{settings}, users);
  return std::make_unique<UplinkByPriority>(Cost{settings}, users);
}

}  // namespace ltemimo

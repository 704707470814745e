#include "mac/scheduling/by_priority.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/pack.hpp"
#include "lte/carrier.hpp"
#include "lte/uplink_counts.hpp"
#include "mac/scheduling/bid_table.hpp"
#include "mac/scheduling/demand.hpp"

namespace ltemimo {
namespace {

/// What a user's expected rate is divided by to give its priority.
class Cost {
 public:
  explicit Cost(const DirectionSettings& settings)
      : kind_{settings.scheduler}, exponent_{static_cast<float>(settings.fairness_exponent.value_or(1))} {}

  [[nodiscard]] float operator()(const Candidate& candidate) const {
    // Averages of 1 kbit/s to 1 Gbit/s then stay within single precision at any exponent.
    constexpr float middle_bits = 1000;
    switch (kind_) {
      case SchedulerKind::max_throughput:  // Of users with the same rate, the one that has had least.
        return 1 + 1e-3F * std::log2(candidate.average_bits_per_tti);
      case SchedulerKind::delay_aware:
        return candidate.average_bits_per_tti / urgency(candidate);
      case SchedulerKind::alpha_fair:
        return std::pow(std::max(candidate.average_bits_per_tti, 1.0F) / middle_bits, exponent_);
      case SchedulerKind::proportional_fair:
      case SchedulerKind::round_robin:  // It never asks.
        break;
    }
    return candidate.average_bits_per_tti;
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
class alignas(64) DownlinkByPriority final : public Scheduler {
 public:
  DownlinkByPriority(Cost cost, int users) : cost_{cost} { bidders_.reserve(users); }

  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    bidders_.clear();
    for (const Candidate& candidate : opportunity.candidates)
      bidders_.push_back({&candidate, cost_(candidate), Demand{candidate}});
    for (int prb = 0; prb < opportunity.prbs; prb += opportunity.subband_prbs) {
      PrbSet free = PrbSet::run(prb, opportunity.subband_prbs) & opportunity.free;
      while (!free.empty() && !bidders_.empty()) {
        const auto winner = highest_bidder(prb);
        const PrbSet prbs = fill_groups(opportunity, *winner->candidate, free, winner->demand, winner->allocation < 0);
        free -= prbs;
        if (winner->allocation < 0) {
          winner->allocation = static_cast<int>(allocations.size());
          allocations.push_back({winner->candidate->user});
        }
        allocations[winner->allocation].prbs |= prbs;
        if (winner->demand.wanted <= 0 || !free.empty()) bidders_.erase(winner);
        if (std::ssize(allocations) == opportunity.max_allocations)
          std::erase_if(bidders_, [](const Bidder& bidder) { return bidder.allocation < 0; });
      }
    }
    if (opportunity.candidates.front().max_bits != unlimited_bits) top_up(opportunity, allocations);
  }

 private:
  struct Bidder {
    const Candidate* candidate;
    float cost;
    Demand demand;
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
/// grows to either side for as long as no waiting user would make more of the next PRB. The carrier fits into `Packs`.
template <int Packs>
class alignas(64) UplinkByPriority final : public Scheduler {
 public:
  UplinkByPriority(Cost cost, int users) : cost_{cost} { make_room(users); }

  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
    vectorised([&] {
      // The stack stays in the nearest cache from one cell to the next.
      std::array<Row, stack_bidders> rows;
      std::array<const Row*, stack_bidders> waiting;
      const bool spills = make_room(opportunity.candidates.size());
      Table bids{opportunity.free, spills ? rows_ : std::span<Row>{rows},
                 spills ? waiting_ : std::span<const Row*>{waiting}};
      share_out(opportunity, bids, allocations);
    });
  }

 private:
  using Table = BidTable<Packs>;
  using Row = BidRow<Packs>;
  static constexpr std::size_t stack_bidders = 48;

  struct Run {
    const Candidate* candidate;
    int first;
    int count;
    int most_prbs;

    [[nodiscard]] PrbSet prbs() const { return PrbSet::run(first, count); }
  };

  /// The result is whether so many need the heap.
  bool make_room(std::size_t bidders) {
    if (bidders <= stack_bidders) return false;
    rows_.resize(std::max(rows_.size(), bidders));
    waiting_.resize(rows_.size());
    return true;
  }

  void share_out(const Opportunity& opportunity, Table& bids, std::vector<Allocation>& allocations) const {
    const std::span<const Candidate> candidates = opportunity.candidates;
    for (const Candidate& candidate : candidates) bids.enter(candidate.bits_per_prb, 1 / cost_(candidate));
    std::array<Run, max_prbs> runs;
    const int most_runs = std::min(static_cast<int>(candidates.size()), opportunity.max_allocations);
    int count = 0;
    PrbSet free = opportunity.free;
    for (; count < most_runs && !free.empty(); ++count) {
      const auto [bidder, peak_prb] = bids.take_highest(count + 1 == opportunity.max_allocations);
      Run& run = runs[count];
      run = {&candidates[bidder], peak_prb, 1, wanted_prbs(candidates[bidder])};
      grow(run, fillable_prbs(*run.candidate, run.most_prbs), bids);
      bids.close(run.first, run.count);
      free -= run.prbs();
    }
    for (Run& run : std::span{runs}.first(count)) {
      if (!free.empty()) fill_gaps(run, free);
      Allocation& allocation = allocations.emplace_back();
      allocation.user = run.candidate->user;
      allocation.prbs = run.prbs();
    }
  }

  /// What the PRB that makes `count` adds, beyond `full_power_prbs`.
  /// At full power P the run carries n log2(1 + s P / n), and this is its slope.
  static float marginal_bid(const Candidate& candidate, float weight, int prb, int count) {
    const auto elements = static_cast<float>(pusch_elements_per_prb(false) * candidate.rank);
    const float sinr = (std::exp2(candidate.bits_per_prb[prb] / elements) - 1) *
                       static_cast<float>(candidate.full_power_prbs) / static_cast<float>(count);
    return weight * elements * (std::log2(1 + sinr) - sinr / (1 + sinr) * std::numbers::log2e_v<float>);
  }

  /// From its peak, to the largest legal size that it wins.
  void grow(Run& run, int most_prbs, const Table& bids) const {
    int first = run.first;
    int count = 1;
    // Sums stand in for branches, which could not be predicted.
    const auto extend = [&](float lead_below, float lead_above) {
      if (at_least(lead_below, lead_above) < 0) return false;
      first -= static_cast<int>(lead_below > lead_above);
      run.count = legal_uplink_counts[++count];
      run.first += static_cast<int>(run.count == count) * (first - run.first);
      return true;
    };
    for (const int full_power = std::min(most_prbs, run.candidate->full_power_prbs); count < full_power;) {
      if (!extend(bids.lead(first - 1), bids.lead(first + count))) return;
    }
    const float weight = 1 / cost_(*run.candidate);
    const auto thinned_lead = [&](int prb) {
      return bids.lead(prb) < 0 ? -1 : marginal_bid(*run.candidate, weight, prb, count + 1) - bids.rival_bid(prb);
    };
    for (float below = 0, above = 0; count < most_prbs;) {
      // A side that has lost once stays lost, since a longer run only lowers the bid.
      if (below >= 0) below = thinned_lead(first - 1);
      if (above >= 0) above = thinned_lead(first + count);
      if (!extend(below, above)) return;
    }
  }

  /// Takes the free PRBs beside the run, as far as a legal size allows.
  static void fill_gaps(Run& run, PrbSet& free) {
    const int above = run_length(free, run.first + run.count);
    const int below = run.first - 1 - (PrbSet::run(0, run.first) - free).last();
    const int count = legal_uplink_counts[std::min(below + run.count + above, run.most_prbs)];
    run.first -= std::min(below, count - run.count);
    run.count = count;
    free -= run.prbs();
  }

  Cost cost_;
  std::vector<Row> rows_;
  std::vector<const Row*> waiting_;
};

constexpr int packs_for(int prbs) { return divide_up(prbs, Lanes<Pack>::count); }

}  // namespace

std::unique_ptr<Scheduler> make_priority_scheduler(const DirectionSettings& settings, Direction direction, int prbs,
                                                   int users) {
  if (direction == Direction::downlink) return std::make_unique<DownlinkByPriority>(Cost{settings}, users);
  if (prbs <= 25) return std::make_unique<UplinkByPriority<packs_for(25)>>(Cost{settings}, users);
  if (prbs <= 50) return std::make_unique<UplinkByPriority<packs_for(50)>>(Cost{settings}, users);
  return std::make_unique<UplinkByPriority<packs_for(max_prbs)>>(Cost{settings}, users);
}

}  // namespace ltemimo

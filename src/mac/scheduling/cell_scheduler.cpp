#include "mac/scheduling/cell_scheduler.hpp"

#include <algorithm>

#include "mac/scheduling/by_priority.hpp"
#include "mac/scheduling/demand.hpp"
#include "mac/scheduling/grant_rules.hpp"

namespace ltemimo {

SchedulingScratch::SchedulingScratch(const MacParams& mac, int users) {
  candidates.reserve(users);
  zone_candidates.reserve(users);
  allocations.reserve(mac.most_grants);
  if (mac.settings.multi_user) {
    bidders.reserve(users);
    offers.reserve(std::size_t{1} * users * std::min(users, mac.most_grants));
  }
  for (const CarrierParams& carrier : mac.carriers)
    by_priority.push_back(make_priority_scheduler(mac.settings, mac.direction, carrier.carrier.prbs, users));
}

CellScheduler::CellScheduler(const CellView& cell, std::span<const std::unique_ptr<Scheduler>> own,
                             SchedulingScratch& scratch, Tti now, Tti tti)
    : cell_{cell},
      own_{own},
      scratch_{scratch},
      tti_{tti},
      subframe_set_{cell.mac.subframe_set(tti)},
      sends_{cell.state.cells[cell.id].on && (subframe_set_ == 0 || cell.params.small)},
      harq_{HarqEntity::of(cell_, tti)},
      csi_{cell_, subframe_set_} {
  scratch_.candidates.clear();
  if (!sends_) return;
  keep_retransmissions();
  find_candidates(now);
}

void CellScheduler::keep_retransmissions() {
  harq_.advance_to(tti_);
  free_ = cell_.carrier.data_prbs;
  for (const UeSlot slot : harq_.in_use()) {
    free_ -= harq_.sender(slot).prbs;
    cell_.state.ues[slot].granted = true;
  }
  for (const UeSlot slot : harq_.in_use()) {
    if (UeSlot& partner = harq_.sender(slot).partner; partner.exists() && !cell_.state.ues[partner].granted)
      partner = {};
  }
  // The PHICH asks for the uplink's retransmissions, which need no grant.
  grants_left_ = cell_.mac.settings.max_grants.value_or(std::numeric_limits<int>::max()) -
                 (cell_.mac.downlink() ? harq_.set().count : 0);
}

void CellScheduler::find_candidates(Tti now) {
  if (free_.empty() || grants_left_ <= 0) return;
  for (const UeSlot slot : cell_.served) {
    const UeOnCarrier& ue = cell_.state.ues[slot];
    const Bearer bearer = cell_.bearer(slot);
    if (ue.granted || !ue.covered || bearer.queued_bits(now) == 0) continue;
    Candidate& candidate = scratch_.candidates.emplace_back();
    csi_.describe(slot, candidate);
    bearer.describe(candidate, now);
    candidate.yield = ue.yield;
    if (cell_.mac.rules.bits_per_tti != unlimited_bits) limit_to_category(candidate);
  }
}

/// The table's sizes are coarse, so a few more PRBs than the limit needs may have a block that comes nearer to it.
void CellScheduler::limit_to_category(Candidate& candidate) const {
  candidate.max_bits = cell_.mac.rules.bits_per_tti;
  const float needed = std::ceil(prbs_for(candidate, static_cast<float>(candidate.max_bits) / candidate.yield));
  if (needed >= static_cast<float>(candidate.useful_prbs)) return;
  const auto largest_bits = [&](int prbs) {
    int mcs = cell_.mac.rules.top_mcs;
    const auto bits = [&] {
      return cell_.carrier.mcs_selector.block_bits(mcs, codeword_layers(candidate.rank, 0), prbs);
    };
    while (mcs > 0 && bits() * codeword_count(candidate.rank) > candidate.max_bits) --mcs;
    return bits();
  };
  const auto least = static_cast<int>(needed);
  int best = 0;
  for (int prbs = least, end = candidate.useful_prbs; prbs <= end && (best == 0 || prbs <= least + least / 3); ++prbs) {
    if (!cell_.mac.downlink() ? legal_uplink_prbs(prbs) != prbs
                              : prbs % cell_.carrier.carrier.rbg_prbs != 0 && prbs != end)
      continue;
    if (const int bits = largest_bits(prbs); bits > best) {
      best = bits;
      candidate.useful_prbs = prbs;
    }
  }
}

void CellScheduler::schedule() {
  if (!sends_) return;
  cell_.params.zone_count == 1 ? allocate(0, free_ & cell_.params.zones[0].prbs, scratch_.candidates)
                               : allocate_zones();
}

/// Each zone goes to its own users. While no edge user wants the edge zone, the centre users have that too.
void CellScheduler::allocate_zones() {
  std::vector<Candidate>& chosen = scratch_.zone_candidates;
  const auto offer = [&](int zone, PrbSet prbs, bool to_edge) {
    chosen.clear();
    std::ranges::copy_if(scratch_.candidates, std::back_inserter(chosen), [&](const Candidate& candidate) {
      return cell_.state.ues[slot_of(candidate.user)].at_edge == to_edge;
    });
    allocate(zone, free_ & prbs, chosen);
    return !chosen.empty();
  };
  const auto& [edge, centre] = cell_.params.zones;
  const bool wanted = offer(0, edge.prbs, true);
  offer(1, wanted ? centre.prbs : centre.prbs | edge.prbs, false);
}

void CellScheduler::allocate(int zone, PrbSet free, std::span<const Candidate> candidates) {
  if (free.empty() || candidates.empty() || grants_left_ <= 0) return;
  const MacParams& mac = cell_.mac;
  const Carrier& carrier = cell_.carrier.carrier;
  const Opportunity opportunity{mac.direction,        tti_, cell_.id,   carrier.prbs,     carrier.rbg_prbs,
                                carrier.subband_prbs, free, candidates, cell_.carrier.id, grants_left_};
  std::vector<Allocation>& allocations = scratch_.allocations;
  allocations.clear();
  if (!own_.empty() && own_[zone]) {
    own_[zone]->schedule(opportunity, allocations);
    check_allocations(opportunity, allocations, mac.rules);
  } else if (mac.settings.scheduler == SchedulerKind::round_robin) {
    cell_.state.cells[cell_.id].round_robin[zone].schedule(opportunity, allocations);
  } else {
    scratch_.by_priority[cell_.carrier.id]->schedule(opportunity, allocations);
  }
#ifndef NDEBUG
  check_allocations(opportunity, allocations, mac.rules);  // For our own schedulers, the rules are a contract.
#endif
  grants_left_ -= static_cast<int>(allocations.size());

  for (const Allocation& allocation : allocations)
    start_process(slot_of(allocation.user), allocation.prbs, allocation.mcs, cell_.params.zones[zone]);
  if (mac.settings.multi_user) pair_up(cell_.params.zones[zone], candidates);
}

HarqSender& CellScheduler::start_process(UeSlot slot, PrbSet prbs, std::optional<int> mcs, const Zone& zone) const {
  cell_.state.ues[slot].granted = true;
  csi_.prefetch_grant(slot, prbs.empty() ? 0 : prbs.first());
  return harq_.start(slot, prbs, csi_.rank(slot), mcs, zone.power_factor);
}

void CellScheduler::pair_up(const Zone& zone, std::span<const Candidate> candidates) {
  std::vector<Pairing::Bidder>& bidders = scratch_.bidders;
  bidders.clear();
  // Each pair may take one more grant, for a user that the scheduler left out.
  const bool has_room = grants_left_ >= std::ssize(scratch_.allocations);
  for (const Candidate& candidate : candidates) {
    const UeSlot slot = slot_of(candidate.user);
    const UeOnCarrier& ue = cell_.state.ues[slot];
    if (ue.granted ? harq_.sender(slot).fixed_mcs : !has_room) continue;
    bidders.push_back({slot, ue.granted ? harq_.sender(slot).prbs : PrbSet{}, candidate.average_bits_per_tti,
                       ue.olla[subframe_set_].offset_log2(), ue.paired_olla.offset_log2(),
                       static_cast<float>(std::min<std::int64_t>(candidate.queued_bits, candidate.max_bits))});
  }
  Pairing{cell_, csi_}.pair(bidders, scratch_.offers);
  for (const Pairing::Bidder& bidder : bidders) {
    UeOnCarrier& ue = cell_.state.ues[bidder.slot];
    if (!bidder.partner.exists()) {
      // Or one run of bad luck would keep a user from ever trying again.
      ue.paired_olla.relax(static_cast<float>(1 / cell_.mac.settings.fairness_window_ms));
      continue;
    }
    grants_left_ -= ue.granted ? 0 : 1;
    HarqSender& process = ue.granted ? harq_.sender(bidder.slot) : start_process(bidder.slot, {}, std::nullopt, zone);
    process.prbs = bidder.prbs;
    process.partner = bidder.partner;
  }
}

}  // namespace ltemimo

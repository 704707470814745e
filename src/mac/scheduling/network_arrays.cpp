#include "mac/scheduling/network_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ltemimo/errors.hpp>
#include <utility>

#include "mac/scheduling/grant_rules.hpp"

namespace ltemimo {
namespace {

/// The longest run among them, and of equal ones the first, cut to a size that the uplink allows.
PrbSet longest_legal_run(PrbSet prbs, int most) {
  int best_first = 0;
  int best_count = 0;
  while (!prbs.empty()) {
    const int first = prbs.first();
    int count = 1;
    while (prbs.contains(first + count)) ++count;
    if (count > best_count) std::tie(best_first, best_count) = std::pair{first, count};
    prbs -= PrbSet::run(first, count);
  }
  return PrbSet::run(best_first, legal_uplink_prbs(std::min(best_count, most)));
}

}  // namespace

PrbSet NetworkArrays::prbs_of(int unit) const {
  return PrbSet::run(unit * shape_.unit_prbs, std::min(shape_.unit_prbs, prbs_ - unit * shape_.unit_prbs));
}

void NetworkArrays::start(Direction direction, const CarrierParams& carrier, Tti tti) {
  prbs_ = carrier.carrier.prbs;
  const int unit_prbs = direction == Direction::downlink ? carrier.carrier.rbg_prbs : 1;
  shape_ = {direction, tti, carrier.id, entries_, cells_, users_, divide_up(prbs_, unit_prbs), unit_prbs};
  const std::size_t users = std::size_t{1} * entries_ * users_;
  const std::size_t cells = std::size_t{1} * entries_ * cells_;
  bits_.assign(users * shape_.units, 0);
  average_bits_.assign(users, 1);
  queued_bits_.assign(users, 0);
  for (auto* column : {&head_delay_ms_, &chosen_power_db_}) column->assign(users, 0);
  for (auto* column : {&priority_, &rank_, &full_power_prbs_, &cces_}) column->assign(users, 0);
  for (auto* column : {&cell_, &chosen_mcs_, &chosen_rank_, &chosen_pmi_}) column->assign(users, -1);
  free_cces_.assign(cells, 0);
  chosen_user_.assign(cells * shape_.units, -1);
}

void NetworkArrays::offer(int entry, const CellView& cell, const Contender& contender, int free_cces) {
  if (contender.candidates.empty()) return;
  free_cces_[std::size_t{1} * entry * cells_ + cell.params.number] = free_cces;
  // As in `CellScheduler::schedule`. The edge's candidates come first.
  const auto is_at_edge = [&](std::size_t i) { return cell.state.ues[contender.slots[i]].at_edge; };
  const auto& zones = cell.params.zones;
  const PrbSet centre = zones[cell.params.zone_count - 1].prbs | (is_at_edge(0) ? PrbSet{} : zones[0].prbs);
  for (std::size_t i = 0; i < contender.candidates.size(); ++i) {
    const Candidate& candidate = contender.candidates[i];
    const std::size_t row = std::size_t{1} * entry * users_ + candidate.user;
    const PrbSet open = *contender.free & (is_at_edge(i) ? zones[0].prbs : centre);
    for (int unit = 0; unit < shape_.units; ++unit) {
      const PrbSet prbs = prbs_of(unit);
      for (int prb = prbs.first(); prb <= prbs.last() && open.contains(prbs); ++prb)
        bits_[row * shape_.units + unit] += candidate.bits_per_prb[prb];
    }
    cell_[row] = cell.params.number;
    average_bits_[row] = candidate.average_bits_per_tti;
    queued_bits_[row] = candidate.queued_bits;
    head_delay_ms_[row] = candidate.head_delay_ms;
    priority_[row] = candidate.priority;
    rank_[row] = candidate.rank;
    full_power_prbs_[row] = candidate.full_power_prbs;
    cces_[row] = candidate.cces;
  }
}

void NetworkArrays::ask(const NetworkScheduler& scheduler) {
  if (std::ranges::max(cell_) < 0) return;
  scheduler(
      {shape_.direction, shape_.tti, shape_.carrier, entries_, cells_, users_, shape_.units, shape_.unit_prbs, bits_,
       cell_, average_bits_, queued_bits_, head_delay_ms_, priority_, rank_, full_power_prbs_, cces_, free_cces_},
      {chosen_user_, chosen_mcs_, chosen_rank_, chosen_pmi_, chosen_power_db_});
  const auto stray = std::ranges::find_if(chosen_user_, [&](int user) { return user < -1 || user >= users_; });
  if (stray == chosen_user_.end()) return;
  throw GrantError{fmt::format("The {} scheduler has given cell {} user {} in TTI {}. Use 0 to {}, or -1 for nobody.",
                               name_of(shape_.direction), (stray - chosen_user_.begin()) / shape_.units % cells_,
                               *stray, shape_.tti, users_ - 1)};
}

Allocation NetworkArrays::with_choices(Allocation allocation, std::size_t row, Tti tti) const {
  if (chosen_mcs_[row] != -1) allocation.mcs = chosen_mcs_[row];
  if (chosen_rank_[row] != -1) allocation.rank = chosen_rank_[row];
  allocation.power_offset_db = chosen_power_db_[row];
  const int pmi = chosen_pmi_[row];
  if (pmi < -1 || pmi > std::numeric_limits<PerSubband::value_type>::max()) {
    throw GrantError{fmt::format("The {} grant for user {} in TTI {} has PMI {}, which no codebook has.",
                                 name_of(shape_.direction), allocation.user, tti, pmi)};
  }
  if (pmi >= 0) allocation.pmi.emplace().fill(static_cast<PerSubband::value_type>(pmi));
  return allocation;
}

void NetworkArrays::gather(std::size_t first_row, const Opportunity& opportunity,
                           std::span<const Candidate* const> owners, std::vector<Allocation>& allocations) const {
  allocations.clear();
  for (int unit = 0; unit < shape_.units; ++unit) {
    if (owners[unit] == nullptr) continue;
    const int user = owners[unit]->user;
    const auto own = std::ranges::find(allocations, user, &Allocation::user);
    (own == allocations.end() ? allocations.emplace_back(with_choices({user}, first_row + user, opportunity.tti))
                              : *own)
        .prbs |= prbs_of(unit);
  }
  for (Allocation& allocation : allocations) {
    if (shape_.direction == Direction::downlink) break;
    const int useful_prbs = candidate_of(opportunity.candidates, allocation.user)->useful_prbs;
    allocation.prbs = longest_legal_run(allocation.prbs, std::max(useful_prbs, 1));
  }
  std::ranges::sort(allocations, {}, [](const Allocation& each) {
    return std::pair{-each.prbs.size(), each.prbs.first()};
  });
}

const Candidate* NetworkArrays::heir_of(int unit, std::size_t first_row, const Opportunity& opportunity,
                                        std::span<const Candidate* const> owners,
                                        std::span<const Allocation> admitted) const {
  const Candidate* best = nullptr;
  float best_merit = 0;
  for (const Allocation& each : admitted) {
    const Candidate* candidate = candidate_of(opportunity.candidates, each.user);
    const bool may_grow = shape_.direction == Direction::downlink ||
                          (each.prbs.size() < candidate->full_power_prbs &&
                           ((unit > 0 && owners[unit - 1] == candidate) || each.prbs.contains(unit + 1)));
    if (!may_grow || each.mcs || each.prbs.size() >= candidate->useful_prbs) continue;
    const float merit = bits_[(first_row + each.user) * shape_.units + unit] / candidate->average_bits_per_tti;
    if (merit > best_merit) std::tie(best, best_merit) = std::pair{candidate, merit};
  }
  return best;
}

void NetworkArrays::read(int entry, const Opportunity& opportunity, std::vector<Allocation>& allocations) const {
  const std::size_t first_row = std::size_t{1} * entry * users_;
  std::array<const Candidate*, max_prbs> owners{};
  for (int unit = 0; unit < shape_.units; ++unit) {
    const int user = chosen_user_[(std::size_t{1} * entry * cells_ + opportunity.cell) * shape_.units + unit];
    if (opportunity.free.contains(prbs_of(unit))) owners[unit] = candidate_of(opportunity.candidates, user);
  }
  gather(first_row, opportunity, owners, allocations);

  std::size_t admitted = 0;
  for (const Allocation& each : allocations) {
    if (std::cmp_less(admitted, opportunity.max_allocations) && opportunity.claim(each.user))
      allocations[admitted++] = each;
  }
  if (admitted == allocations.size()) return;
  allocations.resize(admitted);
  for (int unit = 0; unit < shape_.units; ++unit) {
    if (owners[unit] == nullptr || std::ranges::count(allocations, owners[unit]->user, &Allocation::user) > 0) continue;
    owners[unit] = heir_of(unit, first_row, opportunity, owners, allocations);
    if (owners[unit] != nullptr)
      std::ranges::find(allocations, owners[unit]->user, &Allocation::user)->prbs |= prbs_of(unit);
  }
  gather(first_row, opportunity, owners, allocations);
}

}  // namespace ltemimo

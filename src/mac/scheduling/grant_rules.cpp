#include "mac/scheduling/grant_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "core/units.hpp"
#include "lte/transport_block.hpp"
#include "scenario/link_rules.hpp"

namespace ltemimo {
namespace {

/// Such as "0-5, 12".
std::string describe(PrbSet prbs) {
  std::vector<std::string> runs;
  while (!prbs.empty()) {
    const int first = prbs.first();
    int last = first;
    while (prbs.contains(last + 1)) ++last;
    runs.push_back(last == first ? fmt::to_string(first) : fmt::format("{}-{}", first, last));
    prbs -= PrbSet::run(first, last - first + 1);
  }
  return fmt::to_string(fmt::join(runs, ", "));
}

/// The rules for one user's grant.
struct GrantCheck {
  Direction direction;
  Tti tti;
  int user;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> problem, Args&&... args) const {
    throw GrantError{fmt::format("The {} grant for user {} in TTI {} {}", name_of(direction), user, tti,
                                 fmt::format(problem, std::forward<Args>(args)...))};
  }

  void prbs(PrbSet granted, int carrier_prbs, int rbg_prbs) const {
    const PrbSet carrier = PrbSet::run(0, carrier_prbs);
    if (granted.empty()) refuse("has no PRBs. Leave the user out.");
    if (!carrier.contains(granted))
      refuse("has PRBs {}, but the carrier has 0-{}.", describe(granted), carrier_prbs - 1);
    if (direction == Direction::uplink) {
      if (!granted.contiguous()) refuse("has PRBs {}, but SC-FDMA needs one unbroken run.", describe(granted));
      if (const int legal = legal_uplink_prbs(granted.size()); legal != granted.size()) {
        refuse("has {} PRBs, but the count may have no prime factor above 5. Use {}.", granted.size(), legal);
      }
    } else if (!granted.contiguous() && !Carrier{carrier_prbs, rbg_prbs}.in_whole_groups(granted)) {
      refuse("has PRBs {}. Use one unbroken run, or whole groups of {} PRBs.", describe(granted), rbg_prbs);
    }
  }

  void mcs(int index, const BlockRules& rules) const {
    if (index < 0 || index > rules.top_mcs) refuse("has MCS {}. Use 0 to {}.", index, rules.top_mcs);
  }

  void precoder(const Grant& grant, const Carrier& carrier, const Codebook& codebook, int ports) const {
    const int first = codebook.of_rank[grant.rank - 1].first_pmi;
    const int last = codebook.of_rank[grant.rank - 1].last_pmi();
    for (int subband = 0; subband < carrier.subbands(); ++subband) {
      if (!grant.prbs.overlaps(carrier.subband(subband))) continue;
      const int pmi = grant.pmi[subband];
      if (direction == Direction::uplink && pmi != grant.pmi[grant.prbs.first() / carrier.subband_prbs])
        refuse("changes its PMI in subband {}, but SC-FDMA has one precoder. Repeat it in every subband.", subband);
      if (pmi < first || pmi > last) {
        refuse("has PMI {} in subband {}, but rank {} on {} ports has {} to {}.", pmi, subband, grant.rank, ports,
               first, last);
      }
    }
  }
};

}  // namespace

const Candidate* candidate_of(std::span<const Candidate> candidates, int user) {
  const auto found = std::ranges::lower_bound(candidates, user, {}, &Candidate::user);
  return found == candidates.end() || found->user != user ? nullptr : &*found;
}

void check_allocations(const Opportunity& opportunity, std::span<const Allocation> allocations,
                       const BlockRules& rules) {
  PrbSet left = opportunity.free;
  for (std::size_t i = 0; i < allocations.size(); ++i) {
    const Allocation& allocation = allocations[i];
    const GrantCheck check{opportunity.direction, opportunity.tti, allocation.user};
    if (candidate_of(opportunity.candidates, allocation.user) == nullptr) {
      check.refuse("names no candidate of cell {}. Choose among Opportunity::candidates.", opportunity.cell);
    }
    if (std::ranges::count(allocations.first(i), allocation.user, &Allocation::user) > 0) {
      check.refuse("is its second. Merge them into one.");
    }
    if (static_cast<int>(i) == opportunity.max_allocations) {
      check.refuse("is one more than the control channel carries. Keep to Opportunity::max_allocations, which is {}.",
                   opportunity.max_allocations);
    }
    check.prbs(allocation.prbs, opportunity.prbs, opportunity.rbg_prbs);
    if (!left.contains(allocation.prbs)) {
      check.refuse("has PRBs {}, which are not free or went to another user. Keep within Opportunity::free.",
                   describe(allocation.prbs - left));
    }
    if (allocation.mcs) check.mcs(*allocation.mcs, rules);
    if (!(std::abs(allocation.power_offset_db) <= 30))
      check.refuse("has a power offset of {} dB. Use -30 to 30.", allocation.power_offset_db);
    left -= allocation.prbs;
  }
}

void check_precoding(const Scenario& scenario, const Network& network, Direction direction, Tti tti,
                     const Grant& grant) {
  const GrantCheck check{direction, tti, grant.user};
  const User& user = network.users[grant.user];
  const Cell& cell = network.cells[user.cell];
  const bool downlink = direction == Direction::downlink;
  const int ports = downlink ? cell.ports : scenario.users.tx_antennas;
  const int rx_antennas = downlink ? user.antennas : cell.rx_antennas;
  if (const int most = std::min(ports, rx_antennas); grant.rank < 1 || grant.rank > most) {
    check.refuse("has rank {}, but {} transmit and {} receive antennas allow 1 to {}.", grant.rank, ports, rx_antennas,
                 most);
  }
  if (grant.rank > layer_limit(scenario, direction)) {
    check.refuse("has rank {}, but downlink.transmission_mode and users.category allow up to {}.", grant.rank,
                 layer_limit(scenario, direction));
  }
  check.precoder(grant, make_carrier(scenario.carrier.bandwidth_mhz), codebook_of(scenario, direction, ports), ports);
}

int check_grant(const Scenario& scenario, const Network& network, Direction direction, Tti tti, const Grant& grant) {
  const GrantCheck check{direction, tti, grant.user};
  const Carrier carrier = make_carrier(scenario.carrier.bandwidth_mhz);
  check.prbs(grant.prbs, carrier.prbs, carrier.rbg_prbs);
  const PrbSet own =
      middle_prbs(carrier, make_carrier(network.cells[network.users[grant.user].cell].bandwidth_mhz).prbs);
  if (!own.contains(grant.prbs)) check.refuse("has PRBs {}, but its cell has {}.", describe(grant.prbs), describe(own));
  check_precoding(scenario, network, direction, tti, grant);
  if (const int only = grant.only_codeword.value_or(0); only < 0 || only >= codeword_count(grant.rank)) {
    check.refuse("sends only codeword {}, which rank {} does not have.", only, grant.rank);
  }
  const BlockRules rules = block_rules(scenario, direction);
  int bits = 0;
  for (int codeword = 0; codeword < max_codewords; ++codeword) {
    if (!grant.sends(codeword)) continue;
    check.mcs(grant.mcs[codeword], rules);
    bits += transport_block_bits(rules.mcs[grant.mcs[codeword]].tbs_index,
                                 frame_of(scenario.carrier).table_prbs(direction, tti, grant.prbs.size()),
                                 codeword_layers(grant.rank, codeword));
  }
  if (bits > rules.bits_per_tti) check.refuse("has {} bits, but users.category allows {}.", bits, rules.bits_per_tti);

  constexpr double least_dbm = -100;
  constexpr double rounding_db = 1e-3;
  const double most_dbm = direction == Direction::downlink ? network.cells[network.users[grant.user].cell].power_dbm
                                                           : scenario.users.power_dbm;
  if (grant.power_dbm && !(*grant.power_dbm >= least_dbm && *grant.power_dbm <= most_dbm + rounding_db)) {
    check.refuse("has {} dBm, but its sender has {} to {} dBm.", *grant.power_dbm, least_dbm, most_dbm);
  }
  return bits;
}

}  // namespace ltemimo

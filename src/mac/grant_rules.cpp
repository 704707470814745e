#include "mac/grant_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "core/units.hpp"
#include "lte/codebook.hpp"
#include "lte/transport_block.hpp"
#include "scenario/dimensions.hpp"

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
    } else if (!granted.contiguous()) {
      for (int first = 0; first < carrier_prbs; first += rbg_prbs) {
        const PrbSet group = PrbSet::run(first, rbg_prbs) & carrier;
        if (granted.overlaps(group) && !granted.contains(group)) {
          refuse("has PRBs {}. Use one unbroken run, or whole groups of {} PRBs.", describe(granted), rbg_prbs);
        }
      }
    }
  }

  void mcs(int index) const {
    if (index < 0 || index >= mcs_count) refuse("has MCS {}. Use 0 to {}.", index, mcs_count - 1);
  }

  void precoder(const Grant& grant, const Carrier& carrier, int ports, int rx_antennas) const {
    if (const int most = std::min(ports, rx_antennas); grant.rank < 1 || grant.rank > most) {
      refuse("has rank {}, but {} transmit and {} receive antennas allow 1 to {}.", grant.rank, ports, rx_antennas,
             most);
    }
    const Codebook& codebook = downlink_codebooks()[ports / 2];
    const int first = codebook.first_pmi[grant.rank - 1];
    const int last = first + codebook.pmi_count[grant.rank - 1] - 1;
    for (int subband = 0; subband < carrier.subbands(); ++subband) {
      if (const int pmi = grant.pmi[subband];
          grant.prbs.overlaps(carrier.subband(subband)) && (pmi < first || pmi > last)) {
        refuse("has PMI {} in subband {}, but rank {} on {} ports has {} to {}.", pmi, subband, grant.rank, ports,
               first, last);
      }
    }
  }
};

}  // namespace

void check_allocations(const Opportunity& opportunity, std::span<const Allocation> allocations) {
  PrbSet left = opportunity.free;
  for (std::size_t i = 0; i < allocations.size(); ++i) {
    const Allocation& allocation = allocations[i];
    const GrantCheck check{opportunity.direction, opportunity.tti, allocation.user};
    if (!std::ranges::binary_search(opportunity.candidates, allocation.user, {}, &Candidate::user)) {
      check.refuse("names no candidate of cell {}. Choose among Opportunity::candidates.", opportunity.cell);
    }
    if (std::ranges::count(allocations.first(i), allocation.user, &Allocation::user) > 0) {
      check.refuse("is its second. Merge them into one.");
    }
    check.prbs(allocation.prbs, opportunity.prbs, opportunity.rbg_prbs);
    if (!left.contains(allocation.prbs)) {
      check.refuse("has PRBs {}, which are not free or went to another user. Keep within Opportunity::free.",
                   describe(allocation.prbs - left));
    }
    if (allocation.mcs) check.mcs(*allocation.mcs);
    left -= allocation.prbs;
  }
}

void check_grant(const Scenario& scenario, const Network& network, Direction direction, Tti tti, const Grant& grant) {
  const GrantCheck check{direction, tti, grant.user};
  if (grant.user < 0 || grant.user >= std::ssize(network.users))
    check.refuse("names no user. Use 0 to {}.", network.users.size() - 1);
  if (grant.carrier != 0) check.refuse("is on carrier {}, but there is only carrier 0.", grant.carrier);
  const Carrier carrier = make_carrier(scenario.carrier.bandwidth_mhz);
  check.prbs(grant.prbs, carrier.prbs, carrier.rbg_prbs);

  const User& user = network.users[grant.user];
  const Cell& cell = network.cells[user.cell];
  const bool downlink = direction == Direction::downlink;
  check.precoder(grant, carrier, downlink ? cell.ports : 1, downlink ? user.antennas : cell.rx_antennas);
  if (const int only = grant.only_codeword.value_or(0); only < 0 || only >= codeword_count(grant.rank)) {
    check.refuse("sends only codeword {}, which rank {} does not have.", only, grant.rank);
  }
  if (grant.rank > layer_limit(scenario)) {
    check.refuse("has rank {}, but downlink.transmission_mode and users.category allow up to {}.", grant.rank,
                 layer_limit(scenario));
  }
  const BlockRules rules = block_rules(scenario, direction);
  int bits = 0;
  for (int codeword = 0; codeword < max_codewords; ++codeword) {
    if (!grant.sends(codeword)) continue;
    check.mcs(grant.mcs[codeword]);
    bits += transport_block_bits(rules.mcs[grant.mcs[codeword]].tbs_index, grant.prbs.size(),
                                 codeword_layers(grant.rank, codeword));
  }
  if (bits > rules.bits_per_tti) check.refuse("has {} bits, but users.category allows {}.", bits, rules.bits_per_tti);

  constexpr double least_dbm = -100;
  constexpr double rounding_db = 1e-3;
  const double most_dbm = downlink ? cell.power_dbm : scenario.users.power_dbm;
  if (grant.power_dbm && !(*grant.power_dbm >= least_dbm && *grant.power_dbm <= most_dbm + rounding_db)) {
    check.refuse("has {} dBm, but its sender has {} to {} dBm.", *grant.power_dbm, least_dbm, most_dbm);
  }
}

}  // namespace ltemimo

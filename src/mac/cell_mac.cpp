#include "mac/cell_mac.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "lte/transport_block.hpp"
#include "mac/grant_rules.hpp"
#include "mac/schedulers.hpp"

namespace ltemimo {

Tally& Tally::operator+=(const Tally& other) {
  delivered_bits += other.delivered_bits;
  dropped_bits += other.dropped_bits;
  first_transmissions += other.first_transmissions;
  first_failures += other.first_failures;
  used_prbs += other.used_prbs;
  prbs += other.prbs;
  layer_prbs += other.layer_prbs;
  return *this;
}

CellMac::CellMac(const MacContext& context, int cell, std::unique_ptr<LinkKnowledge> knowledge,
                 std::unique_ptr<Scheduler> scheduler)
    : context_{&context},
      cell_{cell},
      users_{context.roster.users_of(cell)},
      knowledge_{std::move(knowledge)},
      own_scheduler_{scheduler != nullptr},
      scheduler_{own_scheduler_
                     ? std::move(scheduler)
                     : make_scheduler(context.settings.scheduler, context.direction, static_cast<int>(users_.size()))},
      members_(users_.size()) {
  const int users_per_prb = context.settings.multi_user ? 2 : 1;
  const std::size_t most_grants = std::min<std::size_t>(users_.size(), users_per_prb * context.carrier.prbs);
  if (context.settings.multi_user) {
    pairing_.emplace(context.direction, context.carrier, context.selector, *knowledge_, context.settings.bler_target,
                     static_cast<int>(users_.size()));
    bidders_.reserve(users_.size());
  }
  for (std::vector<Process>& processes : processes_) processes.reserve(most_grants);
  candidates_.reserve(users_.size());
  allocations_.reserve(most_grants);
  if (context.keep_outcomes) outcomes_.reserve(most_grants);
}

void CellMac::schedule(Tti tti) {
  std::vector<Process>& processes = processes_[tti % fdd_timing.round_trip_ms];
  std::erase_if(processes,
                [](const Process& process) { return std::ranges::none_of(process.blocks, &Block::pending); });
  PrbSet free = knowledge_->data_prbs();
  for (const Process& process : processes) {
    free -= process.grant.prbs;
    members_[process.member].retransmits = true;
  }
  for (Process& process : processes) {
    if (process.partner >= 0 && !members_[process.partner].retransmits) process.partner = -1;
  }
  if (!free.empty() && processes.size() < members_.size()) allocate(tti, free, processes);
  for (Process& process : processes) load(process, tti);

  const auto weight = static_cast<float>(1 / context_->settings.fairness_window_ms);
  for (Member& member : members_) {
    constexpr float least_bits = 1e-6F;
    member.average_bits = std::max(
        member.average_bits + weight * (static_cast<float>(member.granted_bits) - member.average_bits), least_bits);
    member.granted_bits = 0;
    member.retransmits = false;
  }
}

void CellMac::allocate(Tti tti, PrbSet free, std::vector<Process>& processes) {
  candidates_.clear();
  for (int member = 0; member < std::ssize(members_); ++member) {
    if (members_[member].retransmits) continue;
    Candidate& candidate = candidates_.emplace_back(knowledge_->describe(member));
    candidate.user = users_[member];
    candidate.average_bits = members_[member].average_bits;
  }
  const Carrier& carrier = context_->carrier;
  const Opportunity opportunity{context_->direction,  tti,  cell_,      carrier.prbs, carrier.rbg_prbs,
                                carrier.subband_prbs, free, candidates_};
  allocations_.clear();
  scheduler_->schedule(opportunity, allocations_);
  if (own_scheduler_) check_allocations(opportunity, allocations_, context_->rules);

  const std::size_t first_new = processes.size();
  for (const Allocation& allocation : allocations_) {
    const int member = member_of(allocation.user);
    const int rank = knowledge_->rank(member);
    const int mcs = allocation.mcs.value_or(0);
    processes.push_back(
        {.grant = {.user = allocation.user, .prbs = allocation.prbs, .rank = rank, .mcs = {mcs, rank > 1 ? mcs : 0}},
         .member = member,
         .first_tti = static_cast<int>(tti),
         .fixed_mcs = allocation.mcs.has_value()});
  }
  if (pairing_) pair_up(processes, first_new, tti);
}

void CellMac::pair_up(std::vector<Process>& processes, std::size_t first_new, Tti tti) {
  const auto process_of = [&](int member) {
    return std::find_if(processes.begin() + static_cast<std::ptrdiff_t>(first_new), processes.end(),
                        [&](const Process& process) { return process.member == member; });
  };
  bidders_.clear();
  for (const Candidate& candidate : candidates_) {
    const int member = member_of(candidate.user);
    const auto process = process_of(member);
    if (process != processes.end() && process->fixed_mcs) continue;
    bidders_.push_back({member, process == processes.end() ? PrbSet{} : process->grant.prbs, candidate.average_bits,
                        members_[member].outer_loop.offset_log2(), members_[member].paired_loop.offset_log2()});
  }
  pairing_->pair(bidders_);
  for (const Pairing::Bidder& bidder : bidders_) {
    if (bidder.partner < 0) {
      // Or one run of bad luck would keep a user from ever trying again.
      members_[bidder.member].paired_loop.relax(static_cast<float>(1 / context_->settings.fairness_window_ms));
      continue;
    }
    const auto held = process_of(bidder.member);
    Process& process = held != processes.end()
                           ? *held
                           : processes.emplace_back(Process{
                                 .grant = {.user = users_[bidder.member], .rank = knowledge_->rank(bidder.member)},
                                 .member = bidder.member,
                                 .first_tti = static_cast<int>(tti),
                                 .fixed_mcs = false});
    process.grant.prbs = bidder.prbs;
    process.partner = bidder.partner;
  }
}

/// Settles what each codeword carries in `tti`.
void CellMac::load(Process& process, Tti tti) {
  Grant& grant = process.grant;
  const int prbs = grant.prbs.size();
  if (context_->target_sinr_db && tti == process.first_tti)
    knowledge_->power_control(process.member)->command(*context_->target_sinr_db, prbs);
  process.elements = knowledge_->elements(grant.prbs, tti, grant.rank);
  process.prb_power_mw = knowledge_->prb_power_mw(process.member, prbs);
  if (process.partner >= 0 && context_->direction == Direction::downlink) process.prb_power_mw /= 2;
  // A retransmission keeps its rank. If the user has since reported another, its precoder stays too.
  const bool report_applies = knowledge_->rank(process.member) == grant.rank;
  if (report_applies) grant.pmi = knowledge_->pmi(process.member);
  // New data rides only beside a block that the scheduler allocated, or two codewords could hold the PRBs by turns.
  const auto allocated = [&](const Block& block) { return block.pending && block.first_tti == process.first_tti; };
  const bool takes_data = tti == process.first_tti ||
                          (report_applies && !process.fixed_mcs && std::ranges::any_of(process.blocks, allocated));

  grant.only_codeword.reset();
  for (int codeword = 0; codeword < codeword_count(grant.rank); ++codeword) {
    Block& block = process.blocks[codeword];
    if (!block.pending && !takes_data) {
      grant.only_codeword = 1 - codeword;
      continue;
    }
    if (!block.pending) start_block(process, codeword, tti);
    ++block.transmissions;
  }
}

void CellMac::start_block(Process& process, int codeword, Tti tti) {
  Grant& grant = process.grant;
  Member& member = members_[process.member];
  const int layers = codeword_layers(grant.rank, codeword);
  const int prbs = grant.prbs.size();
  const int most_bits = context_->rules.bits_per_tti / codeword_count(grant.rank);
  const int ceiling = context_->selector.ceiling(layers, prbs, process.elements, most_bits);
  int& mcs = grant.mcs[codeword];
  if (!process.fixed_mcs) {
    float offset_log2 = member.outer_loop.offset_log2();
    if (process.partner >= 0) {
      offset_log2 += member.paired_loop.offset_log2() +
                     knowledge_->paired_offset_log2(process.member, process.partner, grant.prbs).value_or(-1);
    }
    const PerModulation expected = knowledge_->expected_information(process.member, grant.prbs, codeword, offset_log2);
    mcs = context_->selector.select(layers, prbs, process.elements, expected, ceiling);
  }
  int bits = format_of(process, codeword).bits;
  for (; bits > most_bits && mcs > 0; bits = format_of(process, codeword).bits) --mcs;  // A scheduler's own choice.
  process.blocks[codeword] = {
      .bits = bits, .first_tti = static_cast<int>(tti), .pending = true, .at_ceiling = mcs == ceiling};
  member.granted_bits += bits;
}

BlockFormat CellMac::format_of(const Process& process, int codeword) const {
  const Grant& grant = process.grant;
  return block_format(context_->rules, grant.mcs[codeword], codeword_layers(grant.rank, codeword), grant.prbs.size(),
                      process.elements);
}

void CellMac::transmit(Tti tti, Transmission* transmissions) const {
  std::fill_n(transmissions, users_.size(), Transmission{});
  for (const Process& process : processes_[tti % fdd_timing.round_trip_ms]) {
    transmissions[process.member] =
        make_transmission(context_->direction, context_->rules, process.grant, process.prb_power_mw);
  }
}

Measurement CellMac::measurement(int member, Tti tti) const {
  return make_measurement(context_->direction, context_->seed, static_cast<int>(tti), users_[member],
                          knowledge_->measured_prb_mw(member), context_->settings.measurement_error_db);
}

void CellMac::feed_back(Tti tti, const Decoded* decoded, const Decoded* cancelled) {
  const bool measured = tti >= context_->first_measured;
  Tally tally;
  PrbSet used;
  outcomes_.clear();
  for (Process& process : processes_[tti % fdd_timing.round_trip_ms]) {
    const std::int64_t delivered_before = tally.delivered_bits;
    std::array<BlockOutcome, max_codewords> blocks{};
    // SIC takes out the first codeword that decodes by itself.
    int taken_out = -1;
    if (context_->settings.receiver == Receiver::mmse_sic && process.grant.sends(0) && process.grant.sends(1)) {
      const auto& information = decoded[process.member].information;
      taken_out = decodes(process, 0, information[0]) ? 0 : decodes(process, 1, information[1]) ? 1 : -1;
    }
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (!process.grant.sends(codeword)) continue;
      blocks[codeword] =
          receive(process, codeword, (taken_out == 1 - codeword ? cancelled : decoded)[process.member], tally);
      blocks[codeword].after_cancellation = taken_out == 1 - codeword;
    }
    used |= process.grant.prbs;

    const std::int64_t prbs = process.grant.prbs.size();
    tally.prbs += prbs;
    tally.layer_prbs += prbs * sent_layers(process.grant);
    const double power_mw = process.prb_power_mw * static_cast<double>(prbs);
    if (measured) {
      UserTally& user = members_[process.member].tally;
      user.delivered_bits += tally.delivered_bits - delivered_before;
      ++user.grants;
      user.full_power_grants += power_mw > 0.9999 * context_->full_power_mw ? 1 : 0;  // But for rounding.
      user.energy_mw_ttis += power_mw;
    }
    if (context_->target_sinr_db)
      knowledge_->power_control(process.member)->observe(decoded[process.member].sinr_linear[0], process.prb_power_mw);
    if (context_->keep_outcomes) {
      outcomes_.push_back({process.grant, cell_, blocks});
      outcomes_.back().grant.power_dbm = to_db(power_mw);
    }
  }
  tally.used_prbs = used.size();
  if (measured) tally_ += tally;
}

/// Whether the block would, with one more transmission of this information.
bool CellMac::decodes(const Process& process, int codeword, float information) const {
  SoftBuffer soft = process.blocks[codeword].soft;
  soft.combine(format_of(process, codeword), information);
  return decodes(process, codeword, soft);
}

bool CellMac::decodes(const Process& process, int codeword, const SoftBuffer& soft) const {
  const double error_probability = soft.error_probability();
  if (error_probability == 0) return true;
  // A block has one draw for all its transmissions: it decodes once its error probability has fallen below that.
  const Purpose purpose =
      context_->direction == Direction::downlink ? Purpose::downlink_decoding : Purpose::uplink_decoding;
  RandomStream random{context_->seed, purpose, process.grant.user * max_codewords + codeword,
                      process.blocks[codeword].first_tti};
  return random.uniform() > error_probability;
}

BlockOutcome CellMac::receive(Process& process, int codeword, const Decoded& decoded, Tally& tally) {
  Block& block = process.blocks[codeword];
  const BlockFormat format = format_of(process, codeword);
  block.soft.combine(format, decoded.information[codeword]);
  const bool success = decodes(process, codeword, block.soft);

  if (block.transmissions == 1) {
    ++tally.first_transmissions;
    tally.first_failures += success ? 0 : 1;
    Member& member = members_[process.member];
    if (!process.fixed_mcs)
      (process.partner < 0 ? member.outer_loop : member.paired_loop)
          .update(context_->settings, block.at_ceiling, success);
  }
  block.pending = !success && block.transmissions < context_->settings.max_transmissions;
  if (!block.pending) (success ? tally.delivered_bits : tally.dropped_bits) += block.bits;
  return {block.bits,        block.transmissions,
          success,           context_->keep_outcomes ? to_db(decoded.sinr_linear[codeword]) : 0,
          format.coded_bits, decoded.information[codeword]};
}

}  // namespace ltemimo

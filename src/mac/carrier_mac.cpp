#include "mac/carrier_mac.hpp"

#include <algorithm>
#include <numeric>

#include "core/pack.hpp"
#include "mac/scheduling/grant_rules.hpp"
#include "mac/scheduling/schedulers.hpp"

namespace ltemimo {

CarrierMac::CarrierMac(const CarrierContext& context, Membership& cell_users, int cell_number,
                       const SchedulerFactory& factory)
    : context_{&context},
      users_{&cell_users},
      cell_{cell_number},
      turns_(shared().frame.processes(shared().direction)) {
  const DirectionSettings& settings = shared().settings;
  const Carrier& carrier = context.drop.size.carrier;
  const auto users = static_cast<int>(cell_users.bearers.size());
  const auto make_knowledge =
      shared().direction == Direction::downlink ? make_downlink_knowledge : make_uplink_knowledge;
  for (int set = 0; set < subframe_sets(shared()); ++set) {
    knowledge_.push_back(make_knowledge(shared(), context.scenario, context.drop.network, cell_));
    if (settings.multi_user)
      pairing_.emplace_back(shared().direction, carrier, context.selector, *knowledge_.back(), settings.bler_target,
                            users);
  }
  const int colour = reuse_colour(context.scenario, cell(), shared().environment.deployment().cell_keys[cell_]);
  for (Zone zone : reuse_zones(context.scenario.coordination, carrier, colour)) {
    zone_prbs_ += (zone.prbs & knowledge_[0]->data_prbs()).size();
    if (shared().direction == Direction::uplink) zone.power_factor = 1;
    std::unique_ptr<Scheduler> own = factory ? factory({shared().seed.drop, cell_, context.number}) : nullptr;
    zones_.push_back({zone, own != nullptr,
                      own ? std::move(own) : make_scheduler(settings, shared().direction, carrier.prbs, users)});
  }
  for (int member = 0; member < users; ++member) admit(member);

  const std::size_t most_grants = std::min(users, (settings.multi_user ? 2 : 1) * carrier.prbs);
  for (Turn& turn : turns_) turn.processes.reserve(most_grants);
  candidates_.reserve(users);
  allocations_.reserve(most_grants);
  if (zones_.size() > 1) zone_candidates_.reserve(users);
  if (settings.multi_user) bidders_.reserve(users);
  if (shared().keep_outcomes) outcomes_.reserve(most_grants);
}

bool CarrierMac::has_own_scheduler() const { return std::ranges::any_of(zones_, &ZoneScheduler::own); }

void CarrierMac::admit(int member) {
  const User& user = context_->drop.network.users[bearer(member).user()];
  members_.emplace(members_.begin() + member);
  follow(member);
  user_numbers_.insert(member, bearer(member).user());
  insert_row(payloads_, member, std::ssize(turns_));
  for (const auto& known : knowledge_) known->admit(member, user);
  for (Turn& turn : turns_) {
    for (Process& process : turn.processes) {
      for (int* index : {&process.member, &process.partner}) *index += *index >= member ? 1 : 0;
    }
  }
}

void CarrierMac::release(int member, Tti now) {
  take_back(member, now);
  members_.erase(members_.begin() + member);
  user_numbers_.erase(member);
  erase_row(payloads_, member, std::ssize(turns_));
  for (const auto& known : knowledge_) known->release(member);
  for (Turn& turn : turns_) {
    for (Process& process : turn.processes) {
      for (int* index : {&process.member, &process.partner})
        *index = *index == member ? -1 : *index - (*index > member ? 1 : 0);
    }
  }
}

void CarrierMac::follow(int member) {
  const int user = bearer(member).user();
  members_[member].at_edge =
      context_->drop.network.users[user].geometry_db < context_->scenario.coordination.edge_geometry_db;
  members_[member].covered = context_->drop.covered[user][shared().direction];
}

void CarrierMac::follow_network(Tti now) {
  for (int member = 0; member < std::ssize(members_); ++member) {
    const User& user = context_->drop.network.users[bearer(member).user()];
    follow(member);
    for (const auto& known : knowledge_) known->follow(member, user);
    if (!cell().on) take_back(member, now);
  }
}

void CarrierMac::prefetch(Wave wave, Tti answered, Tti now) const {
  switch (wave) {
    case Wave::objects:
      return prefetch_each(*this);
    case Wave::users:
      prefetch_each(knowledge_[0], zones_[0], cell().on);
      prefetch_all(std::span{turns_});
      prefetch_all(std::span{users_->bearers});
      prefetch_all(std::span{members_});
      return prefetch_all(user_numbers_.padded());
    case Wave::processes:
      prefetch_each(*knowledge_[0], *zones_[0].scheduler);
      prefetch_all(std::span{turns_[turn_number(answered)].processes});
      return prefetch_all(std::span{turns_[turn_number(now)].processes});
    case Wave::channels:
      return knowledge_[0]->prefetch_links();
    case Wave::candidates:
      prefetch_all(std::span{candidates_});
      return prefetch_all(std::span{allocations_});
  }
}

Muting::Contender CarrierMac::open(Tti now, Tti tti) {
  now_ = now;
  set_ = subframe_set(shared(), tti);
  candidates_.clear();
  free_ = {};
  // A blank subframe holds its retransmissions back for another turn.
  turn_ = cell().on && (set_ == 0 || cell().small) ? &turn_of(tti) : nullptr;
  if (turn_ == nullptr) return {cell_, &free_, {}};

  turn_->tti = tti;
  turn_->acknowledged_at = tti + shared().frame.feedback_ms(shared().direction, tti);
  std::vector<Process>& processes = turn_->processes;
  std::erase_if(processes,
                [](const Process& process) { return std::ranges::none_of(process.blocks, &Block::pending); });
  free_ = knowledge().data_prbs();
  for (const Process& process : processes) {
    free_ -= process.prbs;
    members_[process.member].granted = true;
  }
  for (Process& process : processes) {
    if (process.partner >= 0 && !members_[process.partner].granted) process.partner = -1;
  }
  // The PHICH asks for the uplink's retransmissions, which need no grant.
  grants_left_ = shared().settings.max_grants.value_or(std::numeric_limits<int>::max()) -
                 (shared().direction == Direction::downlink ? static_cast<int>(processes.size()) : 0);
  for (int member = 0; member < std::ssize(members_) && !free_.empty() && grants_left_ > 0; ++member) {
    if (members_[member].granted || !members_[member].covered || bearer(member).queued_bits(now) == 0) continue;
    Candidate& candidate = candidates_.emplace_back();
    knowledge().describe(member, candidate);
    bearer(member).describe(candidate, now);
    candidate.yield = members_[member].yield;
    if (context_->rules.bits_per_tti != unlimited_bits) limit_to_category(candidate);
  }
  return {cell_, &free_, candidates_};
}

/// The table's sizes are coarse, so a few more PRBs than the limit needs may have a block that comes nearer to it.
void CarrierMac::limit_to_category(Candidate& candidate) const {
  candidate.max_bits = context_->rules.bits_per_tti;
  const float needed = std::ceil(prbs_for(candidate, static_cast<float>(candidate.max_bits) / candidate.yield));
  if (needed >= static_cast<float>(candidate.useful_prbs)) return;
  const auto largest_bits = [&](int prbs) {
    int mcs = context_->rules.top_mcs;
    const auto bits = [&] { return context_->selector.block_bits(mcs, codeword_layers(candidate.rank, 0), prbs); };
    while (mcs > 0 && bits() * codeword_count(candidate.rank) > candidate.max_bits) --mcs;
    return bits();
  };
  const auto least = static_cast<int>(needed);
  int best = 0;
  for (int prbs = least, end = candidate.useful_prbs; prbs <= end && (best == 0 || prbs <= least + least / 3); ++prbs) {
    if (shared().direction == Direction::uplink ? legal_uplink_prbs(prbs) != prbs
                                                : prbs % context_->drop.size.carrier.rbg_prbs != 0 && prbs != end)
      continue;
    if (const int bits = largest_bits(prbs); bits > best) {
      best = bits;
      candidate.useful_prbs = prbs;
    }
  }
}

void CarrierMac::schedule() {
  if (turn_ == nullptr) return;
  zones_.size() == 1 ? allocate(zones_[0], free_ & zones_[0].prbs, candidates_) : allocate_zones();
}

void CarrierMac::fill_grants() {
  if (turn_ != nullptr) vectorised([&] { fill_turn(); });
}

void CarrierMac::fill_turn() {
  const auto adapts = [](const Process& process) { return process.takes_data && !process.fixed_mcs; };
  std::array<Forecast, most_grants_in_turn + 1> forecasts;  // Those that do not adapt are handed the next one.
  std::size_t count = 0;
  for (Process& process : turn_->processes) {
    set_up(process);
    if (adapts(process)) forecasts[count++] = {process.member, offset_log2_of(process), &process.prbs, {}};
  }
  knowledge().complete(std::span{forecasts}.first(count));
  count = 0;
  for (Process& process : turn_->processes) {
    fill(process, forecasts[count].information);
    count += adapts(process) ? 1 : 0;
    members_[process.member].granted = false;
  }
}

/// Each zone goes to its own users. While no edge user wants the edge zone, the centre users have that too.
void CarrierMac::allocate_zones() {
  const auto offer = [&](const ZoneScheduler& zone, PrbSet prbs, bool to_edge) {
    zone_candidates_.clear();
    std::ranges::copy_if(candidates_, std::back_inserter(zone_candidates_), [&](const Candidate& candidate) {
      return members_[member_of(candidate.user)].at_edge == to_edge;
    });
    allocate(zone, free_ & prbs, zone_candidates_);
    return !zone_candidates_.empty();
  };
  const bool wanted = offer(zones_[0], zones_[0].prbs, true);
  offer(zones_[1], wanted ? zones_[1].prbs : zones_[1].prbs | zones_[0].prbs, false);
}

void CarrierMac::allocate(const ZoneScheduler& zone, PrbSet free, std::span<const Candidate> candidates) {
  if (free.empty() || candidates.empty() || grants_left_ <= 0) return;
  const Carrier& carrier = context_->drop.size.carrier;
  const Opportunity opportunity{shared().direction,   turn_->tti, cell_,      carrier.prbs,     carrier.rbg_prbs,
                                carrier.subband_prbs, free,       candidates, context_->number, grants_left_};
  allocations_.clear();
  zone.scheduler->schedule(opportunity, allocations_);
  if (zone.own) check_allocations(opportunity, allocations_, context_->rules);
  grants_left_ -= static_cast<int>(allocations_.size());

  const std::size_t first_new = turn_->processes.size();
  for (const Allocation& allocation : allocations_)
    start_process(member_of(allocation.user), allocation.prbs, allocation.mcs, zone);
  if (!pairing_.empty()) pair_up(zone, candidates, first_new);
}

CarrierMac::Process::Process(int of_member, PrbSet on_prbs, int at_rank, Tti tti, std::optional<int> mcs,
                             float zone_power_factor)
    : prbs{on_prbs},
      rank{static_cast<std::uint8_t>(at_rank)},
      fixed_mcs{mcs.has_value()},
      member{of_member},
      first_tti{static_cast<int>(tti)},
      power_factor{zone_power_factor} {
  blocks[0].mcs = mcs.value_or(0);
  blocks[1].mcs = rank > 1 ? mcs.value_or(0) : 0;
}

CarrierMac::Process& CarrierMac::start_process(int member, PrbSet prbs, std::optional<int> mcs, const Zone& zone) {
  members_[member].granted = true;
  knowledge().prefetch_grant(member, prbs.empty() ? 0 : prbs.first());
  return turn_->processes.emplace_back(member, prbs, knowledge().rank(member), turn_->tti, mcs, zone.power_factor);
}

void CarrierMac::pair_up(const ZoneScheduler& zone, std::span<const Candidate> candidates, std::size_t first_new) {
  std::vector<Process>& processes = turn_->processes;
  const auto process_of = [&](int member) {
    return std::find_if(processes.begin() + static_cast<std::ptrdiff_t>(first_new), processes.end(),
                        [&](const Process& process) { return process.member == member; });
  };
  bidders_.clear();
  // Each pair may take one more grant, for a user that the scheduler left out.
  const bool has_room = grants_left_ >= std::ssize(allocations_);
  for (const Candidate& candidate : candidates) {
    const int member = member_of(candidate.user);
    const auto process = process_of(member);
    if (process == processes.end() ? !has_room : process->fixed_mcs) continue;
    bidders_.push_back({member, process == processes.end() ? PrbSet{} : process->prbs, candidate.average_bits_per_tti,
                        members_[member].outer_loop[set_].offset_log2(), members_[member].paired_loop.offset_log2(),
                        static_cast<float>(std::min<std::int64_t>(candidate.queued_bits, candidate.max_bits))});
  }
  pairing_[set_].pair(bidders_);
  for (const Pairing::Bidder& bidder : bidders_) {
    if (bidder.partner < 0) {
      // Or one run of bad luck would keep a user from ever trying again.
      members_[bidder.member].paired_loop.relax(static_cast<float>(1 / shared().settings.fairness_window_ms));
      continue;
    }
    const auto held = process_of(bidder.member);
    grants_left_ -= held == processes.end() ? 1 : 0;
    Process& process = held != processes.end() ? *held : start_process(bidder.member, {}, std::nullopt, zone);
    process.prbs = bidder.prbs;
    process.partner = bidder.partner;
  }
}

/// Settles its resource elements, power and precoder in this turn.
void CarrierMac::set_up(Process& process) {
  const int prbs = process.prb_count = process.prbs.size();
  const bool is_new = turn_->tti == process.first_tti;
  if (context_->target_sinr_db && is_new)
    knowledge().power_control(process.member)->command(*context_->target_sinr_db, prbs);
  process.elements = knowledge().elements(process.prbs, turn_->tti, process.rank);
  process.prb_power_mw = knowledge().prb_power_mw(process.member, prbs) * process.power_factor;
  if (process.partner >= 0 && shared().direction == Direction::downlink) process.prb_power_mw /= 2;
  // A retransmission keeps its rank. If the user has since reported another, its precoder stays too.
  const bool report_applies = knowledge().rank(process.member) == process.rank;
  if (report_applies) process.pmi = knowledge().pmi(process.member);
  // New data rides only beside a block that the scheduler allocated, or two codewords could hold the PRBs by turns.
  const auto allocated = [&](const Block& block) { return block.pending && block.first_tti == process.first_tti; };
  process.takes_data =
      is_new || (report_applies && !process.fixed_mcs && std::ranges::any_of(process.blocks, allocated));
}

/// Of the SINR that it will meet, over what was measured.
float CarrierMac::offset_log2_of(const Process& process) const {
  const Member& member = members_[process.member];
  float offset_log2 = member.outer_loop[set_].offset_log2();
  if (process.partner >= 0) {
    offset_log2 += member.paired_loop.offset_log2() +
                   knowledge().paired_offset_log2(process.member, process.partner, process.prbs).value_or(-1);
  }
  if (process.power_factor != 1) offset_log2 += std::log2(process.power_factor);
  if (context_->muting)
    offset_log2 += context_->muting->offset_log2(bearer(process.member).user(), process.prbs, turn_->tti);
  return offset_log2;
}

/// Settles what each codeword carries.
void CarrierMac::fill(Process& process, const CodewordInformation& expected) {
  int possible_bits = 0;
  for (int codeword = 0; codeword < codeword_count(process.rank); ++codeword) {
    Block& block = process.blocks[codeword];
    if (!block.pending && process.takes_data && bearer(process.member).queued_bits(now_) > 0)
      possible_bits += start_block(process, codeword, expected[codeword]);
    block.sent = block.pending;
    if (block.sent) ++block.transmissions;
  }
  if (turn_->tti == process.first_tti &&
      (bearer(process.member).has_queue() || context_->rules.bits_per_tti != unlimited_bits))
    note_yield(process, possible_bits);
}

/// The outer loop and the limits on the MCS stand between a report and a block.
void CarrierMac::note_yield(const Process& process, int possible_bits) {
  Candidate promise;
  knowledge().describe(process.member, promise);
  if (process.sent_layers() < process.rank || process.prb_count > promise.full_power_prbs) return;
  float promised_bits = 0;
  for (int prb = process.prbs.first(); prb < std::ssize(promise.bits_per_prb); ++prb)
    promised_bits += process.prbs.contains(prb) ? promise.bits_per_prb[prb] : 0;
  // A grant that is too small for a queue costs a TTI, and one that is too large for a category costs PRBs.
  const float most = context_->rules.bits_per_tti == unlimited_bits ? 1 : 2;
  float& yield = members_[process.member].yield;
  yield = std::midpoint(yield, std::min(static_cast<float>(possible_bits) / promised_bits, most));
}

/// The result is the size that the block would have had without a category.
int CarrierMac::start_block(Process& process, int codeword, const PerModulation& expected) {
  const McsSelector& selector = context_->selector;
  Bearer& sender = bearer(process.member);
  const Tti tti = turn_->tti;
  const int layers = process.layers(codeword);
  const int prbs = shared().frame.table_prbs(shared().direction, tti, process.prb_count);
  const int most_bits = context_->rules.bits_per_tti / codeword_count(process.rank);
  const int ceiling = selector.ceiling(layers, prbs, process.elements, most_bits);
  int mcs = process.fixed_mcs ? process.blocks[codeword].mcs
                              : selector.select(layers, prbs, process.elements, expected, ceiling);
  while (selector.block_bits(mcs, layers, prbs) > most_bits && mcs > 0) --mcs;  // A scheduler's own choice.
  const int bits = selector.block_bits(mcs, layers, prbs);
  process.blocks[codeword] = {.bits = bits,
                              .first_tti = static_cast<int>(tti),
                              .mcs = mcs,
                              .table_prbs = static_cast<std::int16_t>(prbs),
                              .pending = true,
                              .at_ceiling = mcs == ceiling};
  const Payload payload = sender.take(bits, now_);
  if (sender.has_queue()) payloads_[payload_index(process.member, *turn_)][codeword] = payload;
  if (mcs < ceiling || process.fixed_mcs || context_->rules.bits_per_tti == unlimited_bits) return bits;
  const int unlimited = selector.ceiling(layers, prbs, process.elements, unlimited_bits);
  return selector.block_bits(selector.select(layers, prbs, process.elements, expected, unlimited), layers, prbs);
}

Grant CarrierMac::grant_of(const Process& process) const {
  const auto& [first, second] = process.blocks;
  Grant grant{bearer(process.member).user(), context_->number, process.prbs, process.rank, process.pmi,
              {first.mcs, second.mcs}};
  if (process.sent_layers() < process.rank) grant.only_codeword = second.sent ? 1 : 0;
  return grant;
}

void CarrierMac::transmit(Tti tti, Transmission* transmissions, int first_row) {
  std::fill_n(transmissions + first_row, members_.size(), Transmission{});
  Turn& turn = turn_of(tti);
  if (turn.tti != tti) return;
  for (Process& process : turn.processes) {
    process.row = first_row + process.member;
    // Made in place: a copy would wait for the stores of its single bytes.
    new (transmissions + process.row)
        Transmission{make_transmission(shared().direction, context_->rules, grant_of(process), process.prb_power_mw)};
  }
}

Measurement CarrierMac::measurement(int member, Tti tti) const {
  // Each carrier has errors of its own.
  return make_measurement(shared().direction, shared().seed.in_round(context_->number), static_cast<int>(tti),
                          bearer(member).user(), knowledge_[0]->measured_prb_mw(member),
                          shared().settings.measurement_error_db.value());
}

}  // namespace ltemimo

// What a `CarrierMac` does with the answers to its jobs.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/pack.hpp"
#include "core/units.hpp"
#include "mac/carrier_mac.hpp"

namespace ltemimo {

Tally& Tally::operator+=(const Tally& other) {
  delivered_bits += other.delivered_bits;
  used_prbs += other.used_prbs;
  open_prbs += other.open_prbs;
  for (std::size_t i = 0; i < rank_prbs.size(); ++i) rank_prbs[i] += other.rank_prbs[i];
  for (std::size_t i = 0; i < by_mcs.size(); ++i)
    by_mcs[i] = {by_mcs[i].blocks + other.by_mcs[i].blocks, by_mcs[i].failures + other.by_mcs[i].failures};
  return *this;
}

void CarrierMac::learn(int user, Tti tti, const JobOutput& output, int index) {
  const int member = member_of(user);
  if (user_numbers_.padded()[member] != user) return;
  knowledge_[subframe_set(shared(), tti)]->learn(member, output, index);
  if (context_->muting && subframe_set(shared(), tti) == 0) context_->muting->note_report(user, tti);
}

void CarrierMac::feed_back(Tti tti, const JobOutput& output) {
  outcomes_.clear();
  Turn& turn = turn_of(tti);
  if (turn.tti == tti) vectorised([&] { receive_turn(turn, output); });
}

void CarrierMac::receive_turn(Turn& turn, const JobOutput& output) {
  const bool measured = turn.tti >= shared().first_measured;
  PrbSet used;
  for (Process& process : turn.processes) {
    const Decoded& decoded = output.decoded[process.row];
    // SIC takes out the first codeword that decodes by itself.
    int taken_out = -1;
    if (shared().settings.receiver == Receiver::mmse_sic && process.blocks[0].sent && process.blocks[1].sent)
      taken_out = decodes(process, 0, decoded.information[0])   ? 0
                  : decodes(process, 1, decoded.information[1]) ? 1
                                                                : -1;
    std::array<bool, max_codewords> success{};
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (!process.blocks[codeword].sent) continue;
      const Decoded& heard = taken_out == 1 - codeword ? output.cancelled[process.row] : decoded;
      success[codeword] = receive(turn, process, codeword, heard.information[codeword]);
    }
    used |= process.prbs;
    if (measured) count_grant(process);
    if (context_->target_sinr_db)
      knowledge_[0]->power_control(process.member)->observe(decoded.sinr_linear[0], process.prb_power_mw);
    if (shared().keep_outcomes) keep_outcome(process, output, success, taken_out);
  }
  if (measured) {
    tally_.used_prbs += used.size();
    tally_.open_prbs += zone_prbs_;
  }
  constexpr float memory_ttis = 200;
  const float use = static_cast<float>(used.size()) / static_cast<float>(context_->drop.size.carrier.prbs);
  load_ = std::lerp(load_, std::max(use, 1e-6F), 1 / memory_ttis);  // Never as small as a subnormal number.
}

void CarrierMac::count_grant(const Process& process) {
  tally_.rank_prbs[process.sent_layers() - 1] += process.prb_count;
  UserTally& user = bearer(process.member).tally();
  ++user.grants;
  user.full_power_grants += process.power_mw() > 0.9999 * context_->full_power_mw ? 1 : 0;  // But for rounding.
  user.energy_mw_ttis += process.power_mw();
}

void CarrierMac::keep_outcome(const Process& process, const JobOutput& output, std::array<bool, max_codewords> decoded,
                              int taken_out) {
  GrantOutcome& outcome = outcomes_.emplace_back(GrantOutcome{grant_of(process), cell_, {}});
  outcome.grant.power_dbm = to_db(process.power_mw());
  for (int codeword = 0; codeword < max_codewords; ++codeword) {
    const Block& block = process.blocks[codeword];
    if (!block.sent) continue;
    const bool cancelled = taken_out == 1 - codeword;
    const Decoded& heard = (cancelled ? output.cancelled : output.decoded)[process.row];
    outcome.blocks[codeword] = {block.bits,
                                block.transmissions,
                                decoded[codeword],
                                to_db(heard.sinr_linear[codeword]),
                                coded_bits_of(process, codeword),
                                heard.information[codeword],
                                cancelled};
  }
}

void CarrierMac::acknowledge(Tti now) {
  for (Turn& turn : turns_) {
    if (turn.acknowledged_at != now) continue;
    for (Process& process : turn.processes) {
      Member& member = members_[process.member];
      Olla& loop = process.partner < 0 ? member.outer_loop[subframe_set(shared(), turn.tti)] : member.paired_loop;
      for (Block& block : process.blocks) loop.move(std::exchange(block.lesson_db, 0));
    }
  }
}

int CarrierMac::coded_bits_of(const Process& process, int codeword) const {
  return coded_bits(context_->rules.mcs[process.blocks[codeword].mcs], process.layers(codeword), process.elements);
}

Payload CarrierMac::payload_of(const Turn& turn, const Process& process, int codeword) const {
  if (!bearer(process.member).has_queue()) return Payload::filling(process.blocks[codeword].bits);
  return payloads_[payload_index(process.member, turn)][codeword];
}

/// Whether the block would, with one more transmission of this information.
bool CarrierMac::decodes(const Process& process, int codeword, float information) const {
  const Block& block = process.blocks[codeword];
  Received received = block.received;
  received.add(coded_bits_of(process, codeword), information);
  // A block has one draw for all its transmissions: it decodes once its error probability has fallen below that.
  return context_->selector.decodes(block.mcs, process.layers(codeword), block.table_prbs, received, [&] {
    const Purpose purpose =
        shared().direction == Direction::downlink ? Purpose::downlink_decoding : Purpose::uplink_decoding;
    const int entity = bearer(process.member).user() * max_codewords + codeword;
    return RandomStream{shared().seed.in_round(context_->number), purpose, entity, block.first_tti}.uniform();
  });
}

/// The result is whether it decoded.
bool CarrierMac::receive(const Turn& turn, Process& process, int codeword, float information) {
  Block& block = process.blocks[codeword];
  const bool success = decodes(process, codeword, information);
  block.received.add(coded_bits_of(process, codeword), information);

  const Tti tti = turn.tti;
  const bool measured = tti >= shared().first_measured;
  if (block.transmissions == 1 && !process.fixed_mcs)
    block.lesson_db = Olla::step_db(shared().settings, block.at_ceiling, success);
  if (block.transmissions == 1 && measured) {
    McsCount& count = tally_.by_mcs[block.mcs];
    ++count.blocks;
    count.failures += success ? 0 : 1;
  }
  block.pending = !success && block.transmissions < shared().settings.max_transmissions;
  if (block.pending) return false;
  const Payload payload = payload_of(turn, process, codeword);
  if (success) {
    if (measured) tally_.delivered_bits += payload.bits();
    bearer(process.member).deliver(payload, tti, users_->packets);
  } else {
    const Tti known_at = tti + shared().frame.feedback_ms(shared().direction, tti);
    bearer(process.member).give_up(payload, tti, known_at, false, users_->packets);
  }
  return success;
}

/// Ends the member's processes, also those whose feedback is still under way.
void CarrierMac::take_back(int member, Tti now) {
  for (Turn& turn : turns_) {
    std::erase_if(turn.processes, [&](const Process& process) {
      if (process.member != member) return false;
      for (int codeword = 0; codeword < max_codewords; ++codeword) {
        if (process.blocks[codeword].pending)
          bearer(member).give_up(payload_of(turn, process, codeword), now, now, true, users_->packets);
      }
      return true;
    });
  }
}

std::int64_t CarrierMac::bits_in_harq() const {
  std::int64_t bits = 0;
  for (const Turn& turn : turns_) {
    for (const Process& process : turn.processes) {
      for (int codeword = 0; codeword < max_codewords; ++codeword)
        bits += process.blocks[codeword].pending ? payload_of(turn, process, codeword).bits() : 0;
    }
  }
  return bits;
}

}  // namespace ltemimo

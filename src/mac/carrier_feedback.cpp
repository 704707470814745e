// What a `CarrierMac` does with the answers to its jobs.

#include <algorithm>
#include <cmath>

#include "core/units.hpp"
#include "lte/transport_block.hpp"
#include "mac/carrier_mac.hpp"

namespace ltemimo {

Tally& Tally::operator+=(const Tally& other) {
  delivered_bits += other.delivered_bits;
  used_prbs += other.used_prbs;
  for (std::size_t i = 0; i < rank_prbs.size(); ++i) rank_prbs[i] += other.rank_prbs[i];
  for (std::size_t i = 0; i < by_mcs.size(); ++i)
    by_mcs[i] = {by_mcs[i].blocks + other.by_mcs[i].blocks, by_mcs[i].failures + other.by_mcs[i].failures};
  return *this;
}

void CarrierMac::learn(int member, Tti tti, const JobOutput& output, int index) {
  knowledge_[subframe_set(shared(), tti)]->learn(member, output, index);
  if (context_->muting && subframe_set(shared(), tti) == 0) context_->muting->note_report(bearer(member).user(), tti);
}

void CarrierMac::feed_back(Tti tti, const JobOutput& output) {
  outcomes_.clear();
  Turn& turn = turn_of(tti);
  if (turn.tti != tti) return;
  const bool measured = tti >= shared().first_measured;
  PrbSet used;
  for (Process& process : turn.processes) {
    const Decoded& decoded = output.decoded[process.seat];
    std::array<BlockOutcome, max_codewords> blocks{};
    // SIC takes out the first codeword that decodes by itself.
    int taken_out = -1;
    if (shared().settings.receiver == Receiver::mmse_sic && process.grant.sends(0) && process.grant.sends(1))
      taken_out = decodes(process, 0, decoded.information[0])   ? 0
                  : decodes(process, 1, decoded.information[1]) ? 1
                                                                : -1;
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (!process.grant.sends(codeword)) continue;
      const bool cancelled = taken_out == 1 - codeword;
      blocks[codeword] = receive(process, codeword, cancelled ? output.cancelled[process.seat] : decoded, tti);
      blocks[codeword].after_cancellation = cancelled;
    }
    used |= process.grant.prbs;

    const std::int64_t prbs = process.grant.prbs.size();
    const double power_mw = process.prb_power_mw * static_cast<double>(prbs);
    if (measured) {
      tally_.rank_prbs[sent_layers(process.grant) - 1] += prbs;
      UserTally& user = bearer(process.member).tally();
      ++user.grants;
      user.full_power_grants += power_mw > 0.9999 * context_->full_power_mw ? 1 : 0;  // But for rounding.
      user.energy_mw_ttis += power_mw;
    }
    if (context_->target_sinr_db)
      knowledge_[0]->power_control(process.member)->observe(decoded.sinr_linear[0], process.prb_power_mw);
    if (shared().keep_outcomes) {
      outcomes_.push_back({process.grant, cell_, blocks});
      outcomes_.back().grant.power_dbm = to_db(power_mw);
    }
  }
  if (measured) tally_.used_prbs += used.size();
  constexpr float memory_ttis = 200;
  const float use = static_cast<float>(used.size()) / static_cast<float>(context_->drop.size.carrier.prbs);
  load_ = std::lerp(load_, std::max(use, 1e-6F), 1 / memory_ttis);  // Never as small as a subnormal number.
}

void CarrierMac::acknowledge(Tti now) {
  for (Turn& turn : turns_) {
    if (turn.acknowledged_at != now) continue;
    for (Process& process : turn.processes) {
      Member& member = members_[process.member];
      OuterLoop& loop = process.partner < 0 ? member.outer_loop[subframe_set(shared(), turn.tti)] : member.paired_loop;
      for (Block& block : process.blocks) {
        if (block.lesson) loop.update(shared().settings, block.at_ceiling, *block.lesson);
        block.lesson.reset();
      }
    }
  }
}

/// Whether the block would, with one more transmission of this information.
bool CarrierMac::decodes(const Process& process, int codeword, float information) const {
  SoftBuffer soft = process.blocks[codeword].soft;
  soft.combine(format_of(process, codeword), information);
  return decodes(process, codeword, soft);
}

bool CarrierMac::decodes(const Process& process, int codeword, const SoftBuffer& soft) const {
  const double error_probability = soft.error_probability();
  if (error_probability == 0) return true;
  // A block has one draw for all its transmissions: it decodes once its error probability has fallen below that.
  const Purpose purpose =
      shared().direction == Direction::downlink ? Purpose::downlink_decoding : Purpose::uplink_decoding;
  RandomStream random{shared().seed.in_round(context_->number), purpose, process.grant.user * max_codewords + codeword,
                      process.blocks[codeword].first_tti};
  return random.uniform() > error_probability;
}

BlockOutcome CarrierMac::receive(Process& process, int codeword, const Decoded& decoded, Tti tti) {
  Block& block = process.blocks[codeword];
  const BlockFormat format = format_of(process, codeword);
  block.soft.combine(format, decoded.information[codeword]);
  const bool success = decodes(process, codeword, block.soft);

  const bool measured = tti >= shared().first_measured;
  if (block.transmissions == 1 && !process.fixed_mcs) block.lesson = success;
  if (block.transmissions == 1 && measured) {
    McsCount& count = tally_.by_mcs[process.grant.mcs[codeword]];
    ++count.blocks;
    count.failures += success ? 0 : 1;
  }
  block.pending = !success && block.transmissions < shared().settings.max_transmissions;
  if (success) {
    if (measured) tally_.delivered_bits += block.payload.bits();
    bearer(process.member).deliver(block.payload, tti, users_->packets);
  } else if (!block.pending) {
    const Tti known_at = tti + shared().frame.feedback_ms(shared().direction, tti);
    bearer(process.member).give_up(block.payload, tti, known_at, false, users_->packets);
  }
  return {block.bits,        block.transmissions,
          success,           shared().keep_outcomes ? to_db(decoded.sinr_linear[codeword]) : 0,
          format.coded_bits, decoded.information[codeword]};
}

/// Ends the member's processes, also those whose feedback is still under way.
void CarrierMac::take_back(int member, Tti now) {
  for (Turn& turn : turns_) {
    std::erase_if(turn.processes, [&](const Process& process) {
      if (process.member != member) return false;
      for (const Block& block : process.blocks) {
        if (block.pending) bearer(member).give_up(block.payload, now, now, true, users_->packets);
      }
      return true;
    });
  }
}

std::int64_t CarrierMac::bits_in_harq() const {
  std::int64_t bits = 0;
  for (const Turn& turn : turns_) {
    for (const Process& process : turn.processes) {
      for (const Block& block : process.blocks) bits += block.pending ? block.payload.bits() : 0;
    }
  }
  return bits;
}

}  // namespace ltemimo

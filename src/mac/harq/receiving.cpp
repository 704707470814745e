#include "mac/harq/receiving.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/pack.hpp"
#include "mac/harq/harq_entity.hpp"

namespace ltemimo {
namespace {

class BlockReceiver {
 public:
  BlockReceiver(const CellView& cell, const HarqEntity& harq, const JobOutput& output)
      : cell_{cell},
        mac_{cell.mac},
        harq_{harq},
        output_{output},
        tti_{harq.set().tti},
        measured_{tti_ >= mac_.scenario.run.warmup_ms},
        own_{cell.state.cells[cell.id]} {}

  void receive_all() const {
    PrbSet used;
    for (const UeSlot slot : harq_.in_use()) {
      receive(slot);
      used |= harq_.sender(slot).prbs;
    }
    harq_.set().received = true;
    if (measured_) {
      own_.tally.used_prbs += used.size();
      own_.tally.open_prbs += cell_.params.zone_prbs;
    }
    constexpr float memory_ttis = 200;
    const float use = static_cast<float>(used.size()) / static_cast<float>(cell_.carrier.carrier.prbs);
    own_.load = std::lerp(own_.load, std::max(use, 1e-6F), 1 / memory_ttis);  // Never as small as a subnormal number.
  }

 private:
  void receive(UeSlot slot) const {
    const HarqSender& process = harq_.sender(slot);
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      // New data is indicated.
      if (process.blocks[codeword].transmissions == 1) harq_.receiver(slot).soft_buffer[codeword] = {};
    }
    const Decoded& decoded = output_.decoded[process.job_row];
    // SIC takes out the first codeword that decodes by itself.
    int taken_out = -1;
    if (mac_.settings.receiver == Receiver::mmse_sic && process.blocks[0].pending && process.blocks[1].pending)
      taken_out = decodes(slot, 0, decoded.information[0]) ? 0 : decodes(slot, 1, decoded.information[1]) ? 1 : -1;
    std::array<bool, max_codewords> success{};
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      if (process.blocks[codeword].pending)
        success[codeword] = combine(slot, codeword, heard(process, codeword, taken_out).information[codeword]);
    }
    if (measured_) count_grant(slot, process);
    if (mac_.target_sinr) cell_.state.power_control[slot].observe(decoded.sinr_linear[0], process.prb_power_mw);
    if (cell_.bearers.keep_outcomes) keep_outcome(slot, success, taken_out);
  }

  [[nodiscard]] const Decoded& heard(const HarqSender& process, int codeword, int taken_out) const {
    return (taken_out == 1 - codeword ? output_.cancelled : output_.decoded)[process.job_row];
  }

  [[nodiscard]] int coded_bits_of(const HarqSender& process, int codeword) const {
    return coded_bits(mac_.rules.mcs[process.blocks[codeword].mcs], process.layers(codeword), process.elements);
  }

  /// Whether the block would, with one more transmission of this information.
  [[nodiscard]] bool decodes(UeSlot slot, int codeword, float information) const {
    const HarqSender& process = harq_.sender(slot);
    const TransportBlock& block = process.blocks[codeword];
    Received received = harq_.receiver(slot).soft_buffer[codeword];
    received.add(coded_bits_of(process, codeword), information);
    // A block has one draw for all its transmissions: it decodes once its error probability has fallen below that.
    return cell_.carrier.mcs_selector.decodes(block.mcs, process.layers(codeword), block.table_prbs, received, [&] {
      const Purpose purpose = mac_.downlink() ? Purpose::downlink_decoding : Purpose::uplink_decoding;
      const int entity = cell_.bearer(slot).ue() * max_codewords + codeword;
      return RandomStream{mac_.drop->seed.in_round(cell_.carrier.id), purpose, entity, block.first_tti}.uniform();
    });
  }

  /// Adds a transmission to the soft buffer. The result is whether the block decoded.
  [[nodiscard]] bool combine(UeSlot slot, int codeword, float information) const {
    const HarqSender& process = harq_.sender(slot);
    const TransportBlock& block = process.blocks[codeword];
    HarqReceiver& receiver = harq_.receiver(slot);
    const bool success = decodes(slot, codeword, information);
    receiver.soft_buffer[codeword].add(coded_bits_of(process, codeword), information);

    if (block.transmissions == 1 && !process.fixed_mcs)
      receiver.olla_step_db[codeword] = Olla::step_db(mac_.settings, block.at_ceiling, success);
    if (block.transmissions == 1 && measured_) {
      McsCount& count = own_.tally.by_mcs[block.mcs];
      ++count.blocks;
      count.failures += success ? 0 : 1;
    }
    receiver.ended[codeword] = success || block.transmissions >= mac_.settings.max_transmissions;
    if (!receiver.ended[codeword]) return false;
    const Payload payload = harq_.payload(slot, codeword);
    if (success) {
      if (measured_) own_.tally.delivered_bits += payload.bits();
      cell_.bearer(slot).deliver(payload, tti_);
    } else {
      cell_.bearer(slot).give_up(payload, tti_, harq_.set().acknowledged_at, false);
    }
    return success;
  }

  void count_grant(UeSlot slot, const HarqSender& process) const {
    own_.tally.rank_prbs[process.sent_layers() - 1] += process.prb_count;
    UserTally& user = cell_.bearer(slot).tally();
    ++user.grants;
    user.full_power_grants += process.power_mw() > 0.9999 * mac_.full_power_mw ? 1 : 0;  // But for rounding.
    user.energy_mw_ttis += process.power_mw();
  }

  void keep_outcome(UeSlot slot, std::array<bool, max_codewords> decoded, int taken_out) const {
    const HarqSender& process = harq_.sender(slot);
    GrantOutcome& outcome = cell_.state.outcomes[cell_.id].emplace_back(GrantOutcome{harq_.grant(slot), cell_.id, {}});
    outcome.grant.power_dbm = to_db(process.power_mw());
    for (int codeword = 0; codeword < max_codewords; ++codeword) {
      const TransportBlock& block = process.blocks[codeword];
      if (!block.pending) continue;
      const Decoded& own = heard(process, codeword, taken_out);
      outcome.blocks[codeword] = {block.bits,
                                  block.transmissions,
                                  decoded[codeword],
                                  to_db(own.sinr_linear[codeword]),
                                  coded_bits_of(process, codeword),
                                  own.information[codeword],
                                  taken_out == 1 - codeword};
    }
  }

  const CellView& cell_;
  const MacParams& mac_;
  const HarqEntity& harq_;
  const JobOutput& output_;
  Tti tti_;
  bool measured_;
  CellOnCarrier& own_;
};

}  // namespace

void receive_blocks(const CellView& cell, Tti tti, const JobOutput& output) {
  const HarqEntity harq = HarqEntity::of(cell, tti);
  if (harq.set().tti == tti) vectorised([&] { BlockReceiver{cell, harq, output}.receive_all(); });
}

void acknowledge(const CellView& cell, Tti now) {
  const std::span<const HarqProcessSet> sets = cell.state.harq.sets[cell.id];
  for (int number = 0; number < std::ssize(sets); ++number) {
    if (sets[number].acknowledged_at != now) continue;
    LTEMIMO_EXPECT(sets[number].received);
    const HarqEntity harq{cell, number};
    const int subframe_set = cell.mac.subframe_set(sets[number].tti);
    for (const UeSlot slot : harq.in_use()) {
      UeOnCarrier& ue = cell.state.ues[slot];
      Olla& olla = harq.sender(slot).partner.exists() ? ue.paired_olla : ue.olla[subframe_set];
      for (float& step_db : harq.receiver(slot).olla_step_db) olla.move(std::exchange(step_db, 0));
    }
  }
}

}  // namespace ltemimo

#include "mac/harq/sending.hpp"

#include <algorithm>
#include <numeric>

#include "core/pack.hpp"
#include "mac/harq/harq_entity.hpp"
#include "mac/link_adaptation/csi_store.hpp"
#include "mac/scheduling/muting.hpp"

namespace ltemimo {
namespace {

class GrantFiller {
 public:
  GrantFiller(const CellView& cell, Tti now, Tti tti)
      : cell_{cell},
        mac_{cell.mac},
        now_{now},
        tti_{tti},
        set_{mac_.subframe_set(tti)},
        harq_{HarqEntity::of(cell, tti)},
        csi_{cell, set_} {}

  void fill_all() const {
    const auto adapts = [](const HarqSender& process) { return process.takes_data && !process.fixed_mcs; };
    std::array<Forecast, most_forecasts + 1> forecasts;  // Those that do not adapt are handed the next one.
    std::size_t count = 0;
    for (const UeSlot& slot : harq_.in_use()) {
      HarqSender& process = harq_.sender(slot);
      set_up(slot, process);
      if (adapts(process)) forecasts[count++] = {&slot, offset_log2_of(slot, process), &process.prbs, {}};
    }
    csi_.complete(std::span{forecasts}.first(count));
    count = 0;
    for (const UeSlot slot : harq_.in_use()) {
      HarqSender& process = harq_.sender(slot);
      fill(slot, process, forecasts[count].information);
      count += adapts(process) ? 1 : 0;
      cell_.state.ues[slot].granted = false;
    }
  }

 private:
  [[nodiscard]] int elements_of(const HarqSender& process) const {
    if (mac_.downlink())
      return mac_.frame.downlink_elements(cell_.params.overhead, cell_.carrier.carrier, process.prbs, tti_,
                                          process.rank);
    const int period_ms = mac_.scenario.uplink.sounding_period_ms;
    const Tti since_srs_due_ms = (tti_ + period_ms - cell_.params.sounding_phase) % period_ms;
    return process.prb_count * pusch_elements_per_prb(since_srs_due_ms < mac_.measuring_gap_ms(tti_));
  }

  /// Settles its resource elements, power and precoder in this TTI.
  void set_up(UeSlot slot, HarqSender& process) const {
    const int prbs = process.prb_count = process.prbs.size();
    const bool is_new = tti_ == process.first_tti;
    if (mac_.target_sinr && is_new) cell_.state.power_control[slot].command(*mac_.target_sinr, prbs);
    process.elements = elements_of(process);
    process.prb_power_mw = cell_.prb_power_mw(slot, prbs) * process.power_factor;
    if (process.partner.exists() && mac_.downlink()) process.prb_power_mw /= 2;
    // A retransmission keeps its rank. If the user has since reported another, its precoder stays too.
    const bool report_applies = csi_.rank(slot) == process.rank;
    if (report_applies) process.pmi = csi_.pmi(slot);
    // New data rides only beside a block that the scheduler allocated, or two codewords could hold the PRBs by turns.
    const auto allocated = [&](const TransportBlock& block) {
      return block.pending && block.first_tti == process.first_tti;
    };
    process.takes_data =
        is_new || (report_applies && !process.fixed_mcs && std::ranges::any_of(process.blocks, allocated));
  }

  /// Of the SINR that it will meet, over what was measured.
  [[nodiscard]] float offset_log2_of(UeSlot slot, const HarqSender& process) const {
    const UeOnCarrier& ue = cell_.state.ues[slot];
    float offset_log2 = ue.olla[set_].offset_log2();
    if (process.partner.exists())
      offset_log2 +=
          ue.paired_olla.offset_log2() + csi_.paired_offset_log2(slot, process.partner, process.prbs).value_or(-1);
    if (process.power_factor != 1) offset_log2 += std::log2(process.power_factor);
    if (mac_.mutes) offset_log2 += Muting{cell_}.offset_log2(cell_.bearer(slot).ue(), process.prbs, tti_);
    return offset_log2;
  }

  /// Settles what each codeword carries.
  void fill(UeSlot slot, HarqSender& process, const CodewordInformation& expected) const {
    const Bearer bearer = cell_.bearer(slot);
    int possible_bits = 0;
    for (int codeword = 0; codeword < codeword_count(process.rank); ++codeword) {
      TransportBlock& block = process.blocks[codeword];
      if (!block.pending && process.takes_data && bearer.queued_bits(now_) > 0)
        possible_bits += start_block(slot, process, codeword, expected[codeword]);
      if (block.pending) ++block.transmissions;
    }
    LTEMIMO_ENSURE(process.sent_layers() > 0);
    if (tti_ == process.first_tti && (bearer.has_queue() || mac_.rules.bits_per_tti != unlimited_bits))
      note_yield(slot, process, possible_bits);
  }

  /// The OLLA and the limits on the MCS stand between a report and a block.
  void note_yield(UeSlot slot, const HarqSender& process, int possible_bits) const {
    Candidate promise;
    csi_.describe(slot, promise);
    if (process.sent_layers() < process.rank || process.prb_count > promise.full_power_prbs) return;
    float promised_bits = 0;
    for (int prb = process.prbs.first(); prb < std::ssize(promise.bits_per_prb); ++prb)
      promised_bits += process.prbs.contains(prb) ? promise.bits_per_prb[prb] : 0;
    // A grant that is too small for a queue costs a TTI, and one that is too large for a category costs PRBs.
    const float most = mac_.rules.bits_per_tti == unlimited_bits ? 1 : 2;
    float& yield = cell_.state.ues[slot].yield;
    yield = std::midpoint(yield, std::min(static_cast<float>(possible_bits) / promised_bits, most));
  }

  /// The result is the size that the block would have had without a category.
  int start_block(UeSlot slot, HarqSender& process, int codeword, const PerModulation& expected) const {
    const McsSelector& selector = cell_.carrier.mcs_selector;
    const int layers = process.layers(codeword);
    const int prbs = mac_.frame.table_prbs(mac_.direction, tti_, process.prb_count);
    const int most_bits = mac_.rules.bits_per_tti / codeword_count(process.rank);
    const int ceiling = selector.ceiling(layers, prbs, process.elements, most_bits);
    int mcs = process.fixed_mcs ? process.blocks[codeword].mcs
                                : selector.select(layers, prbs, process.elements, expected, ceiling);
    while (selector.block_bits(mcs, layers, prbs) > most_bits && mcs > 0) --mcs;  // A scheduler's own choice.
    const int bits = selector.block_bits(mcs, layers, prbs);
    process.blocks[codeword] = {.bits = bits,
                                .first_tti = static_cast<int>(tti_),
                                .mcs = static_cast<std::uint8_t>(mcs),
                                .table_prbs = static_cast<std::uint8_t>(prbs),
                                .pending = true,
                                .at_ceiling = mcs == ceiling};
    harq_.keep_payload(slot, codeword, cell_.bearer(slot).take(bits, now_));
    if (mcs < ceiling || process.fixed_mcs || mac_.rules.bits_per_tti == unlimited_bits) return bits;
    const int unlimited = selector.ceiling(layers, prbs, process.elements, unlimited_bits);
    return selector.block_bits(selector.select(layers, prbs, process.elements, expected, unlimited), layers, prbs);
  }

  const CellView& cell_;
  const MacParams& mac_;
  Tti now_;
  Tti tti_;
  int set_;
  HarqEntity harq_;
  CsiStore csi_;
};

}  // namespace

void fill_grants(const CellView& cell, Tti now, Tti tti) {
  vectorised([&] { GrantFiller{cell, now, tti}.fill_all(); });
}

void write_transmissions(const CellView& cell, Tti tti, Transmission* transmissions) {
  std::fill_n(transmissions + cell.first_row, cell.served.size(), Transmission{});
  const HarqEntity harq = HarqEntity::of(cell, tti);
  if (harq.set().tti != tti) return;
  for (const UeSlot slot : harq.in_use()) {
    HarqSender& process = harq.sender(slot);
    process.job_row = cell.state.ues[slot].job_row;
    // Made in place: a copy would wait for the stores of its single bytes.
    new (transmissions + process.job_row)
        Transmission{make_transmission(cell.mac.direction, cell.mac.rules, harq.grant(slot), process.prb_power_mw)};
  }
}

}  // namespace ltemimo

#include "link/episode.hpp"

#include <algorithm>

#include "link/case_fields.hpp"

namespace ltemimo::chain {
namespace {

constexpr int episode_turns = 20;

}  // namespace

Episode::Episode(const LinkFormat& format, int index) : format_{&format}, index_{index} { skip_empty_subframes(); }

int Episode::tti_of(int turn) const {
  return max_pmi_delay_ms + (index_ + 1) % subframes_per_frame + turn * format_->link_case().harq.round_trip_ms;
}

int Episode::planned_subframes() const {
  int count = 0;
  for (int turn = 0; turn < episode_turns; ++turn) count += format_->carries_data(tti_of(turn)) ? 1 : 0;
  return count;
}

bool Episode::done() const {
  return turn_ >= episode_turns &&
         std::ranges::none_of(blocks_, [](const Block& block) { return block.counts && block.transmissions > 0; });
}

void Episode::skip_empty_subframes() {
  while (!done() && !format_->carries_data(tti_of(turn_))) ++turn_;
}

/// Whether the report that the next data needs is of a subframe that was not sent, and must now be, with pilots alone.
bool Episode::must_listen() const {
  return format_->closed_loop() && reported_tti_ != tti_of(turn_) - format_->pmi_delay_ms();
}

Subframe Episode::send(BlockWriter& writer, const Scrambling& scrambling, int soft_at, int soft_bytes) {
  const LinkCase& link_case = format_->link_case();
  const int tti = tti_of(turn_);
  if (must_listen()) return {index_, tti - format_->pmi_delay_ms(), 0, {}, {}};
  Subframe subframe{index_, tti, format_->elements(tti), {}, pmi_};
  for (int codeword = 0; codeword < format_->codewords(); ++codeword) {
    Block& block = blocks_[codeword];
    if (block.transmissions == 0) block = {format_->block_bits(tti, codeword), tti, 0, turn_ < episode_turns};
    const CodewordFormat sent = format_->codeword(tti, codeword, block.transmissions);
    const int coded_at = writer.add(block.bits, {{link_case.seed}, index_, block.first_tti * max_codewords + codeword},
                                    {&sent, 1}, {{soft_at + codeword * soft_bytes, block.transmissions > 0}});
    subframe.codewords[codeword] = {coded_at,
                                    scrambling.start(tti, codeword),
                                    sent.bits_per_symbol,
                                    codeword_layers(link_case.signal.layers, codeword),
                                    format_->uplink() ? subframe.elements / uplink_data_symbols : 0,
                                    uplink_data_symbols};
  }
  return subframe;
}

int Episode::receive(const SubbandPmis& report, const BlockResult* results) {
  const LinkCase& link_case = format_->link_case();
  const int tti = tti_of(turn_);
  const bool listened = must_listen();
  pmi_ = report;
  reported_tti_ = tti - (listened ? format_->pmi_delay_ms() : 0);
  if (listened) return 0;
  for (int codeword = 0; codeword < format_->codewords(); ++codeword) {
    Block& block = blocks_[codeword];
    const BlockResult& result = results[codeword];
    const bool settled = ++block.transmissions == link_case.harq.max_transmissions || result.crc_holds;
    if (block.counts) {
      if (block.transmissions == 1) {
        tally_.block_errors.add(result.correct() ? 0 : 1, 1);
        tally_.bit_errors.add(result.bit_errors, block.bits);
      }
      if (settled) tally_.lost_blocks.add(result.correct() ? 0 : 1, 1);
      tally_.uncoded_errors.add(result.raw_half_errors / 2.0, format_->codeword(tti, codeword).coded_bits);
      tally_.delivered_bits.add(result.correct() ? block.bits : 0, format_->block_bits(tti, codeword));
      tally_.iterations.add(result.iterations, 1);
    }
    if (settled) block.transmissions = 0;
  }
  ++tally_.subframes;
  ++turn_;
  skip_empty_subframes();
  return format_->codewords();
}

}  // namespace ltemimo::chain

#include "link/trials.hpp"

#include <algorithm>
#include <utility>

#include "link/program.hpp"

namespace ltemimo::chain {

Trials::Trials(std::unique_ptr<Device> device, const TrialLimits& limits)
    : scrambling_{limits.coded_bits}, device_{std::move(device)}, waiting_(device_->streams()) {
  codes_.add_standard_blocks();
  const int blocks = device_->is_gpu() ? 2048 : 256;
  const CodingLoad typical{1, 1, 2, max_code_block_bits / 2, max_code_block_bits, max_soft_bytes};
  const int most_code_blocks = segment(max_transport_block_bits).blocks;
  const CodingLoad largest{1,
                           most_code_blocks,
                           most_code_blocks * limits.transmissions,
                           max_transport_block_bits + crc_bits,
                           limits.coded_bits * limits.transmissions,
                           most_code_blocks * max_soft_bytes};
  const PassageLoad passages{2 * blocks, std::max(8 * blocks, limits.rows * limits.transmissions),
                             limits.elements * std::max(blocks / 32, limits.transmissions)};
  device_->start([tables = codes_.place(*device_), scrambling = scrambling_.place(*device_),
                  capacity = typical * blocks | largest, passages](Carvers& buffers) {
    const CodingView coding = carve_coding(tables, Coding::round_trip, capacity, buffers);
    Carver& input = buffers.input;
    return Program{.coding = coding,
                   .passages = {passages,
                                {coding.coded, coding.llrs, scrambling},
                                input.take<PassageLoad>(1),
                                input.take<Passage>(passages.passages),
                                input.take<FilteredLayer>(passages.rows),
                                input.take<std::uint8_t>(passages.elements)}};
  });
  open_batch();
}

void Trials::open_batch() {
  const Program& host = device_->host(stream_);
  writer_.emplace(codes_, host.coding, DecoderOptions{});
  *host.passages.header = {};
}

void Trials::next_stream() {
  if (!waiting_[stream_].empty()) device_->launch(stream_);
  stream_ = (stream_ + 1) % device_->streams();
  if (!waiting_[stream_].empty()) device_->wait(stream_);
  const BlockResult* result = device_->host(stream_).coding.results;
  for (const OnResult& on_result : waiting_[stream_]) on_result(*result++);
  waiting_[stream_].clear();
  open_batch();
}

void Trials::flush() {
  for (int turn = 0; turn < device_->streams(); ++turn) next_stream();
}

void Trials::add(int bits, const Draws& payload, std::span<const KnownTransmission> transmissions, OnResult on_result) {
  formats_.clear();
  int coded_bits = 0;
  PassageLoad after = *device_->host(stream_).passages.header;
  for (const KnownTransmission& sent : transmissions) {
    formats_.push_back(sent.format);
    coded_bits += sent.format.coded_bits;
    after = {after.passages + 1, after.rows + static_cast<int>(sent.rows.size()),
             after.elements + static_cast<int>(sent.prbs.size())};
  }
  const PassageLoad& room = device_->host(stream_).passages.capacity;
  if (!writer_->has_room(load_of(codes_, bits, static_cast<int>(formats_.size()), coded_bits)) ||
      after.passages > room.passages || after.rows > room.rows || after.elements > room.elements)
    next_stream();

  const PassageView& host = device_->host(stream_).passages;
  PassageLoad& load = *host.header;
  int coded_at = writer_->add(bits, payload, formats_);
  for (const KnownTransmission& sent : transmissions) {
    Passage& passage = host.passages[load.passages++] = sent.passage;
    passage.codeword.coded_at = std::exchange(coded_at, coded_at + sent.format.coded_bits);
    passage.codeword.scrambling_at = scrambling_.start(sent.tti, sent.codeword);
    passage.rows_at = load.rows;
    passage.prbs_at = sent.prbs.empty() ? -1 : load.elements;
    load.rows = static_cast<int>(std::ranges::copy(sent.rows, host.rows + load.rows).out - host.rows);
    load.elements = static_cast<int>(std::ranges::copy(sent.prbs, host.prbs + load.elements).out - host.prbs);
  }
  waiting_[stream_].push_back(std::move(on_result));
}

}  // namespace ltemimo::chain

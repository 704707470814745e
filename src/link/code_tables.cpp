#include "link/code_tables.hpp"

#include <algorithm>

namespace ltemimo::chain {
namespace {

/// Shorter windows would lose too much at their edges.
constexpr int least_rows = max_rows / 2;

std::pair<int, int> length_and_filler(const CodeBlockSizes& sizes, int code_block) {
  return {code_block < sizes.small_count ? sizes.small_bits : sizes.large_bits,
          code_block == 0 ? sizes.filler_bits : 0};
}

}  // namespace

std::vector<std::uint32_t> crc_powers(Crc kind, int bits) {
  const std::uint32_t polynomial = kind == Crc::a ? 0x1864CFB : 0x1800063;  // TS 36.212 §5.1.1
  std::vector<std::uint32_t> powers(bits);
  std::uint32_t power = 1;
  for (int i = bits - 1; i >= 0; --i) {
    powers[i] = power;
    power = power << 1 ^ (power >> (crc_bits - 1)) * polynomial;
  }
  return powers;
}

int CodeTables::add_code(int bits, int filler_bits, Order order) {
  const auto [entry, is_new] = indices_.try_emplace({bits, filler_bits}, static_cast<int>(codes_.size()));
  if (!is_new) return entry->second;
  Code& code = codes_.emplace_back(Code{bits, filler_bits, max_windows, 0, 0, 0, 0, 0});
  // Every length is a multiple of the count that this finds.
  while (code.windows > 1 && bits / code.windows < least_rows) code.windows /= 2;
  code.rows = bits / code.windows;
  code.stride = std::max(code.windows, 16);
  add_interleaver(code);
  add_weights(code);

  const CircularBuffer& buffer = buffers_.emplace_back(bits, filler_bits);
  code.order_at = static_cast<int>(tables_.size());
  for (int i = 0; i < std::ssize(buffer.order()); ++i) {
    const int index = order == Order::rate_matched ? buffer.order()[i] : i;
    const int stream = index / (bits + tail_steps);
    const int bit = index % (bits + tail_steps);
    // TS 36.212 §5.1.3.2.2 deals the twelve tail bits round the streams.
    tables_.push_back(static_cast<std::int16_t>(bit < bits ? stream * code.plane() + code.place(bit)
                                                           : turbo_streams * (code.plane() + bit - bits) + stream));
  }
  tables_.resize(divide_up<std::size_t>(tables_.size(), max_windows) * max_windows);
  return entry->second;
}

void CodeTables::add_interleaver(Code& code) {
  code.interleaver_at = static_cast<int>(tables_.size());
  tables_.resize(tables_.size() + 2 * code.plane());
  std::int16_t* source = &tables_[code.interleaver_at];
  const Qpp& qpp = qpp_at_least(code.bits);
  for (int i = 0; i < code.bits; ++i) source[code.place(i)] = static_cast<std::int16_t>(code.place(qpp.source(i)));
  for (int at = 0; at < code.plane(); ++at) {
    // A slot that has no window follows its row.
    const int slot = at % code.stride;
    if (slot >= code.windows) source[at] = static_cast<std::int16_t>((source[at - slot] & -16) + slot);
    source[code.plane() + (at & -16) + source[at] % 16] = static_cast<std::int16_t>(at % 16);
  }
}

void CodeTables::add_weights(Code& code) {
  code.weights_at = static_cast<int>(tables_.size());
  for (const Crc kind : {Crc::a, Crc::b}) {
    const std::vector<std::uint32_t> powers = crc_powers(kind, code.bits);
    for (const int shift : {0, crc_bits / 2}) {
      const std::size_t first = tables_.size();
      tables_.resize(first + code.plane());
      for (int i = 0; i < code.bits; ++i)
        tables_[first + code.place(i)] = static_cast<std::int16_t>(powers[i] >> shift & 0xFFFU);
    }
  }
}

void CodeTables::add_block(int bits) {
  longest_bits_ = std::max(longest_bits_, bits);
  const CodeBlockSizes sizes = split_into_code_blocks(bits);
  for (int block = 0; block < sizes.count(); ++block) {
    const auto [length, filler] = length_and_filler(sizes, block);
    add_code(length, filler);
  }
}

void CodeTables::add_standard_blocks() {
  for (const Qpp& qpp : qpp_table()) add_code(qpp.bits, 0);
  longest_bits_ = max_transport_block_bits;
}

int CodeTables::index_of(const CodeBlockSizes& sizes, int code_block) const {
  return indices_.at(length_and_filler(sizes, code_block));
}

CodingView CodeTables::place(Device& device) const {
  const auto powers = [&](Crc kind, int bits) { return CrcPowers{device.place(crc_powers(kind, bits)) + bits - 1}; };
  CodingView view{};
  view.codes = device.place(codes_);
  view.tables = device.place(tables_);
  view.crc_a = powers(Crc::a, longest_bits_ + crc_bits);
  view.crc_b = powers(Crc::b, max_code_block_bits);
  return view;
}

}  // namespace ltemimo::chain

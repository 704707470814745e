#pragma once

#include <map>

#include "link/coding_view.hpp"
#include "link/device.hpp"

namespace ltemimo::chain {

/// For messages of up to so many bits, their CRC included: the table behind a `CrcPowers`.
[[nodiscard]] std::vector<std::uint32_t> crc_powers(Crc kind, int bits);

/// The tables of the code blocks that a job may meet.
class CodeTables {
 public:
  enum class Order { rate_matched, streams };

  /// Gives its index.
  int add_code(int bits, int filler_bits, Order order = Order::rate_matched);

  /// Adds the codes of a transport block of this size.
  void add_block(int bits);

  /// Enough for every size in the standard's tables.
  void add_standard_blocks();

  /// Of a transport block's code block, which has been added.
  [[nodiscard]] int index_of(const CodeBlockSizes& sizes, int code_block) const;
  [[nodiscard]] const Code& code(int index) const { return codes_[index]; }
  [[nodiscard]] const CircularBuffer& buffer(int index) const { return buffers_[index]; }

  /// A view that has only the tables.
  [[nodiscard]] CodingView place(Device& device) const;

 private:
  void add_interleaver(Code& code);
  void add_weights(Code& code);

  std::map<std::pair<int, int>, int> indices_;  // By length and filler.
  std::vector<Code> codes_;
  std::vector<CircularBuffer> buffers_;
  std::vector<std::int16_t> tables_;
  int longest_bits_ = 0;  // Of a transport block.
};

}  // namespace ltemimo::chain

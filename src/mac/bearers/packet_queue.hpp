#pragma once

#include <cstdint>
#include <ltemimo/radio.hpp>
#include <span>
#include <vector>

#include "core/fifo.hpp"

namespace ltemimo {

/// Bits of a queue's stream, in which packets follow each other with no gaps.
struct BitRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

/// What one transport block carries. The rest of it is padding.
struct Payload {
  BitRange repeated{};
  BitRange fresh{};
  std::int64_t report = 0;  ///< In the uplink, where the stream ended when the block was made.

  /// What a full buffer puts into a block.
  [[nodiscard]] static Payload filling(int block_bits) { return {.fresh = {0, block_bits}}; }

  [[nodiscard]] int bits() const { return static_cast<int>(repeated.size() + fresh.size()); }
};

/// One user's packets of one direction, cut into blocks and put together again in order, as RLC does it.
/// It has no headers.
class PacketQueue {
 public:
  struct Packet {
    std::int64_t number;
    BitRange bits;
    Tti arrival;
    std::int64_t open_bits;  ///< Neither delivered nor dropped.
    bool lost;
  };

  void push(std::int64_t number, std::int64_t bits, Tti arrival);

  /// Those that have not ended, and those that wait for them.
  [[nodiscard]] std::span<const Packet> packets() const { return packets_.items(); }
  [[nodiscard]] std::int64_t end() const { return end_; }
  /// Everything before this has been in a block, or was discarded.
  [[nodiscard]] std::int64_t sent() const { return sent_; }

  /// Bits that have come back, and whose loss is known by `tti`.
  [[nodiscard]] std::int64_t repeat_bits(Tti tti) const;
  /// When the packet of the next bit to go arrived. There must be one.
  [[nodiscard]] Tti head_arrival(Tti tti) const;

  /// Up to `bits`: first of what has come back, and then new ones.
  [[nodiscard]] Payload take(int bits, Tti tti);

  // Each bit that was taken goes to one of these.
  void repeat(BitRange bits, Tti known_at);
  void settle(BitRange bits, bool lost);

  /// Drops what is waiting of the packets that arrived before `tti`. The result is how many bits that was.
  std::int64_t discard_before(Tti tti);

  /// Calls `use(packet)` for each that has ended, in order, and forgets it.
  template <class Use>
  void release(const Use& use) {
    for (; !packets_.empty() && packets_.front().open_bits == 0; packets_.pop()) use(packets_.front());
  }

 private:
  struct Repeat {
    BitRange bits;
    Tti known_at;
  };

  [[nodiscard]] std::size_t index_of(std::int64_t bit) const;

  Fifo<Packet> packets_;
  Fifo<Repeat> repeats_;
  std::int64_t sent_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace ltemimo

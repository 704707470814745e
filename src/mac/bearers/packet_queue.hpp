#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/archive.hpp"
#include "core/fifo.hpp"
#include "mac/bearers/bearer_state.hpp"

namespace ltemimo {

/// One user's packets of one direction, cut into blocks and put together again in order, as RLC does it.
/// The MAC adds the headers. In the stream of new bits, packets follow each other with no gaps.
class PacketQueue {
 public:
  struct Packet {
    std::int64_t number;
    BitRange bits;
    Tti arrival;
    std::int64_t open_bits;  ///< Neither delivered nor dropped.
    bool lost;
    bool foretold = false;  ///< An observer has heard of its end already.
    std::int64_t tag = 0;
  };

  void push(std::int64_t number, std::int64_t bits, Tti arrival, std::int64_t tag = 0);

  /// Those that have not ended, and those that wait for them.
  [[nodiscard]] std::span<const Packet> packets() const { return packets_.items(); }

  /// Takes in the losses that are known by `now`, and marks the packets that came before `oldest` as too old.
  const QueueNews& news_at(Tti now, std::optional<Tti> oldest);
  /// Whether some loss has yet to become known.
  [[nodiscard]] bool awaits_news() const { return news_.repeat_end < repeated_bits_; }

  /// Those that are in no block.
  [[nodiscard]] std::int64_t waiting_bits(const Backlog& backlog) const {
    return all_bits() - backlog.sent - backlog.repeat_sent;
  }
  /// That it has ever had to send, or to send again.
  [[nodiscard]] std::int64_t all_bits() const { return news_.end + repeated_bits_; }
  /// When the packet of the next bit to go arrived. There must be one.
  [[nodiscard]] Tti head_arrival(const Backlog& backlog) const;

  // Each bit that the MAC has taken or discarded goes to one of these.
  void repeat(const Payload& payload, Tti known_at);
  void settle(const Payload& payload, bool lost);

  /// Calls `use(packet)` for each that has ended, in order, and forgets it.
  template <class Use>
  void release(const Use& use) {
    for (; !packets_.empty() && packets_.front().open_bits == 0; packets_.pop()) use(packets_.front());
  }

  /// A payload that has yet to be settled.
  struct Ending {
    Payload payload;
    bool lost;
  };
  /// Calls `use(packet)` as `release` would if these were settled, but only once for each. Nothing else changes.
  void foretell(std::span<const Ending> endings, const std::function<void(const Packet&)>& use);

  /// Those that have come so far are to be abandoned.
  void mark_for_abandoning() { abandoned_end_ = news_.end; }
  /// Takes what is left of them from the backlog. None of them may be in a block. The result must be settled.
  [[nodiscard]] Payload abandon(Backlog& backlog);

  void transfer(Archive& archive) { archive(packets_, repeats_, repeated_bits_, abandoned_end_, news_); }

 private:
  /// One piece of the stream of repeats.
  struct Repeat {
    BitRange place;          ///< In that stream.
    std::int64_t first_bit;  ///< In the stream of new bits.
    Tti known_at;
    std::int64_t open_bits;  ///< That have not come back from the MAC.
  };

  // Those that hold this bit of their stream, or else the next ones.
  [[nodiscard]] std::size_t packet_of(std::int64_t bit) const;
  [[nodiscard]] std::size_t repeat_of(std::int64_t bit) const;

  /// Calls `use(bits, repeat)` for its pieces as they lie in the stream of new bits. The repeat of a fresh one is null.
  template <class Use>
  void for_each_piece(const Payload& payload, const Use& use);
  /// Calls `use(bits)` for those, which then have come back from the MAC.
  template <class Use>
  void take_back(const Payload& payload, const Use& use);
  void mark_old(Tti oldest);

  Fifo<Packet> packets_;
  Fifo<Repeat> repeats_;
  std::int64_t repeated_bits_ = 0;
  std::int64_t abandoned_end_ = 0;
  QueueNews news_;
};

}  // namespace ltemimo

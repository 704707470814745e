#include "mac/bearers/packet_queue.hpp"

#include <algorithm>

namespace ltemimo {

void PacketQueue::push(std::int64_t number, std::int64_t bits, Tti arrival) {
  packets_.push({number, {end_, end_ + bits}, arrival, bits, false});
  end_ += bits;
}

std::size_t PacketQueue::index_of(std::int64_t bit) const {
  const std::span<const Packet> all = packets();
  return std::ranges::upper_bound(all, bit, {}, [](const Packet& packet) { return packet.bits.end; }) - all.begin();
}

std::int64_t PacketQueue::repeat_bits(Tti tti) const {
  std::int64_t bits = 0;
  for (const Repeat& repeat : repeats_.items()) {
    if (repeat.known_at > tti) break;
    bits += repeat.bits.size();
  }
  return bits;
}

Tti PacketQueue::head_arrival(Tti tti) const {
  return packets()[index_of(repeat_bits(tti) > 0 ? repeats_.items().front().bits.begin : sent_)].arrival;
}

Payload PacketQueue::take(int bits, Tti tti) {
  Payload payload{.report = end_};
  if (!repeats_.empty() && repeats_.front().known_at <= tti) {
    BitRange& rest = repeats_.front().bits;
    payload.repeated = {rest.begin, std::min(rest.begin + bits, rest.end)};
    rest.begin = payload.repeated.end;
    if (rest.size() == 0) repeats_.pop();
  }
  payload.fresh = {sent_, std::min(sent_ + bits - payload.repeated.size(), end_)};
  sent_ = payload.fresh.end;
  return payload;
}

void PacketQueue::repeat(BitRange bits, Tti known_at) {
  if (bits.size() > 0) repeats_.push({bits, known_at});
}

void PacketQueue::settle(BitRange bits, bool lost) {
  if (bits.size() == 0) return;
  for (Packet& packet : packets_.items().subspan(index_of(bits.begin))) {
    if (packet.bits.begin >= bits.end) break;
    packet.open_bits -= std::min(packet.bits.end, bits.end) - std::max(packet.bits.begin, bits.begin);
    packet.lost = packet.lost || lost;
  }
}

std::int64_t PacketQueue::discard_before(Tti tti) {
  const std::span<const Packet> all = packets();
  if (all.empty() || all.front().arrival >= tti) return 0;
  const std::int64_t limit = std::prev(std::ranges::lower_bound(all, tti, {}, &Packet::arrival))->bits.end;
  std::int64_t dropped = 0;
  const auto drop = [&](std::int64_t& begin, std::int64_t end) {
    const BitRange old{begin, std::clamp(limit, begin, end)};
    settle(old, true);
    dropped += old.size();
    begin = old.end;
  };
  drop(sent_, end_);
  for (; !repeats_.empty(); repeats_.pop()) {
    BitRange& bits = repeats_.front().bits;
    drop(bits.begin, bits.end);
    if (bits.size() > 0) break;
  }
  return dropped;
}

}  // namespace ltemimo

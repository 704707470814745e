#include "mac/bearers/packet_queue.hpp"

#include <gmock/gmock.h>

namespace ltemimo::testing {
namespace {

/// Numbers, negated for those that were lost.
std::vector<std::int64_t> released(PacketQueue& queue) {
  std::vector<std::int64_t> numbers;
  queue.release(
      [&](const PacketQueue::Packet& packet) { numbers.push_back(packet.lost ? -packet.number : packet.number); });
  return numbers;
}

/// Packets 1 to 3, of 100 bits each, came in TTIs 1 to 3 and went in a block each. Only the second got through.
PacketQueue queue_with_two_losses() {
  PacketQueue queue;
  for (const int number : {1, 2, 3}) queue.push(number, 100, number);
  queue.repeat({.fresh = {0, 100}}, 10);
  queue.settle({.fresh = {100, 200}}, false);
  queue.repeat({.fresh = {200, 300}}, 12);
  return queue;
}

TEST(PacketQueue, OffersALossOnceItIsKnownAndOneBlockMayHoldSeveral) {
  PacketQueue queue = queue_with_two_losses();
  EXPECT_EQ(queue.news_at(9, {}).repeat_end, 0);
  EXPECT_EQ(queue.news_at(11, {}).repeat_end, 100);
  EXPECT_EQ(queue.news_at(12, {}).repeat_end, 200);
  EXPECT_EQ(queue.head_arrival({.end = 300, .repeat_end = 200, .sent = 300, .repeat_sent = 150}), 3);
  queue.settle({.repeated = {0, 150}}, false);
  EXPECT_THAT(released(queue), ::testing::ElementsAre(1, 2));
  queue.repeat({.repeated = {150, 200}}, 20);
  EXPECT_EQ(queue.news_at(20, {}).repeat_end, 250);
  queue.settle({.repeated = {200, 250}}, false);
  EXPECT_THAT(released(queue), ::testing::ElementsAre(3));
}

TEST(PacketQueue, MarksWhatIsTooOldInBothStreams) {
  PacketQueue queue = queue_with_two_losses();
  const QueueNews news = queue.news_at(12, 3);
  EXPECT_EQ(news.discard_end, 200);
  EXPECT_EQ(news.repeat_discard_end, 100);
  queue.settle({.repeated = {0, 100}}, true);
  EXPECT_THAT(released(queue), ::testing::ElementsAre(-1, 2));
  EXPECT_EQ(queue.news_at(13, 4).repeat_discard_end, 200);
}

}  // namespace
}  // namespace ltemimo::testing

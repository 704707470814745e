// The MAC's tables and branch-free searches, against the plain formulas that they stand for.

#include <random>

#include "core/buffer.hpp"
#include "core/random.hpp"
#include "core/search.hpp"
#include "mac/link_adaptation/mcs_tables.hpp"
#include "mac/scheduling/bid_table.hpp"
#include "mac/team.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

constexpr int ordinary_elements_per_prb = pusch_elements_per_prb(false);

std::vector<BlockRules> varied_block_rules() {
  return {{Direction::downlink},
          {Direction::downlink, 3, true},
          {Direction::downlink, {}, true, true},
          {Direction::uplink},
          {Direction::uplink, 3}};
}

TEST(FirstFailing, FindsEveryPlace) {
  for (int count = 0; count <= 40; ++count) {
    for (int place = 0; place <= count; ++place) {
      const auto holds = [&](int index) {
        EXPECT_TRUE(index >= 0 && index < count);
        return index < place;
      };
      ASSERT_EQ(first_failing(count, holds), place);
    }
  }
}

TEST(McsSelector, ChoosesAsASearchFromTheTopDoes) {
  std::mt19937 random{4};
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const DirectionSettings settings{};
  for (const BlockRules& rules : varied_block_rules()) {
    const McsTables tables{
        {Direction::uplink, rules, settings.max_mcs, settings.bler_target, 25, ordinary_elements_per_prb, 2}};
    const McsSelector selector = tables.selector();
    for (int trial = 0; trial < 4000; ++trial) {
      const int layers = 1 + below(2);
      const int prbs = 1 + below(25);
      const int elements = prbs * (ordinary_elements_per_prb - 12 * below(3));
      const int ceiling = rules.top_mcs - below(2) * below(rules.top_mcs + 1);
      const PerModulation information = information_table().at_log2(static_cast<float>(below(14000)) / 1000 - 4);
      const auto meets_target = [&](int mcs) {
        const float available = information.of[modulation_index(rules.mcs[mcs].bits_per_symbol)];
        return std::ranges::all_of(std::array{elements, prbs * ordinary_elements_per_prb}, [&](int count) {
          return error_probability(block_format(rules, mcs, layers, prbs, count), available) <= settings.bler_target;
        });
      };
      int mcs = ceiling;
      while (mcs > 0 && !meets_target(mcs)) --mcs;
      if (mcs > 0 && rules.mcs[mcs - 1].tbs_index == rules.mcs[mcs].tbs_index && meets_target(mcs - 1)) --mcs;
      ASSERT_EQ(selector.select(layers, prbs, elements, information, ceiling), mcs);
      ASSERT_EQ(selector.block_bits(mcs, layers, prbs), block_format(rules, mcs, layers, prbs, elements).bits);
    }
  }
}

TEST(McsSelector, DecodesWhenTheDrawExceedsTheErrorProbability) {
  RandomStream random{{5}, Purpose::payload, 0};
  for (const BlockRules& rules : varied_block_rules()) {
    const McsTables tables{{Direction::uplink, rules, mcs_count, 0.1, 25, ordinary_elements_per_prb, 2}};
    const McsSelector selector = tables.selector();
    for (int trial = 0; trial < 20000; ++trial) {
      const int mcs = random.below(mcs_count);
      const int layers = 1 + random.below(2);
      const int prbs = 1 + random.below(25);
      const BlockFormat format =
          block_format(rules, mcs, layers, prbs, prbs * (ordinary_elements_per_prb - 12 * random.below(2)));
      const double draw = trial % 2 == 0 ? random.uniform() : 0x1p-33;  // The lowest that there is.
      SoftBuffer soft;
      Received received;
      for (int transmission = 0; transmission < 3; ++transmission) {
        const auto information = static_cast<float>(random.uniform());
        soft.combine(format, information);
        received.add(format.coded_bits, information);
        ASSERT_EQ(selector.decodes(mcs, layers, prbs, received, [&] { return draw; }), draw > soft.error_probability());
      }
    }
  }
}

TEST(BidTable, ServesTheHighestBidAndKnowsItsRivals) {
  std::mt19937 random{6};
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  for (int trial = 0; trial < 500; ++trial) {
    const int prbs = 1 + below(56);
    PrbSet open = PrbSet::run(0, prbs) - PrbSet::run(below(prbs), below(4));
    std::vector<std::vector<float>> bits(1 + below(12), std::vector<float>(56));
    for (std::vector<float>& row : bits) {
      for (float& each : row) each = static_cast<float>(1 + below(20));  // So few values that bids are often equal.
    }
    Buffer<std::byte> memory{4096};
    Carver room{memory.data()};
    const BidTable table{room, static_cast<int>(bits.size()), prbs};
    table.enter(
        OneThread{}, open, [&](int bidder) { return bits[bidder].data(); }, [](int /*bidder*/) { return 2.0F; });

    for (std::size_t turn = 0; turn < bits.size() && !open.empty(); ++turn) {
      int winner = 0;
      int peak_prb = open.first();
      for (int prb = 0; prb < prbs; ++prb) {
        for (int bidder = 0; bidder < std::ssize(bits); ++bidder) {
          if (open.contains(prb) && bits[bidder][prb] > bits[winner][peak_prb])
            std::tie(winner, peak_prb) = std::pair{bidder, prb};
        }
      }
      ASSERT_THAT(table.take_highest(OneThread{}, false), ::testing::FieldsAre(winner, peak_prb));
      const std::vector<float> won = std::exchange(bits[winner], std::vector<float>(56));
      for (int prb = -1; prb <= prbs; ++prb) {
        if (!open.contains(prb)) {
          ASSERT_LT(table.lead(prb), 0);
          continue;
        }
        float rival = 0;
        for (const std::vector<float>& row : bits) rival = std::max(rival, 2 * row[prb]);
        constexpr float precision = 0x1p-16F;  // A bid keeps 17 of its 24 bits.
        ASSERT_NEAR(table.rival_bid(prb), rival, precision * rival);
        ASSERT_NEAR(table.lead(prb), 2 * won[prb] - rival, precision * std::max(2 * won[prb], rival));
        ASSERT_EQ(table.lead(prb) == 0, 2 * won[prb] == rival);
      }
      const int count = std::min(1 + below(5), prbs - peak_prb);
      table.close(OneThread{}, peak_prb, count);
      open -= PrbSet::run(peak_prb, count);
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing

// A few entries of TDD's tables. These need no reference data.

#include "lte/frame.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(SpotMac, TddFramesAndHarqTiming) {
  // TS 36.211 Table 4.2-2, with special subframes as D, and TS 36.213 Tables 7-1 and 8-1.
  for (const auto& [config, pattern, down, up] : {std::tuple{0, "DDUUUDDUUU", 4, 7},
                                                  {3, "DDUUUDDDDD", 9, 3},
                                                  {5, "DDUDDDDDDD", 15, 1},
                                                  {6, "DDUUUDDUUD", 6, 6}}) {
    const Frame frame{config, 7};
    for (int n = 0; n < 10; ++n)
      EXPECT_EQ(frame.carries(Direction::uplink, n), pattern[n] == 'U') << config << " " << n;
    EXPECT_EQ(std::pair(frame.processes(Direction::downlink), frame.processes(Direction::uplink)), std::pair(down, up));
  }
  // Table 10.1.3.1-1: subframe n acknowledges n - k.
  for (const auto& [config, n, k] :
       {std::array{0, 2, 6}, {1, 8, 4}, {2, 7, 8}, {3, 2, 11}, {4, 2, 12}, {5, 2, 13}, {6, 4, 5}})
    EXPECT_EQ(Frame(config, 7).feedback_ms(Direction::downlink, 20 + n - k), k) << config;
  // Table 8-2: a grant in n is for n + k.
  for (const auto& [config, n, k] : {std::array{0, 0, 4}, {1, 1, 6}, {2, 3, 4}, {5, 8, 4}, {6, 0, 7}, {6, 9, 5}})
    EXPECT_EQ(Frame(config, 7).grant_lead_ms(Direction::uplink, n + k), k) << config;
  // TS 36.211 Table 4.2-1: DwPTS has 9, 12 and 6 symbols, less one of control and 2 elements for each later one of CRS.
  for (const auto& [special, elements] : {std::pair{1, 8 * 12 - 4}, {4, 11 * 12 - 6}, {9, 5 * 12 - 2}}) {
    EXPECT_EQ(Frame(1, special)
                  .downlink_elements({.control_symbols = 1, .crs_ports = 1}, make_carrier(10), PrbSet::run(0, 1), 1, 1),
              elements);
  }
}

}  // namespace
}  // namespace ltemimo::testing

#include <ltemimo/waveform.hpp>
#include <numbers>
#include <random>
#include <set>

#include "core/per_direction.hpp"
#include "link/channel_statistics.hpp"
#include "lte/resource_grid.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(Waveform, LlrsAreTheDifferenceOfTheNearestDistances) {
  std::mt19937 random{1};
  std::uniform_real_distribution<float> level{-1.5, 1.5};
  for (const int bits_per_symbol : {2, 4, 6, 8}) {
    Bits labels;
    for (int i = 0; i < bits_per_symbol << bits_per_symbol; ++i)
      labels.push_back(i / bits_per_symbol >> i % bits_per_symbol & 1);
    const Symbols points = modulate(labels, bits_per_symbol);
    for (int trial = 0; trial < 50; ++trial) {
      const Symbols heard{{level(random), level(random)}};
      const std::vector<float> llrs = demodulate(heard, bits_per_symbol, std::array{0.1F});
      for (int bit = 0; bit < bits_per_symbol; ++bit) {
        std::array nearest{1e9F, 1e9F};
        for (std::size_t i = 0; i < points.size(); ++i)
          nearest[i >> bit & 1U] = std::min(nearest[i >> bit & 1U], std::norm(heard[0] - points[i]));
        ASSERT_NEAR(llrs[bit], (nearest[1] - nearest[0]) / 0.1, 1e-4);
      }
    }
  }
}

TEST(Waveform, SamplesFollowTheStandardsSums) {
  // TS 36.211 §6.12 and §5.6 at 1.4 MHz: 128 bins, and prefixes of 10 and 9.
  std::mt19937 random{2};
  std::normal_distribution<float> level;
  Symbols grid(14 * 72);
  for (auto& element : grid) element = {level(random), level(random)};
  for (const Direction direction : directions) {
    const Symbols samples = ofdm_modulate(grid, direction, 1.4);
    auto sample = samples.begin();
    for (int symbol = 0; symbol < 14; ++symbol) {
      for (int n = symbol % 7 == 0 ? -10 : -9; n < 128; ++n) {
        std::complex<double> sum;
        for (int k = -36; k < 36; ++k) {
          const double frequency = direction == Direction::uplink ? k + 0.5 : k < 0 ? k : k + 1;
          sum += std::complex<double>{grid[72 * symbol + k + 36]} *
                 std::polar(1.0, 2 * std::numbers::pi * frequency * n / 128);
        }
        ASSERT_LT(std::abs(std::complex<double>{*sample++} - sum / std::sqrt(128)), 1e-5);
      }
    }
    EXPECT_EQ(sample, samples.end());
  }
  for (const auto& [mhz, prbs, count] : {std::tuple{1.4, 6, 1920},
                                         {3, 15, 3840},
                                         {5, 25, 7680},
                                         {10, 50, 15'360},
                                         {15, 75, 23'040},
                                         {20, 100, 30'720}}) {
    grid.resize(14 * 12 * prbs, {1, -1});
    const Symbols samples = ofdm_modulate(grid, Direction::uplink, mhz);
    EXPECT_EQ(samples.size(), count);
    const Symbols back = ofdm_demodulate(samples, Direction::uplink, mhz);
    for (std::size_t i = 0; i < grid.size(); ++i) ASSERT_LT(std::abs(back[i] - grid[i]), 1e-4);
  }
}

TEST(Waveform, SpreadingTurnsOneSymbolIntoATurningPhase) {
  Symbols symbols(72);
  symbols[36 + 1] = 6;
  const Symbols spread = spread_uplink(symbols, 36);
  for (int k = 0; k < 36; ++k) ASSERT_LT(std::abs(spread[36 + k] - std::polar(1.0F, -two_pi * k / 36)), 1e-5);
  EXPECT_NEAR(despread_uplink(spread, 36)[37].real(), 6, 1e-5);
  EXPECT_THAT([] { return spread_uplink(Symbols(84), 84); }, throws_saying<InputError>("It can have 72"));
}

TEST(ResourceGrid, PilotsKeepClearOfTheDataAndOfEachOther) {
  const Carrier carrier = make_carrier(3);
  for (const int ports : {1, 2, 4}) {
    std::set<std::pair<int, int>> taken;
    for (const auto [symbol, k] : pdsch_places(carrier, carrier.all(), 1, ports, 1)) taken.emplace(symbol, k);
    for (int port = 0; port < ports; ++port) {
      for (const auto [symbol, first] : crs_starts(port)) {
        for (int k = first; k < 180; k += 6) ASSERT_TRUE(taken.emplace(symbol, k).second);
      }
    }
    EXPECT_EQ(std::ranges::count_if(taken, [](auto place) { return place.first > 0; }), 13 * 180);
  }
  // A narrow carrier's CRS is the middle of a wide one's, which is how a handset finds it.
  const auto wide = crs_sequence(100, 3, 4);
  EXPECT_THAT(crs_sequence(6, 3, 4), ::testing::ElementsAreArray(&wide[94], 12));
}

TEST(ResourceGrid, UplinkPilotsAreZadoffChuSequencesWithOrthogonalLayers) {
  for (const int prbs : {1, 2, 3, 50}) {
    const auto first = dmrs_sequence(prbs, 7, 0);
    const auto second = dmrs_sequence(prbs, 7, 1);
    for (int n = 0; n < 12 * prbs; ++n)
      ASSERT_LT(std::abs(second[n] * std::conj(first[n]) - (n % 2 == 0 ? 1.0F : -1.0F)), 1e-5);
  }
  // Of length 31 and root 1 on three PRBs: whatever the shift, the phase's second difference is -2 pi / 31.
  const auto r = dmrs_sequence(3, 0, 0);
  for (int n = 1; n < 30; ++n)
    EXPECT_NEAR(std::arg(r[n + 1] * r[n - 1] / (r[n] * r[n])), -2 * std::numbers::pi / 31, 1e-5);
}

TEST(GoldenVectors, PlacesAndAntennaCorrelations) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Row& row : reference_table("lte/vectors/pdsch_re_count.csv")) {
    const Carrier carrier{row.whole("n_prb")};
    for (const auto& [subframe, column] :
         {std::pair{0, "re_subframe0"}, {5, "re_subframe5"}, {1, "re_normal_subframe"}}) {
      EXPECT_EQ(
          pdsch_places(carrier, carrier.all(), subframe, row.whole("crs_ports"), row.whole("control_symbols")).size(),
          row.whole(column));
    }
  }
  const std::map<std::string, Correlation> levels{{"low", Correlation::low},
                                                  {"medium", Correlation::medium},
                                                  {"medium_a", Correlation::medium_a},
                                                  {"high", Correlation::high}};
  for (const Row& row : reference_table("lte/vectors/mimo_correlation_row0.csv")) {
    const auto matrix = chain::antenna_correlation(row.at("link") == "dl" ? Direction::downlink : Direction::uplink,
                                                   levels.at(row.at("level")), row.whole("n_tx"), row.whole("n_rx"));
    EXPECT_NEAR(matrix[row.whole("column")], row.real("value"), 0.5e-4)
        << row.at("link") << row.at("level") << row.at("n_tx") << row.at("n_rx");
  }
}

}  // namespace
}  // namespace ltemimo::testing

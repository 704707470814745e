// Short vectors of each stage of the chain, and two of the standard's requirements. These need no reference data.

#include <ltemimo/link.hpp>
#include <ltemimo/waveform.hpp>

#include "link/channel_statistics.hpp"
#include "lte/code_blocks.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// Four bits for each hexadecimal digit, from the top one.
Bits spot_bits(const std::string& hex) {
  Bits bits(4 * hex.size());
  for (std::size_t i = 0; i < bits.size(); ++i)
    bits[i] = std::stoi(hex.substr(i / 4, 1), nullptr, 16) >> (3 - i % 4) & 1;
  return bits;
}

/// The three streams of 44 bits that the block 6ea80f872b becomes, TS 36.212 §5.1.3.2.
Bits spot_turbo_streams() { return spot_bits("6ea80f872b64e780a6043532b0d9ad417"); }

TEST(SpotLink, SegmentationInterleaversRateMatchingAndScrambling) {
  // TS 36.212 §5.1.2: C, K+, C- and F.
  for (const auto& [size, count, large, small_count, filler] :
       {std::array{1, 1, 40, 0, 15}, {6120, 1, 6144, 0, 0}, {6121, 2, 3136, 1, 15}, {50000, 9, 5632, 7, 0}}) {
    const CodeBlockSizes s = code_block_sizes(size);
    EXPECT_EQ(std::tuple(s.count(), s.large_bits, s.small_count, s.filler_bits),
              std::tuple(count, large, small_count, filler));
  }
  // The sums of f1 and f2 in Table 5.1.3-3.
  std::pair sums{0, 0};
  for (const Qpp& qpp : qpp_table()) sums = {sums.first + qpp.f1, sums.second + qpp.f2};
  EXPECT_EQ(sums, std::pair(17068, 28162));
  // §5.1.4.1.
  for (const auto& [version, hex] : {std::pair{0, "e33db7"}, {1, "a04d08"}, {2, "7b52d0"}, {3, "efd0b2"}})
    EXPECT_EQ(rate_match(spot_turbo_streams(), 24, {version}), spot_bits(hex)) << version;
  // TS 36.211 §7.2.
  EXPECT_EQ(gold_sequence(0, 40), spot_bits("021a127a25"));
  EXPECT_EQ(gold_sequence(0x12345678, 40), spot_bits("d2e1de794f"));
  EXPECT_EQ(gold_sequence(0x7FFFFFFF, 40), spot_bits("fd0bf38e2e"));
}

TEST_P(EachBackend, ShortBlocksEncodeToKnownBits) {
  EXPECT_EQ(TurboCodec(40, engine()).encode(spot_bits("6ea80f872b")), spot_turbo_streams());
  // TS 36.212 §5.3.2, with repetition and then with filler.
  EXPECT_EQ(encode_transport_block(spot_bits("a7ac"), {276, 2}, engine()),
            spot_bits("bd997d52eb18ee70db30b8e7714a1f063bd997d52eb18ee70db30b8e7714a1f063bd9"));
  EXPECT_EQ(encode_transport_block(spot_bits("07d6844eb331bb0c37fe0bba3"), {300, 2}, engine()),
            spot_bits("a2163f7563f7bb00b8a9bc74f3f7512c43358b5063f4e31b8655980dbf02a9d3dcdd31f0444"));
  // §5.2.2, on one PRB.
  const Bits coded = encode_transport_block(spot_bits("576bf47cb5baef83901a3604b6"), {288, 2}, engine());
  EXPECT_EQ(interleave_uplink(coded, 2),
            spot_bits("d7b23d8e70cba11d297a88db7da3db7fb94845fcde6ed2e0dc0997237d5f766664c87e5c"));
}

/// That `ours` are `expected` over the root of `norm`.
void spot_expect_symbols(const Symbols& ours, float norm, const Symbols& expected) {
  ASSERT_EQ(ours.size(), expected.size());
  for (std::size_t i = 0; i < ours.size(); ++i)
    EXPECT_LT(std::abs(ours[i] - expected[i] / std::sqrt(norm)), 1e-5) << "symbol " << i << " of norm " << norm;
}

TEST(SpotLink, ModulationAndPrecoding) {
  // TS 36.211 §7.1.2 to §7.1.5.
  spot_expect_symbols(modulate(spot_bits("6"), 2), 2, {{1, -1}, {-1, 1}});
  spot_expect_symbols(modulate(spot_bits("01e"), 4), 10, {{1, 1}, {1, 3}, {-3, -1}});
  spot_expect_symbols(modulate(spot_bits("026"), 6), 42, {{3, 3}, {-1, 5}});
  spot_expect_symbols(modulate(spot_bits("0072ff"), 8), 170, {{5, 5}, {9, -11}, {-15, -15}});
  // The formulas of §6.3.4.3 on two and four ports, and of §6.3.4.2.2.
  const Symbols x{{1, 2}, {3, 5}, {7, 11}, {13, 17}};
  const std::vector<Symbols> two = precode(x, 2, 2, 1);
  spot_expect_symbols(two.at(0), 2, x);
  spot_expect_symbols(two.at(1), 2, {-std::conj(x[1]), std::conj(x[0]), -std::conj(x[3]), std::conj(x[2])});
  const std::vector<Symbols> four = precode(x, 2, 4, 1);
  spot_expect_symbols(four.at(0), 2, {x[0], x[1], 0, 0});
  spot_expect_symbols(four.at(1), 2, {0, 0, x[2], x[3]});
  spot_expect_symbols(four.at(2), 2, {-std::conj(x[1]), std::conj(x[0]), 0, 0});
  spot_expect_symbols(four.at(3), 2, {0, 0, -std::conj(x[3]), std::conj(x[2])});
  const std::vector<Symbols> delayed = precode(x, 3, 2, 2);
  spot_expect_symbols(delayed.at(0), 4, {x[0] + x[1], x[2] + x[3]});
  spot_expect_symbols(delayed.at(1), 4, {x[0] - x[1], x[3] - x[2]});
}

TEST(SpotLink, FirstRowsOfPrintedCorrelationMatrices) {
  const auto expect_row = [](Direction direction, Correlation level, int tx, int rx, const std::vector<double>& row) {
    std::vector<double> matrix = chain::antenna_correlation(direction, level, tx, rx);
    matrix.resize(row.size());
    EXPECT_THAT(matrix, ::testing::Pointwise(::testing::DoubleNear(0.5e-4), row));
  };
  // TS 36.101 B.2.3.2 and TS 36.104 B.5.2.
  expect_row(Direction::downlink, Correlation::high, 4, 2, {1, 0.8999, 0.9883, 0.8894, 0.9542, 0.8587, 0.8999, 0.8099});
  expect_row(Direction::downlink, Correlation::medium, 4, 2, {1, 0.9, 0.8748, 0.7873, 0.5856, 0.5271, 0.3, 0.27});
  expect_row(Direction::uplink, Correlation::medium, 2, 4, {1, 0.9884, 0.9543, 0.9, 0.3, 0.2965, 0.2863, 0.27});
}

TEST_P(EachBackend, TheNarrowestDemodulationRequirementsAreMet) {
  // Test 1 of TS 36.101 Table 8.2.1.2.2-2 (R.12), and A4-1 in TS 36.104 Table 8.2.1.1-4.
  Scratch scratch;
  std::vector<LinkCase> cases = load_link_cases(scratch.write(
      "requirements.csv",
      "id,link,tm,layers,codewords,n_tx,n_rx,channel,doppler_hz,correlation,bandwidth_mhz,n_prb,control_symbols,qm,"
      "tbs,g,tbs_sf0,g_sf0,rho_a_db,rho_b_db,harq_processes,max_transmissions,rv_sequence,throughput_pct,snr_db\n"
      "R.12,dl,2,4,1,4,2,EPA,5,medium,1.4,6,4,2,408,1248,152,480,-3,-3,8,4,0 1 2 3,70,0.6\n"
      "A4-1,ul,1,1,1,1,2,EVA,5,low,10,1,,4,408,576,408,576,,,8,4,0 2 3 1,70,11.4\n"));
  ASSERT_EQ(cases.size(), 2);
  for (LinkCase& link : cases) {
    link.sweep.min_subframes = link.sweep.max_subframes = 200;
    EXPECT_GT(run_link(link, {engine()}).points.at(0).throughput_fraction.value, 0.7) << link.name;
  }
}

}  // namespace
}  // namespace ltemimo::testing

#include "phy/error_model.hpp"

#include <cmath>

#include "phy/mutual_information.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

float information_at(double snr_db, int bits_per_symbol) {
  return information_table().at(static_cast<float>(std::pow(10, snr_db / 10))).of[modulation_index(bits_per_symbol)];
}

/// The lowest SNR, to 0.01 dB, at which `holds`.
template <class Condition>
double first_snr_db(const Condition& holds) {
  int step = -3000;
  while (step < 4000 && !holds(step / 100.0)) ++step;
  return step / 100.0;
}

double snr_10_db(const BlockFormat& format, int transmissions = 1) {
  return first_snr_db([&](double snr_db) {
    SoftBuffer soft;
    for (int i = 0; i < transmissions; ++i) soft.combine(format, information_at(snr_db, format.bits_per_symbol));
    return soft.error_probability() <= 0.1;
  });
}

BlockFormat full_band(int mcs) { return block_format(Direction::downlink, mcs, 1, 50, 6900); }

TEST(ErrorModel, LiesNearAnIndependentDecoder) {
  // IT++'s max-log-MAP with scaled extrinsics, on whole transport blocks. The model is set from single code blocks.
  const std::map<int, double> itpp_db{{0, -6.35}, {4, -2.19},  {9, 2.2},    {13, 5.03},
                                      {16, 7.32}, {22, 11.92}, {25, 14.53}, {28, 18.59}};
  for (const auto& [mcs, snr_db] : itpp_db) EXPECT_NEAR(snr_10_db(full_band(mcs)) - snr_db, 0, 0.2) << mcs;
}

TEST(ErrorModel, LiesBetweenAnUnscaledDecoderAndTheBicmLimit) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Row& row : reference_table("lte/performance/awgn_snr10_measured.csv")) {
    const BlockRules rules{Direction::downlink, {}, false, row.at("mcs_table") == "256qam"};
    const BlockFormat format = block_format(rules, row.whole("mcs"), 1, 50, 6900);
    // Scaling gains IT++ 0.2 to 0.35 dB on this decoder, and the two decoders' tolerance is 0.2 dB.
    EXPECT_NEAR(row.real("srsran_exact_8it_db") - snr_10_db(format), 0.275, 0.275) << row.at("mcs");
    const auto carries_block = [&](double snr_db) {
      return 1.0 * information_at(snr_db, format.bits_per_symbol) * format.coded_bits >= format.bits;
    };
    EXPECT_NEAR(first_snr_db(carries_block), row.real("bicm_limit_db"), 0.03);
  }
}

TEST(ErrorModel, NeverBeatsShannonAndNeverRisesWithSnr) {
  for (const Direction direction : directions) {
    for (int mcs = 0; mcs < mcs_count; ++mcs) {
      for (const int prbs : {1, 2, 6, 25, 100}) {
        const BlockFormat format = block_format(direction, mcs, 1, prbs, 120 * prbs);
        double previous = 1;
        for (int step = -120; step <= 160; ++step) {
          const double snr_db = step / 4.0;
          const double bler = error_probability(format, information_at(snr_db, format.bits_per_symbol));
          ASSERT_LE(bler, previous + 1e-6);
          const bool past_capacity = 120 * prbs * std::log2(1 + std::pow(10, snr_db / 10)) < format.bits;
          ASSERT_GT(bler, past_capacity ? 0.5 : -1);
          previous = bler;
        }
      }
    }
  }
}

TEST(ErrorModel, HasTheTailOfTheNormalDistribution) {
  for (int step = -7000; step <= 7000; ++step) {
    const float score = static_cast<float>(step) / 1000;
    const double exact = std::erfc(score / std::numbers::sqrt2) / 2;
    ASSERT_NEAR(bler_tables().tail(score), exact, 1e-9 * exact) << score;
  }
}

TEST(ErrorModel, ComparesWithABoundAsItsProbabilityDoes) {
  for (int mcs = 0; mcs < mcs_count; ++mcs) {
    for (const int prbs : {1, 6, 100}) {
      const BlerCurve curve{bler_tables(), block_format(Direction::downlink, mcs, 2, prbs, 120 * prbs)};
      for (int step = 0; step <= 2000; ++step) {
        const float information = static_cast<float>(step) / 2000;
        const double bler = curve.error_probability(bler_tables(), information);
        for (const double bound : {0x1p-33, 1e-3, 0.1, 0.5, 0.99, 1 - 0x1p-33, 0.99 * bler, 1.01 * bler}) {
          if (bound < 0x1p-33) continue;  // The lowest draw.
          ASSERT_EQ(curve.errs_less_than(bler_tables(), bound, information), bler < bound)
              << mcs << ' ' << prbs << ' ' << bound;
        }
      }
    }
  }
}

TEST(ErrorModel, RefusesRatesAbove0932UntilRedundancyLowersThem) {
  const BlockFormat format = block_format(Direction::downlink, 28, 1, 50, 6000);
  SoftBuffer soft;
  soft.combine(format, 1);
  EXPECT_EQ(soft.error_probability(), 1);
  soft.combine(format, 1);
  EXPECT_EQ(soft.error_probability(), 0);
}

TEST(ErrorModel, ABlockThatIsLargerThanTheSoftBufferAlwaysFails) {
  BlockFormat format = block_format(Direction::downlink, 10, 1, 50, 6000);
  EXPECT_EQ(error_probability(format, 1), 0);
  format.soft_bits = format.bits / 2;
  EXPECT_EQ(error_probability(format, 1), 1);
}

TEST(ErrorModel, RepetitionGainsThreeDecibelsAndNewRedundancyMore) {
  EXPECT_NEAR(snr_10_db(full_band(0)) - snr_10_db(full_band(0), 2), 3.01, 0.05);
  EXPECT_NEAR(snr_10_db(full_band(0)) - snr_10_db(full_band(0), 4), 6.02, 0.05);
  // Twice MCS 28 has the modulation and the code rate of MCS 19.
  EXPECT_NEAR(snr_10_db(full_band(28), 2), snr_10_db(full_band(19)), 0.1);
}

}  // namespace
}  // namespace ltemimo::testing

// A few points of other simulators' curves. These need no reference data.

#include <cmath>

#include "phy/error_model.hpp"
#include "phy/mutual_information.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(SpotPhy, EachModulationLiesBetweenAnUnscaledDecoderAndTheBicmLimit) {
  // On 6,900 elements: where Gray-mapped BICM just carries the block, and where srsRAN 4G loses 10% of them with exact
  // LLRs and 8 iterations. Scaled extrinsics gain up to 0.35 dB on that, and two decoders may differ by 0.2 dB.
  for (const auto& [qam256, mcs, limit_db, decoder_db] : {std::tuple{false, 0, -8.26, -6.13},
                                                          {false, 13, 3.85, 5.33},
                                                          {false, 28, 17.38, 18.8},
                                                          {true, 20, 15.07, 17.24},
                                                          {true, 27, 22.79, 24.41}}) {
    SCOPED_TRACE(mcs);
    const BlockFormat format = block_format(BlockRules{Direction::downlink, {}, false, qam256}, mcs, 1, 50, 6900);
    const auto information = [&](double snr_db) {
      return information_table()
          .at(static_cast<float>(std::pow(10, snr_db / 10)))
          .of[modulation_index(format.bits_per_symbol)];
    };
    EXPECT_LT(information(limit_db - 0.03) * format.coded_bits, format.bits);
    EXPECT_GT(information(limit_db + 0.03) * format.coded_bits, format.bits);
    EXPECT_GT(error_probability(format, information(decoder_db - 0.55)), 0.1);
    EXPECT_LT(error_probability(format, information(decoder_db)), 0.1);
  }
}

TEST_P(EachBackend, FourCqisStartWithinHalfAStepOfViennas) {
  const auto cqi_at = [](double snr_db) {
    Phy phy{flat_link_at(snr_db), {.engine = engine()}};
    return exchange(phy, {0, {.measure = {0}}}).csi.at(0).wideband_cqi[0];
  };
  // Where the Vienna LTE simulator's curves for TS 36.213 Table 7.2.3-1 cross 10%.
  for (const auto& [cqi, snr_db] : {std::pair{1, -6.94}, {7, 4.69}, {10, 10.37}, {15, 19.83}}) {
    EXPECT_LT(cqi_at(snr_db - 0.95), cqi);
    EXPECT_GE(cqi_at(snr_db + 0.95), cqi);
  }
}

}  // namespace
}  // namespace ltemimo::testing

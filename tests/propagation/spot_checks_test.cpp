// A few entries of each channel model's tables. These need no reference data.

#include "propagation/models/departure_zenith.hpp"
#include "propagation/models/model_tables.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// At 6 GHz: the clusters' count, C_phi and ASA; the mean lg DS and lg ASA; DS's correlation distance; the shadowing's
/// deviation, and its correlation with DS.
void spot_expect_parameters(ChannelModel model, Condition condition, const std::vector<double>& expected) {
  const ConditionTable& table = model_table(model)[condition];
  const std::vector<double> ours{static_cast<double>(table.clusters.count),
                                 table.clusters.azimuth_scaling,
                                 table.clusters.asa_deg,
                                 table.mean[lsp::ds].at(6),
                                 table.mean[lsp::asa].at(6),
                                 table.correlation_distance_m[lsp::ds],
                                 table.sigma[lsp::sf].at(6),
                                 table.cross_correlation[1]};
  EXPECT_THAT(ours, ::testing::Pointwise(::testing::DoubleNear(1e-4), expected)) << model_table(model).name;
}

TEST(SpotPropagation, ParametersOfEachMeasuredModel) {
  using enum ChannelModel;
  using enum Condition;
  // TR 38.901 V16.1 Tables 7.5-2 and 7.5-6.
  spot_expect_parameters(uma, los, {12, 1.146, 11, -7.0299, 1.81, 30, 4, -0.4});
  spot_expect_parameters(umi, nlos, {19, 1.273, 22, -7.0328, 1.7424, 10, 7.82, -0.7});
  spot_expect_parameters(rma, indoor, {10, 1.09, 3, -7.47, 1.66, 36, 8, 0});
  spot_expect_parameters(inh, los, {15, 1.211, 8, -7.7005, 1.6204, 8, 3, -0.8});
  // TR 36.873 Table 7.3-6.
  spot_expect_parameters(tr36873_uma, nlos, {20, 1.289, 15, -6.44, 1.87, 40, 6, -0.4});
  spot_expect_parameters(tr36873_umi, los, {12, 1.146, 17, -7.19, 1.75, 7, 3, -0.4});
  // ITU-R M.2135-1 Table A1-7.
  spot_expect_parameters(m2135_inh, nlos, {19, 1.501, 11, -7.41, 1.77, 5, 4, -0.5});
  spot_expect_parameters(m2135_umi, indoor, {12, 1.146, 8, -6.62, 1.76, 10, 7, -0.5});
  spot_expect_parameters(m2135_uma, los, {12, 1.146, 11, -7.03, 1.81, 30, 4, -0.4});
  spot_expect_parameters(m2135_rma, los, {11, 1.123, 3, -7.49, 1.52, 50, 4, -0.5});
}

TEST(SpotPropagation, ParametersThatDistanceLawsBorrow) {
  using enum ChannelModel;
  using enum Condition;
  // NLOS of UMa, SMa and RMa in ITU-R M.2135-1 Table A1-7, with Case 1's 8 dB of shadowing.
  spot_expect_parameters(case1, nlos, {20, 1.289, 15, -6.44, 1.87, 40, 8, -0.4});
  spot_expect_parameters(hata_suburban, nlos, {14, 1.19, 10, -7.12, 1.65, 40, 8, -0.4});
  spot_expect_parameters(hata_open, indoor, {10, 1.09, 3, -7.43, 1.52, 36, 8, -0.5});
}

TEST(SpotPropagation, DepartureZenithsOfEachLaw) {
  using enum ChannelModel;
  const auto expect = [](ChannelModel model, bool los, double mean, double sigma, double offset_deg) {
    const auto ours = departure_zenith(model_table(model).zenith, LinkGeometry<float>{100, 10, 4.5}, los, false, 6);
    EXPECT_THAT((std::array<double, 3>{ours.mean_lg_spread, ours.sigma_lg_spread, ours.offset_deg}),
                ::testing::Pointwise(::testing::DoubleNear(1e-4), {mean, sigma, offset_deg}))
        << model_table(model).name;
  };
  // TR 38.901 Tables 7.5-7 to 7.5-10 and TR 36.873 §7.3, at 100 m, heights of 10 m and 4.5 m, and 6 GHz.
  expect(uma, true, 0.51, 0.4, 0);
  expect(uma, false, 0.66, 0.49, -3.0093);
  expect(umi, true, -0.21, 0.35, 0);  // Its floor.
  expect(umi, false, -0.11, 0.35, -1.9953);
  expect(rma, true, 0.173, 0.34, 0);
  expect(rma, false, 0.231, 0.3, -1.0364);
  expect(inh, true, 1.0195, 0.4099, 0);
  expect(inh, false, 1.08, 0.36, 0);
  expect(tr36873_uma, false, 0.66, 0.49, -3.02);
  expect(tr36873_umi, true, 0.595, 0.4, 0);
  expect(tr36873_umi, false, 0.69, 0.6, -3.1623);
}

}  // namespace
}  // namespace ltemimo::testing

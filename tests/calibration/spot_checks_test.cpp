// Three points of a curve from each published set. These need no reference data.

#include "calibration/plan.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(SpotCalibration, PublishedCurvesKeepTheirEndsAndMedians) {
  const auto expect = [](const std::string& file, const std::string& name, const std::string& metric,
                         const std::vector<double>& percentiles_5_50_95) {
    std::vector<double> points;
    for (const auto& variant : calibration::read_plan({"scenarios/calibration/" + file + ".toml"}, {})) {
      for (const auto& [kind, row] : variant.rows) {
        if (row.variant != name || row.metric != metric || row.provenance != Provenance::published) continue;
        for (const int point : {0, 9, 18}) points.push_back(row.reference.at(point));
      }
    }
    EXPECT_EQ(points, percentiles_5_50_95) << file << " " << name << " " << metric;
  };
  // 3GPP R1-165974.
  expect("tr38901-uma-large-scale", "", "sinr_db", {-9.22, 5.85, 24.74});
  expect("tr38901-inh-large-scale", "", "coupling_gain_db", {-71.1, -59.3, -45});
  // R1-165975.
  expect("tr38901-uma-full", "config 1", "ds_ns", {48.5, 230.9, 956.3});
  expect("tr38901-inh-full", "config 2", "sir_db", {-5.3, -1.1, 5.5});
  // R1-143469, phases 1 and 2.
  expect("tr36873-uma", "K=M=10", "coupling_gain_db", {-133.3, -112.3, -78.9});
  expect("tr36873-uma", "config 2", "sv_ratio_db", {2.1, 7.1, 14.7});
}

}  // namespace
}  // namespace ltemimo::testing

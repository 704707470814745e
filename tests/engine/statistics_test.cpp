#include <cmath>
#include <nlohmann/json.hpp>
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Scenario streaming(double rate_kbps, std::int64_t duration_ms = 1000) {
  Scenario scenario = flat_link();
  scenario.cells.rx_antennas = 2;
  scenario.users.attach_all = false;
  scenario.run = {.duration_ms = duration_ms, .warmup_ms = 0};
  scenario.uplink.enabled = false;
  scenario.cell[0].name = "busy";
  scenario.downlink.traffic = {.model = TrafficModel::constant_rate, .rate_kbps = rate_kbps};
  return scenario;
}

Results cpu_engine(const Scenario& scenario) { return run(scenario, {.engine = {.backend = Backend::cpu}}); }

nlohmann::json summary_of(const Results& results) {
  const Scratch scratch;
  write_results(results, scratch.path());
  return nlohmann::json::parse(scratch.read("summary.json"));
}

/// Packets that come evenly and never leave have ages that are uniform over the run.
TEST_P(EachBackend, PacketsThatStillWaitCountAtTheirAge) {
  Scenario scenario = streaming(1200);
  scenario.user[0].x_m = 300'000;
  const TrafficSummary traffic = run(scenario, {.engine = engine()}).downlink.traffic;
  EXPECT_EQ(traffic.delivered_packets, 0);
  EXPECT_NEAR(traffic.waiting_packets, 100, 1);
  EXPECT_NEAR(traffic.mean_delay_ms, 500, 6);
  EXPECT_NEAR(traffic.p95_delay_ms, 950, 25);  // A bin of the histogram is 2% wide.
  EXPECT_EQ(std::pair(traffic.edge_perceived_mbps, traffic.outage_fraction), std::pair(0.0, 1.0));
}

TEST(Statistics, AFigureWithNoDataIsNull) {
  Scenario scenario = streaming(1);
  scenario.downlink.traffic = {.model = TrafficModel::none};
  const nlohmann::json summary = summary_of(cpu_engine(scenario));
  for (const char* path :
       {"/downlink/traffic/p95_delay_ms", "/downlink/traffic/outage_fraction", "/downlink/traffic/mean_perceived_mbps",
        "/downlink/first_tx_bler", "/downlink/mean_rank", "/uplink/mean_cell_mbps", "/uplink/out_of_coverage_fraction"})
    EXPECT_TRUE(summary.at(nlohmann::json::json_pointer{path}).is_null()) << path;
  EXPECT_EQ(summary["downlink"]["mean_cell_mbps"], 0);
}

TEST_P(EachBackend, OverloadIsNamedWithItsCellAndLoad) {
  Scenario full = streaming(1);
  full.downlink.traffic = {};
  const double capacity_kbps = 1000 * run(full, {.engine = engine()}).downlink.mean_cell_mbps;
  const Results twice = run(streaming(2 * capacity_kbps), {.engine = engine()});
  EXPECT_NEAR(twice.cells[0].dl_offered.value().load, 2, 0.05);
  EXPECT_THAT(twice.warnings, Contains(HasSubstr("overloaded in 1 of 1 cells: busy at")));
  const Results half = run(streaming(capacity_kbps / 2), {.engine = engine()});
  EXPECT_FALSE(half.cells[0].dl_offered.value().overloaded);
  EXPECT_THAT(half.warnings, ::testing::IsEmpty());
}

TEST(Statistics, ARunWithFewFilesSaysHowLongItShouldBe) {
  Scenario scenario = streaming(1);
  scenario.downlink.traffic = {.model = TrafficModel::ftp3, .packet_bytes = 10'000, .files_per_s = 25};
  const Results results = cpu_engine(scenario);
  EXPECT_THAT(results.warnings, Contains(HasSubstr("A run.duration_ms of")));
  const OfferedLoad offered = results.cells[0].dl_offered.value();
  EXPECT_NEAR(std::log(offered.high / offered.load), 1.96 / std::sqrt(offered.mbps / 0.08), 1e-9);
  scenario.run.duration_ms = 20'000;
  EXPECT_THAT(cpu_engine(scenario).warnings, ::testing::IsEmpty());
}

TEST(Statistics, TheMemoryFigureCountsQueues) {
  Scenario scenario = streaming(100'000, 100'000);
  scenario.users.count = 100;
  const auto bytes = [&] { return check(scenario, {.backend = Backend::cpu}).memory_bytes; };
  scenario.downlink.traffic.max_queued_packets = 1;
  const std::int64_t without = bytes();
  scenario.downlink.traffic.max_queued_packets = 10'000;
  EXPECT_GT(bytes() - without, 100 * 10'000 * 40);  // A packet has five 8-byte numbers.
  scenario.users.count = 100'000;
  scenario.downlink.traffic.max_queued_packets = 1'000'000;
  EXPECT_THAT(bytes, throws_saying<InputError>("max_queued_packets"));
}

}  // namespace
}  // namespace ltemimo::testing

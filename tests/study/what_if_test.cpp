#include <algorithm>
#include <cmath>
#include <fstream>
#include <ltemimo/coverage.hpp>
#include <ltemimo/study.hpp>
#include <numbers>
#include "study/plan.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

const SweepOptions cpu_sweep{.engine = {.backend = Backend::cpu}};

Scenario with_new_site(Scenario scenario) {
  for (const double deg : {0, 120, 240})
    scenario.cell.insert(scenario.cell.begin(), {.name = "new", .x_m = 30, .y_m = -20, .azimuth_deg = deg});
  return scenario;
}

/// What user 0 hears of each cell, by its place and azimuth.
std::map<std::tuple<double, double, double>, double> heard_dbm(Scenario scenario) {
  scenario.run.duration_ms = 0;
  const LinkBudget budget = explain(scenario, 0, {cpu_sweep.engine}).budget;
  std::vector<HeardCell> all = budget.interferers;
  all.push_back(budget.serving);
  std::map<std::tuple<double, double, double>, double> dbm;
  for (const HeardCell& heard : all) {
    const CellSpec& cell = scenario.cell[heard.cell];
    dbm[{cell.x_m, cell.y_m, cell.azimuth_deg.value()}] = heard.received_dbm;
  }
  return dbm;
}

TEST(WhatIf, AddingOrReorderingSitesLeavesEveryOtherLinkAsItWas) {
  for (const ChannelModel model : {ChannelModel::uma, ChannelModel::tr36873_umi, ChannelModel::case1}) {
    Scenario scenario = listed_town(true);
    scenario.channel.model = model;
    scenario.cells.tilt_deg = 6;
    const auto before = heard_dbm(scenario);
    ASSERT_EQ(before.size(), 48);
    EXPECT_THAT(heard_dbm(with_new_site(scenario)), ::testing::IsSupersetOf(before));
    std::ranges::reverse(scenario.cell);
    EXPECT_EQ(heard_dbm(scenario), before);
  }
}

TEST(WhatIf, ReorderingSitesLeavesTheFadingAsItWas) {
  Scenario scenario = listed_town(true);
  scenario.users.count = 4;
  const auto channels = [&] {
    Phy phy{scenario, {.engine = cpu_sweep.engine, .max_captures = 1}};
    return exchange(phy, {.tti = 3, .downlink = {.grants = {{.user = 2, .prbs = PrbSet::run(0, 4)}}, .capture = {0}}})
        .downlink.captures.at(0)
        .prbs.at(0)
        .channel;
  };
  const auto before = channels();
  std::ranges::reverse(scenario.cell);
  EXPECT_EQ(channels(), before);
}

TEST(WhatIf, ASiteMoreInAListOfDegreesMovesNoOtherLink) {
  Scratch scratch;
  std::string rows;
  for (int site = 0; site < 16; ++site)
    rows += std::to_string(48.85 + 0.01 * (site >> 2)) + "," + std::to_string(2.35 + 0.015 * (site & 3)) + ",46\n";
  const auto losses_db = [&](const std::string& more) {
    Scenario scenario{.cells = {.tilt_deg = 6}, .users = {.count = 200}};
    add_sites(scenario, {scratch.write("sites.csv", "latitude,longitude,power_dbm\n" + more + rows)});
    scenario.users.min_distance_m = 0;
    std::vector<double> db;
    for (const UserResult& user : attach(scenario).users) db.push_back(user.coupling_loss_db);
    return db;
  };
  const std::vector<double> before = losses_db("");
  const std::vector<double> after = losses_db("48.859,2.364,-30\n");
  // The new site is too weak to serve anybody. It moves the origin, and the two planes differ by millimetres.
  int kept = 0;
  for (std::size_t i = 0; i < before.size(); ++i) kept += std::abs(before[i] - after[i]) < 1 ? 1 : 0;
  EXPECT_EQ(kept, 200);
}

TEST(WhatIf, VariantsHaveTheBaselinesUsersTiltsAndDemand) {
  Scenario today = listed_town(true);
  today.downlink.traffic = {.model = TrafficModel::ftp1, .files_per_s = 2};
  const Study study{.variants = {{"today", today}, {"new", with_new_site(today)}}};
  const study::Plan plan{study, Backend::cpu};
  const Results before = attach(plan.scenarios[0]);
  const Results after = attach(plan.scenarios[1]);
  ASSERT_EQ(after.users.size(), 480);
  for (std::size_t i = 0; i < 480; ++i) {
    ASSERT_EQ(std::tie(before.users[i].x_m, before.users[i].y_m, before.users[i].height_m),
              std::tie(after.users[i].x_m, after.users[i].y_m, after.users[i].height_m));
    ASSERT_GE(after.users[i].rsrp_dbm, before.users[i].rsrp_dbm);
  }
  for (std::size_t i = 0; i < 48; ++i) EXPECT_EQ(after.cells[i + 3].tilt_deg, before.cells[i].tilt_deg);
  EXPECT_DOUBLE_EQ(51 * plan.scenarios[1].downlink.traffic.files_per_s.value(), 48 * 2);
}

TEST(WhatIf, ASiteInAHoleIsAGain) {
  Scenario today = listed_town(true);
  for (CellSpec& cell : today.cell) {
    cell.x_m *= 3;
    cell.y_m *= 3;
  }
  today.run = {.duration_ms = 0, .drops = 4};
  today.users.area_m = {{-1500, -1500, 1500, 1500}};
  const Study study{.variants = {{"today", today}, {"new", with_new_site(today)}}};
  const StudyResults results = sweep(study, Scratch{}.path(), cpu_sweep);
  const MetricResult& lost =
      *std::ranges::find(results.variants[1].metrics, "out_of_coverage_fraction", &MetricResult::metric);
  EXPECT_LT(lost.difference.value + lost.difference.margin.value(), 0);
  EXPECT_THAT(to_text(study, results), HasSubstr("Share of users out of coverage"));
}

TEST(WhatIf, AStudyKeepsOneCopyOfADensity) {
  Scratch scratch;
  scratch.write("people.csv", "x_m,y_m,weight\n100,100,1\n-100,50,2\n");
  scratch.write("base.toml", "layout.sites = 1\nusers.density_file = 'people.csv'\nrun.duration_ms = 0");
  const Study study =
      load_study(scratch.write("study.toml", "scenario = 'base.toml'\nvary.cells.tilt_deg = [2, 4, 6]"));
  for (const StudyVariant& variant : study.variants)
    EXPECT_EQ(variant.scenario.users.density.data(), study.variants[0].scenario.users.density.data());
  sweep(study, scratch.path() / "out", cpu_sweep);
  const auto is_csv = [](const std::filesystem::path& file) { return file.extension() == ".csv"; };
  EXPECT_EQ(std::count_if(std::filesystem::recursive_directory_iterator{scratch.path() / "out/runs"}, {}, is_csv), 1);
  EXPECT_TRUE(std::ranges::equal(load_scenario(scratch.path() / "out/runs/2/scenario.toml").users.density,
                                 study.variants[1].scenario.users.density));
}

TEST(WhatIf, EveryVariantsWarningsAreShown) {
  const Scenario plain{.run = {.duration_ms = 0}, .layout = {.sites = 1}};
  Study study{.variants = {{"low", plain}, {"high", plain}}};
  study.variants[1].scenario.cells.height_m = 200;
  const Scratch scratch;
  for (int time = 0; time < 2; ++time)
    EXPECT_THAT(sweep(study, scratch.path(), cpu_sweep).warnings,
                Contains(HasSubstr(R"("high": TR 38.901 UMa is used outside its range)")));
  EXPECT_THAT(scratch.read("report.html"), HasSubstr("outside its range"));
}

TEST(WhatIf, RunsOfAnotherModelAreKeptAndNotUsed) {
  const Study study{.variants = {{"only", {.run = {.duration_ms = 0}, .layout = {.sites = 1}}}}};
  Scratch scratch;
  sweep(study, scratch.path(), cpu_sweep);
  const std::string stored =
      R"({"dl_user_mbps":[],"format_version":1,"metrics":{"median_geometry_db":99},"origin":"ltemimo 0.1.0 on AVX2","ul_user_mbps":[],"warnings":[]})";
  scratch.write("runs/1/drop-0.json", stored);
  const StudyResults results = sweep(study, scratch.path(), cpu_sweep);
  EXPECT_EQ(results.progress.reused, 0);
  EXPECT_THAT(results.warnings, Contains(HasSubstr("another version or model")));
  EXPECT_EQ(scratch.read("runs/1/drop-0.json"), stored);
  EXPECT_EQ(sweep(study, scratch.path(), cpu_sweep).progress.reused, 1);
}

}  // namespace
}  // namespace ltemimo::testing

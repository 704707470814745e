#include <unistd.h>

#include <fstream>
#include <sstream>

#include "scenario/fields.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::HasSubstr;

Scenario load(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Scratch scratch;
  return load_scenario(scratch.write("s.toml", text), overrides);
}

auto loading(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return [=] { load(text, overrides); };
}

TEST(ScenarioFile, ErrorsNameTheFileLineValueAndRemedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[users]\n\ncuont = 5", "s.toml:3: users.cuont is not a known key. The nearest is users.count."},
      {"[layout]\nisd = 500", "The nearest is layout.isd_m."},
      {"[uplnk]\nalpha = 1", "s.toml:2: uplnk.alpha is not a known key. The nearest is uplink.alpha."},
      {"speed_kmh = 3", "The nearest is users.speed_kmh."},
      {"\"users.count\" = 3", "is not a known key"},
      {"[[cell]]\nx_m = 0\ny_m = 0\ntilt = 3",
       "s.toml:4: cell[0].tilt is not a known key. The nearest is cell[0].tilt_deg."},
      {"[[user]]\nx_m = 1", "s.toml:1: user[0].y_m is missing"},
      {"[cell]\nports = 2", "or [cells] for what all cells share"},
      {"[[users]]\ncount = 2", "users is a list of 1. Use a table, [users]."},
      {"[users]\ncount = \"ten\"", "s.toml:2: users.count is \"ten\". Use a number from 1 to 10000000"},
      {"users.count = 2.5", "users.count is 2.5. Use a whole number."},
      {"users.count = 99999999999", "users.count is 99999999999."},
      {"users.speed_kmh = nan", "users.speed_kmh is nan."},
      {"channel.shadowing = 1", "Use true or false"},
      {"channel.model = \"rural\"", R"(channel.model is "rural". Use "uma", "umi", "rma",)"},
      {"channel.explicit_links = 0", "or \"all\""},
      {"carrier.bandwidth_mhz = 12", "Use 1.4, 3, 5, 10, 15 or 20."},
      {"carrier.frequency_ghz = 2e9", "Use a number from 0.4 to 100."},
      {"\nlayout.sites = 20",
       "s.toml:2: layout.sites is 20, which fills no hexagon. The nearest counts that do are 19 and 37."},
      {"cells.ports = 1\ndownlink.transmission_mode = 4",
       "s.toml:2: downlink.transmission_mode is 4, which uses 2 or 4 ports, but cells.ports is 1."},
      {"carrier.bandwidth_mhz = 1.4\ndownlink.control_symbols = 1", "Use 2 to 4."},
      {"layout.isd_m = 50", "users.min_distance_m is 35, which leaves no room"},
      {"users.area_m = [0, 0, 0, 5]", "which is empty"},
      {"layout.sites_file = \"absent.csv\"", "s.toml:1: layout.sites_file is \"absent.csv\""},
      {"layout.filter.band = 3", "Set layout.sites_file."},
      {"# Nothing\n", "has no keys"},
      {"format_version = 3\nnew_key = 1", "Use a later release."},
      {"[run]\nseed = 1,5", "s.toml:2: \"seed = 1,5\" is not valid TOML."},
      {std::string{"\xFF\xFE[\0r\0", 6}, "Save it as UTF-8"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(loading(text), throws_saying<InputError>(message)) << text;
}

TEST(ScenarioFile, OverridesWinAndAreBlamedForTheirOwnErrors) {
  const Scenario scenario = load("users.per_cell = 3\ncell = [{x_m = 0, y_m = 0}]",
                                 {"users.count=7", "channel.explicit_links=all", "downlink.receiver = MMSE-IRC",
                                  "cell[0].tilt_deg=4", "users.area_m=[0,0,99,99.5]"});
  EXPECT_EQ(check(scenario).users, 7);
  EXPECT_EQ(scenario.channel.explicit_links, all_links);
  EXPECT_EQ(scenario.cell.at(0).tilt_deg, 4);
  EXPECT_THAT(loading("users.count = 3", {"users.count=-1"}),
              throws_saying<InputError>("command line: users.count is -1."));
  EXPECT_THAT(loading("", {"user.count=1"}), throws_saying<InputError>("command line: user"));
  EXPECT_THAT(loading("", {"users.cnt=1"}), throws_saying<InputError>("The nearest is users.count."));
  EXPECT_THAT(loading("", {"users.count"}), throws_saying<InputError>("Write KEY=VALUE"));
  EXPECT_THAT(loading("", {"cell[2].x_m=1"}), throws_saying<InputError>("not a table"));
}

TEST(ScenarioFile, ReadsTheSameFromWindows) {
  EXPECT_EQ(to_toml(load("\xEF\xBB\xBF[users]\r\ncount = 5.0\r\n")), to_toml(load("[users]\ncount = 5")));
}

TEST(ScenarioFile, TheOneAmongTheResultsRepeatsTheRun) {
  Scenario scenario = load_scenario(
      "scenarios/city.toml", {"users.count=20", "run.duration_ms=10", "run.warmup_ms=0", "run.seed=9007199254740993"});
  scenario.name = "\"Zürich\" \\ 'west'\n\x7F";
  scenario.user = {{.x_m = 0.1 + 0.2, .y_m = -1e-7, .indoor = true, .antennas = 4}};
  const Results results = run(scenario);
  const Scratch scratch;
  write_results(results, scratch.path());
  const Results again = run(load_scenario(scratch.path() / "scenario.toml"));
  EXPECT_EQ(users_csv(again), scratch.read("users.csv"));
  EXPECT_THAT(scratch.read("scenario.toml"), ::testing::EndsWith(to_toml(again.scenario)));
  EXPECT_EQ(again.scenario.name, scenario.name);
}

TEST(ScenarioFile, EveryKeyIsInTheManual) {
  std::ostringstream manual;
  manual << std::ifstream{"docs/scenarios.md"}.rdbuf();
  const auto expect_listed = [&](const std::string& key, const auto& /*value*/, const auto& /*rule*/) {
    EXPECT_THAT(manual.str(), HasSubstr("`" + key.substr(key.rfind('.') + 1) + "`"));
  };
  const Scenario scenario{.cell = {{}}, .user = {{}}, .group = {{}}, .pattern = {{}}};
  visit_settings(scenario, expect_listed);
  visit_entry(scenario.cell[0], expect_listed);
  visit_entry(scenario.user[0], expect_listed);
  visit_entry(scenario.group[0], expect_listed);
  visit_entry(scenario.pattern[0], expect_listed);
}

TEST(ResultFiles, KeepNamesAsText) {
  Scenario scenario = flat_link();
  scenario.run.duration_ms = 0;
  scenario.cell = {{.name = "=1+1"}, {.name = "a,\"b\"", .x_m = 500}};
  const Scratch scratch;
  write_results(run(scenario), scratch.path());
  EXPECT_THAT(scratch.read("cells.csv"),
              ::testing::AllOf(HasSubstr("\n0,0,0,'=1+1,"), HasSubstr("\n0,1,1,\"a,\"\"b\"\"\",")));
}

TEST(ResultFiles, AFailedWriteLeavesEarlierOnesWhole) {
  Scratch scratch;
  write_results(attach(flat_link()), scratch.path());
  const std::string earlier = scratch.read("users.csv");
  // The disk fills up while the last file is being written.
  std::filesystem::create_symlink("/dev/full", scratch.path() / (".summary.json." + std::to_string(gettid()) + ".tmp"));
  EXPECT_THAT([&] { write_results({}, scratch.path()); },
              throws_saying<Error>("summary.json cannot be written: No space left"));
  EXPECT_EQ(scratch.read("users.csv"), earlier);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{scratch.path()}, {}), 6);
  write_results({}, scratch.path());
}

}  // namespace
}  // namespace ltemimo::testing

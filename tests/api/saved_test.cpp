// clone_test.cpp has the tests that a resumed simulation goes on exactly.

#include <zlib.h>

#include <fstream>

#include "support/fixtures.hpp"
#include "support/outcome_log.hpp"

namespace ltemimo::testing {
namespace {

std::string with_checksum(std::string text) {
  const auto sum = static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
  return text.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

TEST_P(EachBackend, AnotherBuildDoesASavedRunAgainFromItsActions) {
  Log expected;
  Simulation original{moving_traffic(), {.engine = engine(), .on_tti = write_to(expected)}};
  for (; original.now() < 66; original.step()) act_in_every_way(original);
  act_in_every_way(original);
  Scratch scratch;
  original.save(scratch.path() / "saved");
  std::string text = scratch.read("saved");
  text.resize(text.size() - 4);
  text.insert(text.find(R"("state_from":")") + 14, "another ");

  Log seen;
  Simulation resumed =
      Simulation::resume(scratch.write("other", with_checksum(text)), {.engine = engine(), .on_tti = write_to(seen)});
  EXPECT_TRUE(seen.empty());
  expected.clear();
  original.step(30);
  resumed.step(30);
  EXPECT_EQ(seen, expected);
  EXPECT_EQ(users_csv(resumed.results()), users_csv(original.results()));
}

TEST(SavedSimulation, OfFormatVersion1Opens) {
  Scratch scratch;
  const auto path = scratch.write(
      "saved",
      with_checksum(
          R"({"format":"ltemimo-simulation","format_version":1,"state_from":"ltemimo 0.1.0","tti":12,"own_channel":"",)"
          R"("own_schedulers":[],"actions":8,"entries":[{"scenario":0,"drop":3}],"scenarios":["format_version = 2\n)"
          R"(run.warmup_ms = 0\nlayout.sites = 1\nusers.count = 4\nuplink.traffic.model = \"none\"\n"]}
[2,"leave",0,0,[0.0,0.0,0.0,0.0],0]
[2,"leave",0,1,[0.0,0.0,0.0,0.0],0]
[3,"join",0,1,[0.0,0.0,0.0,0.0],0]
[3,"place_user",0,1,[70.0,80.0,0.0,0.0],0]
[5,"add_waypoint",0,2,[5.0,-90.0,60.0,0.0],0]
[6,"adjust_cell",0,2,[40.0,null,1.0,2.5],0]
[9,"reset_statistics",0,0,[0.0,0.0,0.0,0.0],0]
[12,"push_packet",0,3,[1.0,700.0,0.0,0.0],9]
and a state that no build reads)"));
  const Observation seen = Simulation::resume(path).observe();
  EXPECT_EQ(std::pair(seen.tti, seen.measured_ttis), std::pair(Tti{12}, Tti{3}));
  EXPECT_THAT(seen.users.present, ::testing::ElementsAre(0, 1, 1, 1));
  EXPECT_EQ(std::pair(seen.users.y_m[1], seen.users.x_m[2]), std::pair(80.0, -90.0));
  EXPECT_EQ(std::pair(seen.cells.power_dbm[2], seen.cells.offset_db[2]), std::pair(40.0F, 2.5F));
  EXPECT_EQ(seen.users.uplink.queued_bits[3], 5600);
}

TEST(SavedSimulation, OfABatchResumesOnlyAsOne) {
  Scenario other = one_site(Receiver::mmse_irc, 2, 2, 2);
  other.cells.tilt_deg = 3;
  const std::vector<BatchEntry> entries{{one_site(Receiver::mmse_irc, 2, 2, 2), 4}, {other, 7}};
  SimulationBatch batch{entries};
  batch.step(60);
  const Scratch scratch;
  batch.save(scratch.path() / "saved");
  SimulationBatch resumed = SimulationBatch::resume(scratch.path() / "saved", {.engine = {.mac_on_host = true}});
  batch.step(20);
  resumed.step(20);
  for (const int entry : {0, 1}) EXPECT_EQ(users_csv(resumed.results(entry)), users_csv(batch.results(entry)));
  EXPECT_THAT([&] { std::ignore = Simulation::resume(scratch.path() / "saved"); },
              throws_saying<InputError>("several drops"));
}

TEST(SavedSimulation, RefusesAnotherChannelAndAMissingScheduler) {
  const Scratch scratch;
  const auto path = scratch.path() / "saved";
  const auto with_gain = [](double gain_db) -> SimulationOptions {
    return {.channel = {.gain_db = [gain_db](const LinkEnds& /*ends*/) { return gain_db; }}};
  };
  const auto refusal = [&](const SimulationOptions& options, const char* words) {
    EXPECT_THAT([&] { std::ignore = Simulation::resume(path, options); }, throws_saying<InputError>(words));
  };
  Simulation{flat_link(), with_gain(-90)}.save(path);
  EXPECT_NEAR(Simulation::resume(path, with_gain(-90)).network().users[0].coupling_loss_db, 90, 1e-9);
  refusal(with_gain(-91), "gave other gains");
  refusal({.channel = {.paths = [](const LinkEnds& /*ends*/) { return std::vector<ChannelPath>{}; }}}, "has gain_db");

  SimulationOptions options;
  options.downlink_network_scheduler =
      options.uplink_network_scheduler = [](const auto& /*offer*/, const auto& /*to*/) {};
  Simulation{flat_link(), options}.save(path);
  options.uplink_network_scheduler = nullptr;
  refusal(options, "scheduler of yours in the uplink");
}

TEST(SavedSimulation, WhoseUsersWouldStartInOtherCellsIsRunAgain) {
  Scenario scenario = flat_link(100);
  scenario.cell.push_back({.x_m = 360});
  Simulation original{scenario};
  original.step(60);
  Scratch scratch;
  original.save(scratch.path() / "saved");
  std::string text = scratch.read("saved");
  text.resize(text.size() - 4);
  text.replace(text.find("x_m = 360"), 9, "x_m = 160");
  Simulation resumed = Simulation::resume(scratch.write("other", with_checksum(text)));
  resumed.step(20);
  scenario.cell[1].x_m = 160;
  Simulation expected{scenario};
  expected.step(80);
  EXPECT_EQ(resumed.network().users[0].cell, 1);
  EXPECT_EQ(users_csv(resumed.results()), users_csv(expected.results()));
}

TEST(SavedSimulation, NamesWhatIsWrongWithItsFileAndReplacesNoOther) {
  Scratch scratch;
  Simulation simulation{flat_link(), {.channel = {.gain_db = [](const LinkEnds& /*ends*/) { return -90.0; }}}};
  const auto notes = scratch.write("notes.txt", "mine");
  EXPECT_THAT([&] { simulation.save(notes); }, throws_saying<InputError>("would be lost"));
  EXPECT_EQ(scratch.read("notes.txt"), "mine");
  simulation.save(scratch.path() / "saved");
  simulation.step();
  simulation.save(scratch.path() / "saved");
  std::string text = scratch.read("saved");
  const auto refusal = [&](const std::filesystem::path& path, const char* words) {
    EXPECT_THAT([&] { std::ignore = Simulation::resume(path); }, throws_saying<InputError>(words));
  };
  refusal(scratch.path() / "saved", "Give it again");
  refusal(scratch.path() / "absent", "cannot be read");
  refusal(notes, "is no saved simulation");
  refusal(scratch.write("short", text.substr(0, text.size() / 2)), "cut short");
  text[text.size() - 9] ^= 1;
  refusal(scratch.write("flipped", text), "is damaged");
  refusal(scratch.write("later", with_checksum(R"({"format":"ltemimo-simulation","format_version":2})"
                                               "\n")),
          "later release");
}

}  // namespace
}  // namespace ltemimo::testing

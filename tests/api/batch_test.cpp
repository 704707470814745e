#include <set>
#include "support/fixtures.hpp"
#include "support/outcome_log.hpp"

namespace ltemimo::testing {
namespace {

/// Each entry's outcomes and results are those of its own simulation.
void expect_each_as_if_alone(const std::vector<BatchEntry>& entries, const EngineOptions& engine, Tti end) {
  std::vector<Log> logs(entries.size());
  SimulationBatch batch{entries, {.engine = engine, .on_tti = [&](const TtiOutcome& outcome) {
                                    EXPECT_EQ(outcome.drop, entries[outcome.entry].drop);
                                    write_to(logs[outcome.entry])(outcome);
                                  }}};
  while (batch.now() < end) batch.step();
  batch.finish();
  for (int entry = 0; entry < batch.size(); ++entry) {
    SCOPED_TRACE(entry);
    Log expected;
    Simulation alone{entries[entry].scenario, {.engine = engine, .on_tti = write_to(expected)}, entries[entry].drop};
    while (alone.now() < end) alone.step();
    alone.finish();
    EXPECT_TRUE(logs[entry] == expected);
    EXPECT_TRUE(users_csv(batch.results(entry)) == users_csv(alone.results()));
  }
}

TEST_P(EachBackend, ADropDoesNotDependOnTheVariantsThatItIsBatchedWith) {
  std::vector<BatchEntry> entries(4, {small_network()});
  entries[1].drop = 5;
  entries[2].scenario.cells.tilt_deg = 3;
  entries[2].scenario.users.speed_kmh = 100;
  entries[2].scenario.downlink.scheduler = SchedulerKind::round_robin;
  entries[3].scenario.layout.isd_m = 900;
  entries[3].scenario.downlink.max_mcs = 12;
  entries[3].scenario.uplink.multi_user = true;
  entries[3].scenario.uplink.traffic = {.model = TrafficModel::voip, .discard_ms = 10};
  expect_each_as_if_alone(entries, engine(), 40);
}

TEST_P(EachBackend, BatchedDropsMoveAndHandOverAsTheyWouldAlone) {
  for (const Scenario& scenario : {moving_traffic(), living_network()})
    expect_each_as_if_alone({{scenario, 2}, {scenario, 0}, {scenario, 1}}, {.backend = GetParam(), .threads = 2}, 70);
}

TEST_P(EachBackend, SlowBatchedDropsKeepTheirDistrictsAndEightPorts) {
  for (const Scenario& scenario : {living_districts(), elaborate_network()})
    expect_each_as_if_alone({{scenario, 1}, {scenario, 0}}, engine(), 45);
}

TEST_P(EachBackend, SlowAnAuditedBatchHasRoomForTheEntryThatPairsUsers) {
  Scenario plain = one_site(Receiver::mmse_irc, 2, 2, 4);
  plain.run = {.duration_ms = 6, .warmup_ms = 20};
  plain.carrier.bandwidth_mhz = 1.4;
  plain.uplink.control_prbs = 0;
  plain.users.count = 18;
  Scenario pairing = plain;
  pairing.uplink.multi_user = true;
  const SimulationOptions options{.engine = engine(), .audit_fraction = 1};
  const std::vector<BatchEntry> entries{{plain}, {pairing}, {plain}};
  SimulationBatch batch{entries, options};
  while (batch.now() < 26) batch.step();
  batch.finish();
  for (const int entry : {1, 2}) {
    const AuditRow together = batch.results(entry).audit.uplink.at(0);
    const AuditRow alone = run(entries[entry].scenario, options).audit.uplink.at(0);
    EXPECT_EQ(together.blocks, alone.blocks);
    EXPECT_EQ(together.failures, alone.failures);
  }
}

TEST_P(EachBackend, ARunOfManyDropsGivesWhatEachWouldAlone) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.run = {.duration_ms = 12, .warmup_ms = 4};
  scenario.run.drops = 120;  // On a GPU, enough for the kernels that many cells have.
  const Results together = run(scenario, {.engine = engine()});
  const Results one_by_one = run(scenario, {.engine = engine(), .on_tti = [](const TtiOutcome& /*outcome*/) {}});
  EXPECT_EQ(together.drops, 120);
  EXPECT_FALSE(together.partial);
  EXPECT_TRUE(users_csv(together) == users_csv(one_by_one));
}

TEST_P(EachBackend, ADriverSteersOneEntryOfABatchAndOfItsClone) {
  const Scenario scenario = moving_traffic();
  const auto finished = [](auto& simulation) -> auto& {
    while (simulation.now() < 60) simulation.step();
    simulation.finish();
    return simulation;
  };
  SimulationBatch batch{scenario, 2, {.engine = engine()}, 3};
  Simulation steered{scenario, {.engine = engine()}, 4};
  Simulation untouched{scenario, {.engine = engine()}, 3};
  for (; batch.now() < 15; steered.step()) batch.step();
  EXPECT_EQ(batch.push_packet(1, Direction::uplink, 2, 700), steered.push_packet(Direction::uplink, 2, 700));
  batch.adjust_cell(1, 0, {.on = false});
  steered.adjust_cell(0, {.on = false});
  SimulationBatch clone = batch.clone();
  for (SimulationBatch* each : {&batch, &clone}) {
    EXPECT_TRUE(users_csv(finished(*each).results(0)) == users_csv(finished(untouched).results()));
    EXPECT_TRUE(users_csv(each->results(1)) == users_csv(finished(steered).results()));
  }
}

TEST(SimulationBatch, TellsEachSchedulerItsEntry) {
  std::set<std::pair<int, int>> places;
  const auto note = [&](const SchedulerPlace& place) {
    places.emplace(place.entry, place.drop);
    return nullptr;
  };
  const SimulationBatch batch{flat_link(), 2, {.engine = on_cpu, .uplink_scheduler = note}, 7};
  EXPECT_THAT(places, ::testing::ElementsAre(std::pair{0, 7}, std::pair{1, 8}));
}

TEST(SimulationBatch, NamesWhatKeepsTwoScenariosApart) {
  const auto refuses = [](const char* words, void (*change)(Scenario&)) {
    std::vector<BatchEntry> entries(3, {small_network()});
    change(entries[2].scenario);
    const auto make = [&] { SimulationBatch{entries, {.engine = on_cpu}}; };
    EXPECT_THAT(make, throws_saying<InputError>("Entries 0 and 2"));
    EXPECT_THAT(make, throws_saying<InputError>(words));
  };
  refuses("number of users", [](Scenario& s) { s.users.count = 51; });
  refuses("number of cells", [](Scenario& s) { s.layout.sites = 1; });
  refuses("bandwidth", [](Scenario& s) { s.carrier.bandwidth_mhz = 10; });
  refuses("carriers", [](Scenario& s) { s.secondary_carrier = {{.frequency_ghz = 0.8, .bandwidth_mhz = 3}}; });
  refuses("TDD", [](Scenario& s) { s.carrier.tdd_config = 1; });
  refuses("sounding", [](Scenario& s) { s.uplink.sounding_period_ms = 20; });
  refuses("receivers", [](Scenario& s) { s.uplink.receiver = Receiver::mrc; });
  refuses("transmission mode", [](Scenario& s) { s.downlink.transmission_mode = 3; });
  refuses("256QAM", [](Scenario& s) { s.downlink.use_256qam = true; });
  refuses("moves", [](Scenario& s) { s.users.movement = Movement::line; });
  refuses("warmup_ms", [](Scenario& s) { s.run.warmup_ms = 11; });
}

TEST(SimulationBatch, RefusesSizesAndEntriesThatCannotBe) {
  const SimulationOptions options{.engine = on_cpu};
  EXPECT_THAT(([&] { SimulationBatch{flat_link(), 0, options}; }), throws_saying<InputError>("drops in a batch"));
  EXPECT_THAT(([&] {
                SimulationBatch{std::span<const BatchEntry>{}, options};
              }),
              throws_saying<InputError>("drops in a batch"));
  Scenario large;
  large.users.count = 10'000;
  EXPECT_THAT(([&] { SimulationBatch{large, 60'000, options}; }), throws_saying<InputError>("memory"));
  const SimulationBatch batch{flat_link(), 2, options};
  EXPECT_THAT([&] { std::ignore = batch.results(2); }, throws_saying<InputError>("entry"));
  EXPECT_THAT([&] { std::ignore = batch.network(-1); }, throws_saying<InputError>("entry"));
}

}  // namespace
}  // namespace ltemimo::testing

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace ltemimo::testing {
namespace {

/// Of `expected(prb)`, in dB.
template <class Expected>
double error_db(const ChannelMatrices& found, int link, const Expected& expected) {
  double error = 0;
  double power = 0;
  for (int prb = 0; prb < found.prbs; ++prb) {
    const Mat h = expected(prb);
    power += h.squaredNorm();
    for (int i = 0; i < h.size(); ++i) {
      const auto [rx, tx] = std::div(i, static_cast<int>(h.cols()));
      error += std::norm(std::complex<double>{found.at(link, prb, rx, tx)} - h(rx, tx));
    }
  }
  return db(error / power);
}

TEST_P(EachBackend, AnyLinksMatricesAreTheRaySumWhetherItIsExplicitOrNot) {
  Scenario scenario = one_site(Receiver::mmse_irc, 4, 2, 4);
  scenario.layout.sites = 7;
  scenario.users.tx_antennas = 2;
  scenario.users.speed_kmh = 30;
  scenario.channel.explicit_links = 2;
  Simulation simulation{scenario, {.engine = engine()}};
  simulation.step(18);
  const int own = simulation.network().users[3].cell;
  for (const Direction direction : {Direction::downlink, Direction::uplink}) {
    const double noise_dbm = -174 + db(180e3) + (direction == Direction::downlink ? 9 : 5);
    const std::vector<Link> links{{direction, 3, own}, {direction, 3, (own + 10) % 21}};
    const ChannelMatrices found = simulation.channels(links);
    EXPECT_EQ(found.tti, 17);
    for (int i = 0; i < 2; ++i) {
      const RaySum rays{scenario, links[i].cell, 3};
      const auto expected = [&](int prb) {
        return Mat{rays.channel(direction, 17, prb) * std::pow(10, noise_dbm / 20)};
      };
      EXPECT_LT(error_db(found, i, expected), -45);
    }
  }
  EXPECT_THAT([&] { std::ignore = simulation.channels(std::array{Link{.cell = 21}}); },
              throws_saying<InputError>("number is 21"));
}

TEST(Channels, OfAMovingUserDoNotDependOnWhetherTheLinkIsExplicit) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.users.movement = Movement::line;
  scenario.mobility.segment_m = 1000;
  const auto matrices = [&](int explicit_links) {
    scenario.channel.explicit_links = explicit_links;
    Simulation simulation{scenario};
    simulation.step(120);
    return simulation.channels(std::array{Link{.user = 1, .cell = (simulation.network().users[1].cell + 1) % 3}});
  };
  const ChannelMatrices expected = matrices(3);
  const auto of_expected = [&](int prb) {
    return Mat{Mat::NullaryExpr(2, 2, [&](Eigen::Index rx, Eigen::Index tx) {
      return std::complex<double>{expected.at(0, prb, static_cast<int>(rx), static_cast<int>(tx))};
    })};
  };
  EXPECT_LT(error_db(matrices(1), 0, of_expected), -40);
}

TEST(Channels, AreRecordedInNumPysFormatAndReplaceNoFile) {
  const Scratch scratch;
  Simulation simulation{one_site(Receiver::mmse_irc, 4, 2, 2)};
  const std::vector<Link> links{{.user = 0}, {.user = 5, .cell = 2}};
  simulation.record_channels(scratch.path() / "h.npy", links, 3, 5);
  const std::string text = scratch.read("h.npy");
  const ChannelMatrices last = simulation.channels(links);
  const std::size_t bytes = 8 * last.values.size();
  EXPECT_EQ(last.tti, 14);
  EXPECT_THAT(text.substr(10, 118), ::testing::HasSubstr("'shape': (3, 2, 15, 2, 4)"));
  ASSERT_EQ(text.size(), 128 + 3 * bytes);
  EXPECT_EQ(text.substr(128 + 2 * bytes), std::string(reinterpret_cast<const char*>(last.values.data()), bytes));
  EXPECT_THAT([&] { simulation.record_channels(scratch.path() / "h.npy", links, 1); },
              throws_saying<InputError>("there already"));
}

/// Two isotropic, vertical ports half a wavelength apart, that face east; and a user with a crossed pair.
Scenario bare_antennas() {
  Scenario scenario = flat_link(200);
  scenario.channel = {};
  scenario.carrier = {.bandwidth_mhz = 5, .uplink_frequency_ghz = 1.81};
  scenario.cells.ports = scenario.cells.rx_antennas = 2;
  scenario.cell[0].azimuth_deg = 90;
  scenario.cells.tilt_deg = 0;
  scenario.users.antennas = scenario.users.tx_antennas = 2;
  scenario.user[0].speed_kmh = 60;
  scenario.user[0].heading_deg = 0;
  return scenario;
}

std::vector<ChannelPath> random_paths(int count, double spread_ns) {
  std::mt19937 random{5};
  const auto within = [&](double low, double high) { return std::uniform_real_distribution{low, high}(random); };
  std::vector<ChannelPath> paths(count);
  for (ChannelPath& path : paths) {
    path = {700 - spread_ns * std::log(within(0, 1)), within(-60, 60), within(80, 110), within(-180, 180),
            within(60, 100)};
    for (std::complex<double>& gain : path.gain)
      gain = std::polar(1e-5 * within(0.1, 1) * std::exp((700 - path.delay_ns) / spread_ns / 2), within(-3, 3));
  }
  return paths;
}

/// TR 38.901 equation 7.5-22 for `bare_antennas`, whose user has gone so far north.
Mat sum_of_paths(std::span<const ChannelPath> paths, Direction direction, int prb, double north_m) {
  constexpr double rad = std::numbers::pi / 180;
  const double ghz = direction == Direction::downlink ? 2 : 1.81;
  Mat h = Mat::Zero(2, 2);
  for (const ChannelPath& path : paths) {
    const double turns = -(ghz - 2 + (prb - 12) * 180e-6) * path.delay_ns +
                         north_m * std::sin(path.zoa_deg * rad) * std::sin(path.aoa_deg * rad) * ghz / 0.299792458;
    for (int i = 0; i < 4; ++i) {
      const auto [antenna, port] = std::div(i, 2);
      const double across = 0.5 * port * std::sin(path.zod_deg * rad) * std::sin(path.aod_deg * rad);
      h(antenna, port) += path.gain.at(antenna == 0 ? 0 : 2) * std::polar(1.0, 2 * std::numbers::pi * (turns + across));
    }
  }
  return direction == Direction::downlink ? h : Mat{h.transpose()};
}

TEST_P(EachBackend, OwnPathsGiveTheirSumInBothDirections) {
  for (const auto& [count, most_db] : {std::pair{1, -35}, {24, -35}, {100, -20}}) {
    const std::vector<ChannelPath> paths = random_paths(count, 200);
    Simulation simulation{
        bare_antennas(),
        {.engine = engine(), .channel = {.paths = [&](const LinkEnds& /*ends*/) { return std::vector{paths}; }}}};
    simulation.step(4);
    for (const Direction direction : {Direction::downlink, Direction::uplink}) {
      const auto expected = [&](int prb) { return sum_of_paths(paths, direction, prb, 3 * 60 / 3600.0); };
      EXPECT_LT(error_db(simulation.channels(std::array{Link{direction}}), 0, expected), most_db) << count;
    }
    double gain = 0;
    for (const ChannelPath& path : paths) gain += (std::norm(path.gain[0]) + std::norm(path.gain[2])) / 2;
    EXPECT_NEAR(simulation.network().users[0].coupling_loss_db, -db(gain), 0.01);
  }
}

TEST_P(EachBackend, OwnPathsLoseWhatTheCellsFeederDoes) {
  const OwnChannel channel{.paths = [](const LinkEnds& /*ends*/) {
    return std::vector<ChannelPath>{{.gain = {1e-5, 0, 1e-5, 0}}};
  }};
  for (const auto& [common_db, own_db] : {std::pair{10, std::optional<double>{}}, {0, 10}, {10, 3}}) {
    Scenario scenario = bare_antennas();
    scenario.cells.feeder_loss_db = common_db;
    scenario.cell[0].feeder_loss_db = own_db;
    Simulation simulation{scenario, {.engine = engine(), .channel = channel}};
    simulation.step();
    const double loss_db = 100 + own_db.value_or(common_db);
    EXPECT_NEAR(simulation.network().users[0].coupling_loss_db, loss_db, 0.01);
    EXPECT_NEAR(db(std::norm(simulation.channels(std::array{Link{}}).at(0, 0, 0, 0))), -loss_db, 0.1);
  }
}

TEST_P(EachBackend, OwnPathsHaveTheirPhasesWhereAMovingUserIsPlaced) {
  Scenario scenario = bare_antennas();
  scenario.user[0].movement = Movement::line;
  const std::vector<ChannelPath> paths = random_paths(10, 200);
  const auto north_of_100_m = [&](const LinkEnds& ends) { return ends.y_m > 100 ? paths : std::vector<ChannelPath>{}; };
  Simulation simulation{scenario, {.engine = engine(), .channel = {.paths = north_of_100_m}}};
  simulation.step(40);
  EXPECT_GT(simulation.network().users[0].coupling_loss_db, 200);
  simulation.place_user(0, 171.3, 120.7);
  simulation.step(6);
  const auto expected = [&](int prb) { return sum_of_paths(paths, Direction::downlink, prb, 5 * 60 / 3600.0); };
  EXPECT_LT(error_db(simulation.channels(std::array{Link{}}), 0, expected), -35);
  simulation.step(60);
  EXPECT_GT(simulation.results().downlink.delivered_bits, 0);
}

TEST_P(EachBackend, OneOwnPathKeepsItsPowerFromSegmentToSegment) {
  Scenario scenario = bare_antennas();
  scenario.user[0].movement = Movement::line;
  scenario.mobility.segment_m = scenario.mobility.cross_fade_m = 1;
  // Its phase is not that of a plane wave, so each segment's is unrelated to the last.
  const auto direct = [](const LinkEnds& ends) {
    return std::vector<ChannelPath>{{.gain = {std::polar(1e-5, 40 * ends.y_m * ends.y_m), 0, 0, 0}}};
  };
  Simulation simulation{scenario, {.engine = engine(), .channel = {.paths = direct}}};
  while (simulation.now() < 400) {
    simulation.step(10);
    ASSERT_NEAR(db(std::norm(simulation.channels(std::array{Link{}}).at(0, 0, 0, 0))), -100, 0.1) << simulation.now();
  }
}

TEST_P(EachBackend, OwnGainsSetTheCellAndTheSinr) {
  Scenario scenario = flat_link();
  scenario.cells.power_dbm = 30;
  scenario.cell.push_back({.x_m = 900});
  scenario.user.push_back({.x_m = 60});
  const auto gain_db = [](const LinkEnds& ends) { return (ends.cell == 1) == (ends.x_m == 50) ? -100.0 : -112.0; };
  const SimulationOptions options{.engine = engine(), .channel = {gain_db}};
  const Trace all = trace(scenario, options);
  EXPECT_EQ(all.results.users[0].cell, 1);
  const double noise_dbm = -174 + db(9e6) + 9;
  EXPECT_NEAR(all.downlink.back().at(0).blocks[0].sinr_db, -70 - db(std::pow(10, -8.2) + std::pow(10, noise_dbm / 10)),
              0.01);
  scenario.run.duration_ms = 0;
  EXPECT_NEAR(run(scenario, options).users[1].coupling_loss_db, 100, 1e-9);
  EXPECT_EQ((Phy{scenario, {.engine = engine(), .channel = {gain_db}}}.network().users[0].cell), 1);
  EXPECT_THAT([&] { std::ignore = run(scenario, {.channel = {[](const LinkEnds& /*ends*/) { return 100.0; }}}); },
              throws_saying<InputError>("a loss is negative"));
}

TEST(ChannelFile, TakesANameThatWasSavedAsANumberForThatName) {
  Scratch scratch;
  Scenario scenario = flat_link();
  scenario.cell = {{.name = "1"}, {.name = "2", .x_m = 500}};
  const OwnChannel channel =
      load_channel(scenario, {scratch.write("channel.csv", "x_m,y_m,cell,gain_db\n0,9,1.0,-90\n")});
  EXPECT_EQ(channel.gain_db({.cell = 0, .y_m = 9}), -90);
}

TEST(ChannelFile, GivesGainsOrPathsOfTheNearestPoint) {
  Scratch scratch;
  Scenario scenario = flat_link();
  scenario.cell = {{.name = "North", .azimuth_deg = 0}, {.name = "South", .azimuth_deg = 180}, {.x_m = 500}};
  const auto load = [&](const std::string& text) {
    return load_channel(scenario, {scratch.write("channel.csv", text)});
  };
  const OwnChannel gains = load("x_m,y_m,cell,gain_db\n0,100,north,-90\n0,100,2,-120\n12,100,North,-95\n");
  EXPECT_EQ(gains.gain_db({.cell = 0, .x_m = 5, .y_m = 101}), -90);
  EXPECT_EQ(gains.gain_db({.cell = 0, .x_m = 7, .y_m = 101}), -95);
  EXPECT_EQ(gains.gain_db({.cell = 2, .x_m = 0, .y_m = 100}), -120);
  EXPECT_EQ(gains.gain_db({.cell = 1, .x_m = 0, .y_m = 100}), -HUGE_VAL);
  EXPECT_THAT([&] { gains.gain_db({.x_m = 23, .y_m = 100}); }, throws_saying<InputError>("no point within 10 m"));

  const std::string titles = "x_m,y_m,height_m,site,delay_ns,aod_deg,zod_deg,aoa_deg,zoa_deg,gain_db,phase_deg\n";
  const OwnChannel paths = load(
      titles + "0,100,1.5,0,330,90,95,-90,85,-80,90\n0,100,1.5,0,500,0,90,0,90,-90,0\n0,100,7,1,900,0,90,0,90,-99,0\n");
  const std::vector<ChannelPath> found = paths.paths({.cell = 1, .y_m = 100, .height_m = 1.5});
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(std::tuple(found[0].delay_ns, found[0].aod_deg, found[0].zoa_deg), std::tuple(330, 90, 85));
  EXPECT_NEAR(std::abs(found[0].gain[3] - std::complex{0.0, -1e-4}), 0, 1e-12);
  EXPECT_EQ(paths.paths({.cell = 2, .y_m = 100, .height_m = 6}).size(), 1);

  const auto refusal = [&](const std::string& text, const char* words) {
    EXPECT_THAT([&] { std::ignore = load(text); }, throws_saying<InputError>(words));
  };
  refusal("x_m,y_m,cell,gain_db\n0,100,East,-90\n", "a name from the scenario");
  refusal("x_m,y_m,cell,gain_db\n0,100,0,-90\nNaN,100,1,-80\n", "3: it has no place");
  refusal("x_m,y_m,cell,gain_db\n0,100,0,90\n", "gain_db is");
  refusal("x_m,y_m,cell,gain_db\n0,100,0,-90\n0,100,0,-91\n", "has a gain at this point already");
  refusal("x_m,y_m,cell,path_gain\n0,100,0,8.9e-10\n0,100,1,0\n", "seem to be linear");
  refusal(titles + "0,100,1.5,0,330,0.3,1.7,3.4,1.4,-80,0\n", "seem to be in radians");
  refusal(titles + "0,100,1.5,0,3.3e-7,90,95,-90,85,-80,0\n", "seem to be in seconds");
  refusal("x_m,y_m,site,gain_db\n0,100,0,-90\n", "no column cell");
  refusal("x_m,y_m,site,gain_db,delay_ns\n0,100,0,-90,5\n", "no column aod_deg");
  refusal(
      "x_m,y_m,cell,delay_ns,aod_deg,zod_deg,aoa_deg,zoa_deg,gain_db,phase_deg\n0,99,0,1,0,90,0,90,-80,0\n0,99,1,1,0,"
      "90,0,90,-80,0\n",
      "once for all");
}

}  // namespace
}  // namespace ltemimo::testing

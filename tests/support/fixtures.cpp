#include "support/fixtures.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "input/gis/gis.hpp"

namespace ltemimo::testing {

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EachBackend);
INSTANTIATE_TEST_SUITE_P(On, EachBackend, ::testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) { return test.param == Backend::cpu ? "cpu" : "cuda"; });

bool has_gpu() {
  if (choose_platform().backend == Backend::cuda) return true;
  EXPECT_STRNE(std::getenv("LTEMIMO_REQUIRE_GPU"), "1") << "There is no GPU.";
  return false;
}

bool has_gdal() { return gis::is_available(); }

Scenario ideal() {
  Scenario scenario;
  scenario.downlink.impairments = scenario.uplink.impairments = false;
  scenario.downlink.ideal_control = true;
  return scenario;
}

Scenario flat_link(double distance_m) {
  Scenario scenario = ideal();
  scenario.cells.ports = 1;
  scenario.cells.rx_antennas = 1;
  scenario.cells.antenna = {
      .polarisation = Polarisation::vertical, .gain_dbi = 0, .front_to_back_db = 0, .elements_per_port = 1};
  scenario.users.antennas = 1;
  scenario.users.attach_all = true;
  scenario.channel = {.fading = Fading::identity, .line_of_sight = LineOfSight::always, .shadowing = false};
  scenario.cell = {{}};
  scenario.user = {{.x_m = distance_m}};
  return scenario;
}

Scenario flat_link_at(double snr_db) {
  // UMa in line of sight before its breakpoint, at 2 GHz and 23.5 m below the antenna.
  const double loss_db = 28 + 22 * std::log10(std::hypot(300, 23.5)) + 20 * std::log10(2);
  const double thermal_dbm = -174 + 10 * std::log10(180e3);
  Scenario scenario = flat_link(300);
  scenario.cells.noise_figure_db = scenario.users.noise_figure_db = 20;
  scenario.cells.power_dbm = snr_db + thermal_dbm + 20 + loss_db + 10 * std::log10(50);
  scenario.uplink.p0_dbm = std::max(snr_db + thermal_dbm + 20, -140.0);
  scenario.uplink.alpha = 1;
  scenario.users.power_dbm = 40;
  return scenario;
}

Scenario small_network() {
  Scenario scenario = ideal();
  scenario.run = {.duration_ms = 40, .warmup_ms = 10};
  scenario.carrier.bandwidth_mhz = 5;
  scenario.cells.ports = 4;
  scenario.cells.rx_antennas = 4;
  scenario.users.count = 50;
  scenario.channel.explicit_links = 6;
  return scenario;
}

Scenario elaborate_network() {
  Scenario scenario = small_network();
  scenario.layout.sites = 1;
  scenario.cells.ports = 8;
  scenario.users.count = 18;
  scenario.users.tx_antennas = 2;
  scenario.users.four_antenna_fraction = 0.5;
  scenario.channel.explicit_links = 2;
  scenario.downlink.use_256qam = true;
  scenario.downlink.ideal_control = false;
  scenario.uplink.target_sinr_db = 10;
  for (DirectionSettings* link : std::array<DirectionSettings*, 2>{&scenario.downlink, &scenario.uplink}) {
    link->receiver = Receiver::mmse_sic;
    link->multi_user = true;
    link->channel_estimation_pilots = 12;
    link->covariance_samples = 24;
    link->measurement_error_db = 1;
    link->evm_pct = 3;
  }
  return scenario;
}

Scenario living_network() {
  Scenario scenario = small_network();
  scenario.run.duration_ms = 150;
  scenario.downlink.impairments = scenario.uplink.impairments = true;
  scenario.downlink.ideal_control = false;
  scenario.layout = {.sites = 1, .isd_m = 150};
  scenario.cell = {{.x_m = 50, .y_m = 30, .small = true}};
  scenario.secondary_carrier = {{.frequency_ghz = 0.8, .bandwidth_mhz = 3}};
  scenario.channel.explicit_links = 2;
  scenario.users.count = 14;
  scenario.users.min_distance_m = 5;
  scenario.users.movement = Movement::random_waypoint;
  scenario.group = {{.name = "fast", .fraction = 0.6, .speed_kmh = 200, .downlink = {.model = TrafficModel::video}}};
  scenario.mobility = {.update_ms = 10, .segment_m = 2, .cross_fade_m = 1};
  scenario.handover = {
      .filter_coefficient = 0, .offset_db = -1, .time_to_trigger_ms = 0, .interruption_ms = 5, .preparation_ms = 10};
  scenario.coordination = {.blank_subframes = "10000", .muting = true};
  scenario.uplink.traffic = {.model = TrafficModel::ftp1, .packet_bytes = 2000, .files_per_s = 100};
  return scenario;
}

Scenario living_districts() {
  Scenario scenario = living_network();
  scenario.run.duration_ms = 800;
  scenario.carrier.bandwidth_mhz = scenario.secondary_carrier[0].bandwidth_mhz = 1.4;
  scenario.layout = {.sites = 61, .isd_m = 100};
  scenario.channel.explicit_links = 5;
  scenario.channel.near_cells = 16;
  scenario.users.count = 6;
  scenario.group[0].speed_kmh = 500;
  scenario.mobility = {.update_ms = 20, .segment_m = 30, .cross_fade_m = 10};
  return scenario;
}

Scenario moving_traffic() {
  Scenario scenario = living_network();
  scenario.coordination.muting = false;
  scenario.group[0].downlink = {.model = TrafficModel::video, .rate_kbps = 4000, .discard_ms = 15};
  scenario.downlink.max_transmissions = 2;
  return scenario;
}

Scenario beamed_network(int mode) {
  Scenario scenario = moving_traffic();
  scenario.carrier.tdd_config = 1;
  scenario.users.array_tilt_deg = 45;
  scenario.channel.explicit_links = 3;
  scenario.downlink.transmission_mode = mode;
  scenario.downlink.multi_user = scenario.uplink.multi_user = scenario.uplink.joint_reception = true;
  scenario.uplink.receiver = Receiver::mmse_sic;
  scenario.uplink.tti_bundling_loss_db = attach(scenario).users[0].coupling_loss_db;
  return scenario;
}

Scenario banded_network() {
  Scenario scenario = moving_traffic();
  scenario.secondary_carrier.clear();
  scenario.coordination = {};
  scenario.cell.clear();
  scenario.layout.sites = 7;
  scenario.users.count = 14;
  scenario.cells.ports = scenario.cells.rx_antennas = 2;
  scenario.mobility.segment_m = 6;
  scenario.run.duration_ms = 100;
  scenario.users.max_carriers = 2;
  scenario.band = {{.earfcn = 6300, .bandwidth_mhz = 3},
                   {.earfcn = 1300, .bandwidth_mhz = 5},
                   {.earfcn = 38000, .bandwidth_mhz = 3}};
  scenario.change = {{.sites = {"site1"}, .bands = {"B3"}, .bandwidth_mhz = 1.4},
                     {.sites = {"site2"}, .bands = {"B38"}, .on = false}};
  return scenario;
}

Scenario with_full_buffers(Scenario scenario) {
  scenario.downlink.traffic = scenario.uplink.traffic = {};
  scenario.bearer.clear();
  for (GroupSpec& group : scenario.group) group.downlink = group.uplink = {};
  return scenario;
}

Scenario one_site(Receiver receiver, int ports, int antennas, int rx_antennas) {
  Scenario scenario = ideal();
  scenario.layout.sites = 1;
  scenario.carrier.bandwidth_mhz = 3;
  scenario.cells.power_dbm = 30;
  scenario.cells.ports = ports;
  scenario.cells.rx_antennas = rx_antennas;
  scenario.users.count = 8;
  scenario.users.antennas = antennas;
  scenario.downlink.receiver = scenario.uplink.receiver = receiver;
  return scenario;
}

void act_in_every_way(Simulation& simulation) {
  const Tti now = simulation.now();
  const auto ms = static_cast<double>(now);
  if (now % 9 == 0) simulation.push_packet(Direction::uplink, 3, 500, 0, now);
  if (now == 11) simulation.leave(3);
  if (now == 17) simulation.hand_over(1, simulation.network().users[1].cell == 0 ? 1 : 0);
  if (now == 22) simulation.place_user(2, 80, -60);
  if (now == 26) simulation.join(3);
  if (now == 31) simulation.reset_statistics();
  if (now >= 33 && now % 11 == 0) simulation.add_waypoint(4, {ms, 40 + ms / 50, 70});
  if (now == 40) simulation.adjust_cell(2, {.power_dbm = 30, .tilt_deg = 3, .offset_db = 6});
  if (now == 53) simulation.adjust_cell(0, {.on = false});
}

Scenario listed_town(bool hole) {
  Scenario scenario;
  for (int east = -2; east <= 2; ++east) {
    for (int north = -2; north <= 2; ++north) {
      if (hole && std::abs(east) < 2 && std::abs(north) < 2) continue;
      for (const double deg : {0, 120, 240})
        scenario.cell.push_back({.x_m = 400.0 * east, .y_m = 400.0 * north, .azimuth_deg = deg});
    }
  }
  return scenario;
}

Results attach(Scenario scenario) {
  scenario.run.duration_ms = 0;
  return run(scenario, {.engine = {.backend = Backend::cpu}});
}

SchedulerFactory fixed_grant(PrbSet prbs, std::optional<int> mcs) {
  struct Fixed : Scheduler {
    Allocation allocation;
    void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
      if (opportunity.free.contains(allocation.prbs))
        allocations.push_back({opportunity.candidates[0].user, allocation.prbs, allocation.mcs});
    }
  };
  return [=](const SchedulerPlace& /*place*/) {
    auto scheduler = std::make_unique<Fixed>();
    scheduler->allocation = {0, prbs, mcs};
    return scheduler;
  };
}

Trace trace(const Scenario& scenario, SimulationOptions options) {
  Trace kept;
  options.on_tti = [&](const TtiOutcome& outcome) {
    kept.downlink.emplace_back(outcome.downlink.begin(), outcome.downlink.end());
    kept.uplink.emplace_back(outcome.uplink.begin(), outcome.uplink.end());
    kept.csi.emplace_back(outcome.csi.begin(), outcome.csi.end());
    kept.packets.insert(kept.packets.end(), outcome.packets.begin(), outcome.packets.end());
    for (const CellChange& change : outcome.cell_changes) kept.cell_changes.emplace_back(outcome.tti, change);
  };
  kept.results = run(scenario, options);
  return kept;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "ltemimo-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error{"No temporary directory"};
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, const std::string& text) {
  std::ofstream{path_ / name, std::ios::binary} << text;
  return path_ / name;
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream{path_ / name, std::ios::binary}.rdbuf();
  return text.str();
}

std::string users_csv(const Results& results) {
  const Scratch scratch;
  write_results(results, scratch.path());
  return scratch.read("users.csv");
}

std::filesystem::path reference_file(const std::string& name) {
  const char* folder = std::getenv("LTEMIMO_REFERENCE_DATA");
  return folder == nullptr ? "" : std::filesystem::path{folder} / name;
}

std::vector<Row> reference_table(const std::string& name) {
  std::ifstream file{reference_file(name)};
  std::vector<std::string> titles;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line.substr(0, line.find('\r')) + ","};
    const bool is_header = titles.empty();
    Row row;
    for (std::string field; std::getline(fields, field, ',');) {
      if (is_header) titles.push_back(field);
      row.emplace(titles.at(row.size()), field);
    }
    if (!is_header) rows.push_back(row);
  }
  if (rows.empty()) throw std::runtime_error{"No rows in " + reference_file(name).string()};
  return rows;
}

}  // namespace ltemimo::testing

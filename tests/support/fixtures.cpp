#include "support/fixtures.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ltemimo::testing {

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EachBackend);
INSTANTIATE_TEST_SUITE_P(On, EachBackend, ::testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) { return test.param == Backend::cpu ? "cpu" : "cuda"; });

Scenario flat_link(double distance_m) {
  Scenario scenario;
  scenario.cells.ports = 1;
  scenario.cells.rx_antennas = 1;
  scenario.cells.antenna = {
      .polarisation = Polarisation::vertical, .gain_dbi = 0, .front_to_back_db = 0, .elements_per_port = 1};
  scenario.users.antennas = 1;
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
  Scenario scenario;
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
  scenario.uplink.target_sinr_db = 10;
  for (LinkSettings* link : std::array<LinkSettings*, 2>{&scenario.downlink, &scenario.uplink}) {
    link->receiver = Receiver::mmse_sic;
    link->multi_user = true;
    link->channel_estimation_pilots = 12;
    link->covariance_samples = 24;
    link->measurement_error_db = 1;
    link->evm_pct = 3;
  }
  return scenario;
}

Scenario one_site(Receiver receiver, int ports, int antennas, int rx_antennas) {
  Scenario scenario;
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

Trace trace(const Scenario& scenario, SimulationOptions options) {
  Trace kept;
  options.on_tti = [&](const TtiOutcome& outcome) {
    kept.downlink.emplace_back(outcome.downlink.begin(), outcome.downlink.end());
    kept.uplink.emplace_back(outcome.uplink.begin(), outcome.uplink.end());
    kept.csi.emplace_back(outcome.csi.begin(), outcome.csi.end());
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

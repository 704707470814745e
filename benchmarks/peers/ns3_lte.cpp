// Times the LTE module of ns-3.37 on the workload of scenarios/reference.toml. `compare ns3` builds and runs it.
// Prints one line of JSON, and exits with 1 if either direction delivered nothing. --help lists the options.

#include <ns3/boolean.h>
#include <ns3/command-line.h>
#include <ns3/config.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/double.h>
#include <ns3/lte-helper.h>
#include <ns3/string.h>
#include <ns3/uinteger.h>
#include <unistd.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <random>
#include <valarray>
#include <vector>

namespace {

using Complex = std::complex<double>;  // Also a point on the ground, in metres.
using std::numbers::pi;

constexpr int num_prbs = 50;
constexpr double isd_m = 500;

double uniform(std::mt19937& random) { return std::uniform_real_distribution{}(random); }

/// ns-3 looks its fading up in a file that Debian leaves out: a row of gains in dB for each PRB, by default 10,000 at
/// 1 ms. Here H(f, t) is the sum of a exp(j phi + 2 pi j (f_d t - f tau)) over rays on the ETU taps (TS 36.104 §B.2).
void write_fading_trace(const std::filesystem::path& path, std::mt19937& random) {
  constexpr int num_ttis = 10'000;
  constexpr std::size_t rays_per_tap = 16;
  constexpr double max_doppler_hz = 3 / 3.6 / 0.15;  // 3 km/h at the wavelength of 2 GHz
  const std::valarray<double> delay_ns{0, 50, 120, 200, 230, 500, 1600, 2300, 5000};
  const std::valarray<double> power_db{-1, -1, -1, 0, 0, 0, -3, -5, -7};
  const std::valarray<double> power = std::pow(10.0, power_db / 10.0);

  std::valarray<Complex> rays(power.size() * rays_per_tap);
  std::valarray<Complex> turn_per_tti = rays;
  std::valarray<Complex> turn_per_prb = rays;
  for (std::size_t ray = 0; ray < rays.size(); ++ray) {
    const std::size_t tap = ray / rays_per_tap;
    rays[ray] = std::polar(std::sqrt(power[tap] / power.sum() / rays_per_tap), 2 * pi * uniform(random));
    turn_per_tti[ray] = std::polar(1.0, 2 * pi * max_doppler_hz * 1e-3 * std::cos(2 * pi * uniform(random)));
    turn_per_prb[ray] = std::polar(1.0, -2 * pi * 180e3 * delay_ns[tap] * 1e-9);
  }
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path);
  for (int prb = 0; prb < num_prbs; ++prb, rays *= turn_per_prb) {
    std::valarray<Complex> now = rays;
    for (int tti = 0; tti < num_ttis; ++tti, now *= turn_per_tti) file << 10 * std::log10(std::norm(now.sum())) << ' ';
    file << '\n';
  }
}

ns3::Ptr<ns3::LteHelper> configure_lte(std::mt19937& random) {
  const std::filesystem::path trace = std::filesystem::temp_directory_path() / ("fading-" + std::to_string(getpid()));
  write_fading_trace(trace, random);
  const std::pair<std::string, std::string> settings[] = {
      {"LteHelper::Scheduler", "ns3::PfFfMacScheduler"},
      {"LteHelper::UseIdealRrc", "true"},
      {"LteEnbRrc::EpsBearerToRlcMapping", "RlcSmAlways"},  // Full buffers, with no IP stack to pay for
      {"LteEnbRrc::DefaultTransmissionMode", "2"},          // TM3: ns-3 counts from 0
      {"LteEnbRrc::SrsPeriodicity", "40"},                  // In ms. Each user of a cell takes a subframe of it.
      {"LteEnbNetDevice::DlBandwidth", std::to_string(num_prbs)},
      {"LteEnbNetDevice::UlBandwidth", std::to_string(num_prbs)},
      {"LteEnbPhy::TxPower", "46"},
      {"LteUePhy::TxPower", "23"},
      // A user who dropped out would shrink the workload.
      {"LteUePhy::EnableRlfDetection", "false"},
      {"LteSpectrumPhy::CtrlErrorModelEnabled", "false"},
      // The macro cell of TR 36.814: a 70-degree sector, and a loss of 128.1 dB + 37.6 log10(d / 1 km).
      {"ParabolicAntennaModel::Beamwidth", "70"},
      {"LteHelper::PathlossModel", "ns3::LogDistancePropagationLossModel"},
      {"LogDistancePropagationLossModel::Exponent", "3.76"},
      {"LogDistancePropagationLossModel::ReferenceLoss", "15.3"},  // At 1 m
      {"LteHelper::FadingModel", "ns3::TraceFadingLossModel"},
      {"TraceFadingLossModel::TraceFilename", trace},
      {"TraceFadingLossModel::RbNum", std::to_string(num_prbs)}};
  for (const auto& [name, value] : settings) ns3::Config::SetDefault("ns3::" + name, ns3::StringValue{value});

  const auto lte = ns3::CreateObject<ns3::LteHelper>();
  lte->SetEnbAntennaModelType("ns3::ParabolicAntennaModel");
  lte->Initialize();  // Reads the trace.
  std::filesystem::remove(trace);
  return lte;
}

ns3::NodeContainer node_at(Complex point_m, double height_m) {
  const auto place = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
  place->SetPosition({point_m.real(), point_m.imag(), height_m});
  ns3::NodeContainer node{1U};
  node.Get(0)->AggregateObject(place);
  return node;
}

/// A sector is the rhombus between the corners of its site's hexagon that lie 60 degrees either side of its boresight.
Complex point_in_sector_m(double azimuth_deg, std::mt19937& random) {
  const Complex corner_m = std::polar(isd_m / std::numbers::sqrt3, azimuth_deg * pi / 180);
  Complex point_m;
  while (std::abs(point_m) < 35) {
    point_m = corner_m * std::polar(uniform(random), pi / 3);
    point_m += corner_m * std::polar(uniform(random), -pi / 3);
  }
  return point_m;
}

/// Returns the number of cells.
int build_network(ns3::LteHelper& lte, int rings, int users_per_cell, std::mt19937& random) {
  ns3::NetDeviceContainer cells;
  std::vector<ns3::NodeContainer> users;
  for (int a = -rings; a <= rings; ++a) {
    for (int b = -rings; b <= rings; ++b) {
      if (std::abs(a + b) > rings) continue;
      const Complex site_m = a * isd_m + b * isd_m * std::polar(1.0, pi / 3);
      for (const double azimuth_deg : {30.0, 150.0, 270.0}) {
        lte.SetEnbAntennaModelAttribute("Orientation", ns3::DoubleValue{azimuth_deg});
        cells.Add(lte.InstallEnbDevice(node_at(site_m, 25)));
        ns3::NodeContainer& dropped = users.emplace_back();
        for (int ue = 0; ue < users_per_cell; ++ue)
          dropped.Add(node_at(site_m + point_in_sector_m(azimuth_deg, random), 1.5));
      }
    }
  }
  for (std::uint32_t cell = 0; cell < cells.GetN(); ++cell) {
    const ns3::NetDeviceContainer devices = lte.InstallUeDevice(users[cell]);
    lte.Attach(devices, cells.Get(cell));
    lte.ActivateDataRadioBearer(devices, ns3::EpsBearer{});
  }
  return static_cast<int>(cells.GetN());
}

/// Adds what the data bearers under `rrc` receive to `bits`. They exist only once their users have attached.
void count_received(const std::string& rrc, double& bits) {
  const ns3::Callback<void, std::uint16_t, std::uint8_t, std::uint32_t, std::uint64_t> add{
      [&bits](std::uint16_t, std::uint8_t, std::uint32_t bytes, std::uint64_t) { bits += 8.0 * bytes; }};
  ns3::Config::ConnectWithoutContextFailSafe("/NodeList/*/DeviceList/*/" + rrc + "/DataRadioBearerMap/*/LteRlc/RxPDU",
                                             add);
}

/// Simulates `num_ttis` more TTIs, and returns the CPU time of each.
double cpu_ms_per_tti(int num_ttis) {
  const std::clock_t start = std::clock();
  ns3::Simulator::Stop(ns3::MilliSeconds(num_ttis));
  ns3::Simulator::Run();
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / num_ttis;
}

}  // namespace

int main(int argc, char** argv) try {
  int rings = 2;
  int users_per_cell = 10;
  int warmup_ms = 120;
  int duration_ms = 80;
  ns3::CommandLine options;
  options.AddValue("rings", "Rings of sites around the central one", rings);
  options.AddValue("users-per-cell", "Users in each cell", users_per_cell);
  options.AddValue("warmup-ms", "Untimed TTIs, in which the users attach, report and sound", warmup_ms);
  options.AddValue("duration-ms", "Timed TTIs, best a multiple of the 40 ms between soundings", duration_ms);
  options.Parse(argc, argv);
  if (rings < 0 || users_per_cell < 1 || warmup_ms < 1 || duration_ms < 1)
    throw std::invalid_argument{"--rings must be at least 0, and the other options at least 1."};

  std::mt19937 random{1};
  const ns3::Ptr<ns3::LteHelper> lte = configure_lte(random);
  const int num_cells = build_network(*lte, rings, users_per_cell, random);
  cpu_ms_per_tti(warmup_ms);

  double downlink_bits = 0;
  double uplink_bits = 0;
  count_received("LteUeRrc", downlink_bits);
  count_received("LteEnbRrc/UeMap/*", uplink_bits);
  const double ms_per_tti = cpu_ms_per_tti(duration_ms);
  ns3::Simulator::Destroy();

  const double cell_time_us = 1e3 * duration_ms * num_cells;
  std::printf(R"({"cells": %d, "users": %d, "ms_per_tti": %.3f, )"
              R"("downlink_mbps_per_cell": %.2f, "uplink_mbps_per_cell": %.2f})"
              "\n",
              num_cells, num_cells * users_per_cell, ms_per_tti, downlink_bits / cell_time_us,
              uplink_bits / cell_time_us);
  if (downlink_bits > 0 && uplink_bits > 0) return 0;
  std::fputs("A direction delivered no data, so this is not the time of a loaded network. Raise --warmup-ms.\n",
             stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

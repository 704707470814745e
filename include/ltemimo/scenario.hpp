#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

// Every member has the name of its key in a scenario file; docs/scenarios.md gives ranges and defaults.
// An unset optional takes a default that depends on other keys.

namespace ltemimo {

enum class ChannelModel {
  // TR 38.901: urban macro, urban micro street canyon, rural macro, and open and mixed offices
  uma,
  umi,
  rma,
  inh,
  inh_mixed,
  // TR 36.873
  tr36873_uma,
  tr36873_umi,
  // Report ITU-R M.2135
  m2135_inh,
  m2135_umi,
  m2135_uma,
  m2135_rma,
  // Distance laws: TR 36.814, Okumura-Hata and COST-231
  case1,
  case3,
  hata_urban,
  hata_large_city,
  hata_suburban,
  hata_open,
  cost231,
  cost231_metropolitan,
};
enum class Fading { clusters, identity, epa, eva, etu };
enum class Correlation { low, medium, medium_a, high };  ///< Between antennas, TS 36.101 B.2.3
enum class LineOfSight { random, always, never };
enum class Polarisation { cross, vertical };
enum class Receiver { mrc, mmse, mmse_irc, zf, mmse_sic };
enum class SchedulerKind { proportional_fair, round_robin };
enum class CsiMode { wideband, subband_cqi, subband };  ///< `subband` has both CQI and PMI per subband.

/// The value of `ChannelSettings::explicit_links` that makes every link explicit.
inline constexpr int all_links = std::numeric_limits<int>::max();

struct RunSettings {
  std::int64_t duration_ms = 1000;  ///< Measured time per drop, after the warm-up.
  std::int64_t warmup_ms = 50;
  std::int64_t seed = 1;
  int drops = 1;
};

struct CarrierSettings {
  double bandwidth_mhz = 10;
  double frequency_ghz = 2;
  std::optional<double> uplink_frequency_ghz{};
};

/// The hexagonal grid, and where the plane lies on Earth. x runs east and y north.
struct LayoutSettings {
  std::optional<int> sites{};  ///< 0, 1, 7, 19, 37... Unset: 7, or 0 if cells are listed.
  int sectors = 3;
  std::optional<double> isd_m{};
  std::optional<bool> wrap_around{};
  std::optional<double> origin_latitude_deg{};
  std::optional<double> origin_longitude_deg{};
};

/// A base station's antennas: columns side by side, each a stack of elements that is fed as one port a polarisation.
struct AntennaSettings {
  Polarisation polarisation = Polarisation::cross;  ///< `cross` is +-45 degrees.
  double gain_dbi = 8;                              ///< Of one element.
  double horizontal_beamwidth_deg = 65;
  double vertical_beamwidth_deg = 65;
  double front_to_back_db = 30;
  double side_lobe_db = 30;    ///< The floor of the vertical cut.
  int elements_per_port = 10;  ///< Stacked.
  int columns_per_port = 1;    ///< Side by side, an element spacing apart.
  double element_spacing_wavelengths = 0.5;
  double column_spacing_wavelengths = 0.5;  ///< Between ports.
};

/// What every cell has unless its `CellSpec` says otherwise.
struct CellSettings {
  std::optional<double> height_m{};
  std::optional<double> power_dbm{};  ///< Over the whole carrier and all ports.
  std::optional<double> tilt_deg{};   ///< Electrical, downwards.
  double mechanical_tilt_deg = 0;
  int ports = 2;
  int rx_antennas = 2;
  double noise_figure_db = 5;
  double feeder_loss_db = 0;
  AntennaSettings antenna{};
};

/// One cell. Cells at the same position and height form a site.
struct CellSpec {
  std::string name{};
  double x_m = 0;
  double y_m = 0;
  std::optional<double> azimuth_deg{};  ///< Clockwise from north. Unset: omnidirectional.
  std::optional<double> height_m{};
  std::optional<double> power_dbm{};
  std::optional<double> tilt_deg{};
  std::optional<double> mechanical_tilt_deg{};
  std::optional<int> ports{};
  std::optional<int> rx_antennas{};
};

struct UserSettings {
  std::optional<int> count{};        ///< The total per drop, listed users included. Overrides `per_cell`.
  std::optional<double> per_cell{};  ///< Random users. Unset: 10, or 0 if users are listed.
  double speed_kmh = 3;              ///< Sets the Doppler shift; nobody moves.
  std::optional<double> height_m{};  ///< Outdoors, and on the ground floor.
  std::optional<double> indoor_fraction{};
  std::optional<double> car_fraction{};  ///< Of the outdoor users.
  double high_loss_fraction = 0.2;       ///< Of the buildings.
  std::optional<double> min_distance_m{};
  std::optional<double> radius_m{};                 ///< Without a grid, users fall within this distance of a site.
  std::optional<std::array<double, 4>> area_m{};    ///< Or in this rectangle: west, south, east, north.
  int antennas = 2;                                 ///< All receive.
  int tx_antennas = 1;                              ///< How many of them transmit.
  double four_antenna_fraction = 0;                 ///< Of the random users, who then have 4 in place of `antennas`.
  Polarisation polarisation = Polarisation::cross;  ///< `cross` is 0 and 90 degrees.
  double power_dbm = 23;
  double noise_figure_db = 9;
  std::optional<int> category{};  ///< TS 36.306. Unset: no limits.
  double handover_margin_db = 0;  ///< A user attaches at random among the cells within this of the best.
};

/// One user, at the same place in every drop.
struct UserSpec {
  double x_m = 0;
  double y_m = 0;
  double height_m = 1.5;
  bool indoor = false;
  bool in_car = false;
  std::optional<double> speed_kmh{};
  std::optional<int> antennas{};
};

struct ChannelSettings {
  ChannelModel model = ChannelModel::uma;
  Fading fading = Fading::clusters;
  Correlation correlation = Correlation::low;  ///< Of EPA, EVA and ETU.
  LineOfSight line_of_sight = LineOfSight::random;
  bool line_of_sight_to_wall = true;  ///< Whether an indoor user's chance of it leaves out the distance indoors.
  bool shadowing = true;
  int explicit_links = 8;  ///< Each user's strongest cells that get channel matrices, or `all_links`.
};

/// What both directions have.
struct LinkSettings {
  bool enabled = true;
  Receiver receiver = Receiver::mmse_irc;
  SchedulerKind scheduler = SchedulerKind::proportional_fair;
  double fairness_window_ms = 100;
  bool multi_user = false;  ///< Whether two users of a cell may share PRBs.
  int max_rank = 8;
  int max_mcs = 28;
  int max_transmissions = 4;
  double bler_target = 0.1;
  double outer_loop_step_db = 0.5;  ///< Taken off after a failed first transmission; 0 turns the outer loop off.
  // Impairments. Each is off while it is unset or 0.
  std::optional<int> channel_estimation_pilots{};  ///< That the receiver averages for each layer's channel.
  std::optional<int> covariance_samples{};         ///< That it averages for the interference's covariance.
  double measurement_error_db = 0;                 ///< The deviation of the SINR behind each CSI report or sounding.
  double evm_pct = 0;                              ///< Of the transmitters.
};

struct DownlinkSettings : LinkSettings {
  std::optional<int> transmission_mode{};  ///< Unset: 1 on one port, 9 on eight or with `multi_user`, otherwise 4.
  bool use_256qam = false;                 ///< Takes its MCS and CQI tables.
  std::optional<int> control_symbols{};
  CsiMode csi_mode = CsiMode::subband;
  int csi_period_ms = 5;
  int csi_delay_ms = 6;  ///< From the measurement to the first transmission that uses it.
};

struct UplinkSettings : LinkSettings {
  double p0_dbm = -83;
  double alpha = 0.8;
  std::optional<double> target_sinr_db{};  ///< Of closed-loop power control. Unset: the open loop alone.
  std::optional<int> control_prbs{};
  /// Link adaptation expects the mean interference over the band and over time, and not that of each PRB's last
  /// sounding.
  bool average_interference = true;
  int sounding_period_ms = 10;
  int sounding_delay_ms = 8;  ///< From the measurement to the first transmission that uses it.
};

/// Everything that decides a simulation's results.
struct Scenario {
  std::string name{};
  RunSettings run{};
  CarrierSettings carrier{};
  LayoutSettings layout{};
  CellSettings cells{};
  UserSettings users{};
  ChannelSettings channel{};
  DownlinkSettings downlink{};
  UplinkSettings uplink{};
  std::vector<CellSpec> cell{};  ///< `[[cell]]` entries and the site list's cells, numbered after the grid's.
  std::vector<UserSpec> user{};  ///< `[[user]]` entries, numbered before the random users.
};

/// Checks `scenario`, and returns it with the defaults of its settings filled in.
/// @throws InputError naming the first key at fault.
[[nodiscard]] Scenario resolve(Scenario scenario);

}  // namespace ltemimo

#pragma once

#include <cstdint>
#include <ltemimo/device_array.hpp>
#include <ltemimo/radio.hpp>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// How many other cells a user lists: maxCellReport of TS 36.331 §6.4.
inline constexpr int observed_neighbours = 8;

/// One direction of every user. The queue is the true one, and the rest is as its cell knows it. A direction that is
/// off has zeros.
template <template <class> class Array>
struct UserLinkColumns {
  Array<std::int64_t> queued_bits;     ///< In no block yet, over its bearers. `endless_bits` for a full buffer.
  Array<std::int64_t> delivered_bits;  ///< In the measured TTIs so far.
  Array<float> rate_mbps;              ///< Of its new data, over the scheduler's fairness window.
  Array<float> bits_per_prb;           ///< That it expects on its primary carrier: the mean over the PRBs.
  Array<std::int32_t> rank;            ///< Of its latest report or sounding.
};

/// Each has a value for every user, by its number.
template <template <class> class Array>
struct UserColumns {
  Array<std::uint8_t> present;
  Array<std::uint8_t> in_coverage;
  Array<std::int32_t> cell;
  Array<double> x_m;
  Array<double> y_m;
  Array<float> rsrp_dbm;  ///< As in `User`, like the next.
  Array<float> geometry_db;
  Array<float> cqi;  ///< Of its first codeword: the mean over the subbands.
  /// [user][`observed_neighbours`]: the other cells of its band that are on, the strongest first; then -1.
  Array<std::int32_t> neighbour_cell;
  Array<float> neighbour_rsrp_dbm;  ///< Beside those, without measurement error. NaN where there is none.
  UserLinkColumns<Array> downlink;
  UserLinkColumns<Array> uplink;
};

/// One direction of every cell. A direction that is off has zeros.
template <template <class> class Array>
struct CellLinkColumns {
  Array<float> load;                   ///< The share of its PRBs in use, over about 200 subframes. It starts at 1.
  Array<std::int64_t> delivered_bits;  ///< In the measured TTIs so far.
};

/// Each has a value for every cell, by its number.
template <template <class> class Array>
struct CellColumns {
  Array<std::uint8_t> on;
  Array<std::int32_t> users;  ///< That are present.
  Array<float> power_dbm;
  Array<float> tilt_deg;
  Array<float> offset_db;
  CellLinkColumns<Array> downlink;
  CellLinkColumns<Array> uplink;
};

/// The network between two steps. In a batch, each column has one entry's values after another's.
template <template <class> class Array>
struct ObservationOf {
  Tti tti = 0;            ///< That the next step starts.
  Tti measured_ttis = 0;  ///< That the delivered bits are over.
  int entries = 0;
  UserColumns<Array> users;
  CellColumns<Array> cells;
};

template <class T>
using HostArray = std::vector<T>;

using Observation = ObservationOf<HostArray>;
using DeviceObservation = ObservationOf<DeviceArray>;

/// Calls `use(name, column, width)` for each column. `width` is how many values each user or cell has in it. Names
/// start with "user_" or "cell_". `observation` is of either kind, const or not.
template <class AnObservation, class Use>
void for_each_column(AnObservation& observation, const Use& use) {
  auto& users = observation.users;
  use("user_present", users.present, 1);
  use("user_in_coverage", users.in_coverage, 1);
  use("user_cell", users.cell, 1);
  use("user_x_m", users.x_m, 1);
  use("user_y_m", users.y_m, 1);
  use("user_rsrp_dbm", users.rsrp_dbm, 1);
  use("user_geometry_db", users.geometry_db, 1);
  use("user_cqi", users.cqi, 1);
  use("user_neighbour_cell", users.neighbour_cell, observed_neighbours);
  use("user_neighbour_rsrp_dbm", users.neighbour_rsrp_dbm, observed_neighbours);
  use("user_dl_queued_bits", users.downlink.queued_bits, 1);
  use("user_dl_delivered_bits", users.downlink.delivered_bits, 1);
  use("user_dl_rate_mbps", users.downlink.rate_mbps, 1);
  use("user_dl_bits_per_prb", users.downlink.bits_per_prb, 1);
  use("user_dl_rank", users.downlink.rank, 1);
  use("user_ul_queued_bits", users.uplink.queued_bits, 1);
  use("user_ul_delivered_bits", users.uplink.delivered_bits, 1);
  use("user_ul_rate_mbps", users.uplink.rate_mbps, 1);
  use("user_ul_bits_per_prb", users.uplink.bits_per_prb, 1);
  use("user_ul_rank", users.uplink.rank, 1);
  auto& cells = observation.cells;
  use("cell_on", cells.on, 1);
  use("cell_users", cells.users, 1);
  use("cell_power_dbm", cells.power_dbm, 1);
  use("cell_tilt_deg", cells.tilt_deg, 1);
  use("cell_offset_db", cells.offset_db, 1);
  use("cell_dl_load", cells.downlink.load, 1);
  use("cell_dl_delivered_bits", cells.downlink.delivered_bits, 1);
  use("cell_ul_load", cells.uplink.load, 1);
  use("cell_ul_delivered_bits", cells.uplink.delivered_bits, 1);
}

}  // namespace ltemimo
#pragma GCC visibility pop

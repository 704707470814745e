#pragma once

#include "lte/frame.hpp"
#include "mac/link_adaptation/mcs_selector.hpp"
#include "mac/ue_slots.hpp"
#include "phy/scene.hpp"
#include "scenario/reuse.hpp"

namespace ltemimo {

/// Interference differs between the blank subframes and the others, so each set has its own reports.
inline constexpr int max_subframe_sets = 2;
inline constexpr int max_zones = 2;

/// One cell, in one direction.
struct CellParams {
  std::array<Zone, max_zones> zones{};
  int zone_count = 0;
  int zone_prbs = 0;  ///< For data, in all zones.
  bool small = false;
  // The downlink's.
  DownlinkOverhead overhead{};
  const Codebook* codebook = nullptr;
  std::array<float, max_cqi + 1> served_efficiency{};  ///< [CQI]
  // The uplink's.
  int rx_antennas = 0;
  int sounding_phase = 0;  ///< All its users sound in the subframes that have this number, modulo the period.
  double noise_mw = 0;
};

/// One carrier, in one direction.
struct CarrierParams {
  CarrierId id;
  Carrier carrier;
  PrbSet data_prbs;
  McsSelector mcs_selector;
  float most_bits_per_prb;  ///< Of one layer, under `max_mcs`.
  IdArray<CellId, CellParams> cells{};
  std::array<std::uint8_t, max_prbs> subband_of{};  ///< [PRB]
  std::array<PrbSet, max_subbands> subbands{};
  /// [CQI]: log2 of the SINR halfway to the next CQI's threshold. The two ends are as wide as their neighbours.
  std::array<float, max_cqi + 1> cqi_log2_sinr{};
  // The uplink's.
  float most_bits_per_element = 0;
  float lowest_sinr = 0;  ///< That MCS 0 needs.
};

/// All that is constant in one direction's MAC. Clones share it.
struct MacParams {
  /// `scenes` are the direction's carriers.
  MacParams(SharedDrop of_drop, std::span<const Scene* const> scenes, Direction of_direction);

  [[nodiscard]] bool downlink() const { return direction == Direction::downlink; }

  /// 1 if it is blank.
  [[nodiscard]] int subframe_set(Tti tti) const {
    const std::string& pattern = scenario.coordination.blank_subframes;
    return subframe_sets > 1 && pattern[tti % pattern.size()] == '1' ? 1 : 0;
  }

  /// After this, the frame and the blank subframes both repeat.
  [[nodiscard]] Tti pattern_ms() const {
    return Frame::subframes * std::max<Tti>(std::ssize(scenario.coordination.blank_subframes), 1);
  }

  /// The time since the last subframe of this one's set that carries the direction; 0 if this one does not.
  /// A measurement that fell due since then is made now.
  [[nodiscard]] int measuring_gap_ms(Tti tti) const;

  /// The cells that one thread steps together: each by itself, or under coordinated muting a site's.
  [[nodiscard]] int groups() const { return static_cast<int>(first_of_group.size()) - 1; }
  [[nodiscard]] std::span<const CellId> cells_of(int group) const {
    return {grouped_cells.data() + first_of_group[group], grouped_cells.data() + first_of_group[group + 1]};
  }

  SharedDrop drop;
  const Scenario& scenario;
  Direction direction;
  const DirectionSettings& settings;
  Frame frame;
  BlockRules rules;
  int subframe_sets;
  bool mutes;
  float full_power_mw;                 ///< Of a user.
  std::optional<Decibel> target_sinr;  ///< Of closed-loop power control.
  int measurement_depth;               ///< One more than the most steps between a measurement and its use.
  int most_grants = 0;                 ///< That one cell can have in a TTI.
  UeSlots slots;
  IdArray<UeSlot, const TrafficSettings*> traffic;
  std::vector<int> file_groups;  ///< Those with FTP model 1 of their own; -1 stands for the direction's traffic.
  bool has_packets = false;
  IdArray<CarrierId, CarrierParams> carriers;
  std::vector<CellId> grouped_cells;
  std::vector<int> first_of_group;  ///< [group], and one more.
};

/// How many steps after `tti` its measurements are learnt.
[[nodiscard]] int measurement_lag_ms(const Scenario& scenario, const Frame& frame, Direction direction, Tti tti);
/// The least and the most of those.
[[nodiscard]] std::pair<int, int> measurement_lags_ms(const Scenario& scenario, Direction direction);

/// The traffic of an entry of `MacParams::file_groups`.
[[nodiscard]] const TrafficSettings& traffic_of_group(const MacParams& mac, int group);

}  // namespace ltemimo

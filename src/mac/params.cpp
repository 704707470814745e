#include "mac/params.hpp"

#include <algorithm>

#include "lte/transport_block.hpp"
#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

int most_elements_per_prb(const Scenario& scenario, const Network& network, Direction direction) {
  if (direction == Direction::uplink) return pusch_elements_per_prb(false);
  int most = 0;
  for (const Cell& cell : network.cells)
    most = std::max(most, downlink_overhead(scenario, cell.ports).elements_per_prb(1));
  return most;
}

int most_codeword_layers(const Scenario& scenario, Direction direction) {
  const LinkAntennas antennas = dimensions_of(scenario).antennas[direction];
  return divide_up(std::min(antennas.user, antennas.cell), max_codewords);
}

/// Sectors take theirs from their azimuth. Omnidirectional cells of a grid differ from all six neighbours.
int reuse_colour(const Scenario& scenario, const Cell& cell, std::uint64_t cell_key) {
  if (cell.azimuth_deg) return static_cast<int>((*cell.azimuth_deg + 360) / 120) % reuse_colours;
  if (cell.site >= scenario.layout.sites.value()) return static_cast<int>(cell_key % reuse_colours);
  const auto half_steps = static_cast<int>(std::lround(2 * cell.y_m / scenario.layout.isd_m.value()));
  return (half_steps % reuse_colours + reuse_colours) % reuse_colours;
}

std::array<float, max_cqi + 1> cqi_log2_sinr(const CqiTable& table) {
  const auto thresholds = cqi_thresholds(table);
  std::array<float, max_cqi + 2> edges{};
  for (int cqi = 1; cqi <= max_cqi; ++cqi)
    edges[cqi] = information_table().log2_sinr_for(modulation_index(table[cqi].bits_per_symbol), thresholds[cqi]);
  edges[0] = 2 * edges[1] - edges[2];
  edges[max_cqi + 1] = 2 * edges[max_cqi] - edges[max_cqi - 1];
  std::array<float, max_cqi + 1> middles{};
  for (int cqi = 0; cqi <= max_cqi; ++cqi) middles[cqi] = (edges[cqi] + edges[cqi + 1]) / 2;
  return middles;
}

CellParams make_cell(const Scene& scene, const CarrierParams& carrier, Direction direction, CellId id) {
  const Scenario& scenario = scene.scenario();
  const ActiveCell& cell = scene.environment().cell(id);
  CellParams params{.small = cell.small,
                    .rx_antennas = cell.rx_antennas,
                    .sounding_phase = id % scenario.uplink.sounding_period_ms,
                    .noise_mw = cell.noise_mw.uplink};
  const int colour = reuse_colour(scenario, scene.channel().network.cells[id], scene.environment().key_of(id));
  for (Zone zone : reuse_zones(scenario.coordination, carrier.carrier, colour)) {
    if (direction == Direction::uplink) zone.power_factor = 1;
    params.zone_prbs += (zone.prbs & carrier.data_prbs).size();
    params.zones[params.zone_count++] = zone;
  }
  if (direction == Direction::uplink) return params;

  params.overhead = downlink_overhead(scenario, cell.ports);
  params.codebook = &codebook_of(scenario, direction, cell.ports);
  const CqiTable& table = cqi_table_of(scenario, direction);
  const double most = carrier.most_bits_per_prb / static_cast<float>(params.overhead.elements_per_prb(1));
  // A user in coverage that reports CQI 0 is in a fade, and HARQ can get a block through that.
  for (int cqi = 0; cqi <= max_cqi; ++cqi)
    params.served_efficiency[cqi] =
        static_cast<float>(std::min(cqi == 0 ? table[1].efficiency() / 2 : table[cqi].efficiency(), most));
  return params;
}

CarrierParams make_carrier_params(const MacParams& mac, const Scene& scene) {
  const Scenario& scenario = mac.scenario;
  const Carrier& carrier = scene.channel().size.carrier;
  const int control_prbs = mac.downlink() ? 0 : scenario.uplink.control_prbs.value();
  CarrierParams params{.id = scene.environment().carrier(),
                       .carrier = carrier,
                       .data_prbs = PrbSet::run(control_prbs / 2, carrier.prbs - control_prbs),
                       .mcs_selector = {mac.direction, mac.rules, mac.settings, carrier.prbs,
                                        most_elements_per_prb(scenario, scene.channel().network, mac.direction),
                                        most_codeword_layers(scenario, mac.direction)},
                       .most_bits_per_prb = most_bits_per_prb(scene.scenario(), mac.direction, carrier.prbs)};
  for (int prb = 0; prb < carrier.prbs; ++prb)
    params.subband_of[prb] = static_cast<std::uint8_t>(prb / carrier.subband_prbs);
  for (int subband = 0; subband < carrier.subbands(); ++subband) params.subbands[subband] = carrier.subband(subband);
  if (mac.downlink()) {
    params.cqi_log2_sinr = cqi_log2_sinr(cqi_table_of(scenario, mac.direction));
  } else {
    const int elements = pusch_elements_per_prb(false);
    params.most_bits_per_element = std::min(static_cast<float>(mac.rules.mcs.back().bits_per_symbol * max_code_rate),
                                            params.most_bits_per_prb / static_cast<float>(elements));
    const BlockFormat lowest = block_format(Direction::uplink, 0, 1, carrier.prbs, carrier.prbs * elements);
    params.lowest_sinr = std::exp2(information_table().log2_sinr_for(0, required_information(lowest, 0.1)));
  }
  for (const CellId cell : scene.environment().cells()) params.cells.add(make_cell(scene, params, mac.direction, cell));
  return params;
}

}  // namespace

MacParams::MacParams(SharedDrop of_drop, std::span<const Scene* const> scenes, Direction of_direction)
    : drop{std::move(of_drop)},
      scenario{drop->scenario},
      direction{of_direction},
      settings{link_settings(scenario, direction)},
      frame{frame_of(scenario)},
      rules{block_rules(scenario, direction)},
      subframe_sets{downlink() && !scenario.coordination.blank_subframes.empty() ? 2 : 1},
      mutes{downlink() && scenario.coordination.muting},
      full_power_mw{static_cast<float>(Dbm{scenario.users.power_dbm}.mw())},
      target_sinr{downlink() ? std::nullopt : scenario.uplink.target_sinr_db},
      measurement_depth{measurement_lags_ms(scenario, direction).second + 1},
      slots{scenes.front()->job_rows()},
      traffic{slots.count()} {
  const std::vector<User>& users = scenes.front()->channel().network.users;
  for (const UeId ue : IdsBelow<UeId>{slots.count()})
    traffic[slots.of(ue)] = &traffic_of(scenario, users[ue].group, direction);
  for (int group = -1; group < std::ssize(scenario.group); ++group) {
    const TrafficSettings& own = traffic_of_group(*this, group);
    if (group >= 0 && &own == &settings.traffic) continue;
    has_packets = has_packets || own.model != TrafficModel::full_buffer;
    if (own.model == TrafficModel::ftp1) file_groups.push_back(group);
  }
  for (const Scene* scene : scenes) {
    const Carrier& carrier = carriers[carriers.add(make_carrier_params(*this, *scene))].carrier;
    most_grants = std::max(most_grants, std::min(slots.count(), (settings.multi_user ? 2 : 1) * carrier.prbs));
  }
  for (const SiteId site : drop->deployment.sites.ids()) {
    const std::span<const CellId> cells = scenes.front()->environment().cells_of(site);
    for (const CellId cell : cells) {
      if (!mutes || cell == cells.front()) first_of_group.push_back(static_cast<int>(grouped_cells.size()));
      grouped_cells.push_back(cell);
    }
  }
  first_of_group.push_back(static_cast<int>(grouped_cells.size()));
}

int MacParams::measuring_gap_ms(Tti tti) const {
  if (!scenario.carrier.tdd_config && subframe_sets == 1) return 1;
  if (!frame.carries(direction, tti)) return 0;
  const Tti later = tti + pattern_ms();
  int gap = 1;
  while (!frame.carries(direction, later - gap) || subframe_set(later - gap) != subframe_set(tti)) ++gap;
  return gap;
}

/// In TDD, a report waits for an uplink subframe as an acknowledgement does.
int measurement_lag_ms(const Scenario& scenario, const Frame& frame, Direction direction, Tti tti) {
  if (direction == Direction::uplink) return scenario.uplink.sounding_delay_ms - fdd_timing.uplink_grant_ms;
  return std::max(scenario.downlink.csi_delay_ms, scenario.carrier.tdd_config ? frame.feedback_ms(direction, tti) : 0);
}

std::pair<int, int> measurement_lags_ms(const Scenario& scenario, Direction direction) {
  const Frame frame = frame_of(scenario);
  std::array<int, Frame::subframes> lags{};
  for (int n = 0; n < Frame::subframes; ++n)
    lags[n] = measurement_lag_ms(scenario, frame, direction, frame.next(direction, n));
  return {std::ranges::min(lags), std::ranges::max(lags)};
}

const TrafficSettings& traffic_of_group(const MacParams& mac, int group) {
  return traffic_of(mac.scenario, group < 0 ? std::nullopt : std::optional{group}, mac.direction);
}

}  // namespace ltemimo

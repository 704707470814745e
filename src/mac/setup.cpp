#include "mac/setup.hpp"

#include <algorithm>

#include "lte/transport_block.hpp"
#include "mac/link_adaptation/measurement_plan.hpp"
#include "mac/scheduling/grant_rules.hpp"
#include "mac/scheduling/pdcch_setup.hpp"
#include "mac/scheduling/scheduling_room.hpp"
#include "mac/state.hpp"
#include "scenario/fields.hpp"
#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

int most_elements_per_prb(const Scenario& scenario, const Network& network, Direction direction, int spare_symbols) {
  if (direction == Direction::uplink) return pusch_elements_per_prb(false);
  int most = 0;
  for (const Cell& cell : network.cells) {
    DownlinkOverhead overhead = downlink_overhead(scenario, cell.ports);
    overhead.control_symbols -= spare_symbols;
    most = std::max(most, overhead.elements_per_prb(1));
  }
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
  std::array<float, max_cqi + 1> edges = cqi_log2_thresholds(table);
  edges[0] = 2 * edges[1] - edges[2];
  return edges;
}

/// Those for data of a cell that has only the middle `prbs` of its carrier.
PrbSet narrow_prbs(const CarrierParams& carrier, int prbs) {
  const int control_prbs = carrier.carrier.prbs - carrier.data_prbs.size();
  const int first = middle_prbs(carrier.carrier, prbs).first();
  return PrbSet::run(first + control_prbs / 2, std::max(prbs - control_prbs, 1));
}

CellParams make_cell(const Scene& scene, const CarrierParams& carrier, Direction direction, CellId id) {
  const Scenario& scenario = scene.scenario();
  const ActiveCell& cell = scene.environment().cell(id);
  CellParams params{.small = cell.small,
                    .number = scene.environment().drop().cell_number(carrier.id, id),
                    .rx_antennas = cell.rx_antennas,
                    .sounding_phase = id % scenario.uplink.sounding_period_ms,
                    .noise_mw = cell.noise_mw.uplink};
  const int colour = reuse_colour(scenario, scene.channel().network.cells[id], scene.environment().key_of(id));
  for (Zone zone : reuse_zones(scenario.coordination, carrier.carrier, colour)) {
    if (direction == Direction::uplink) zone.power_factor = 1;
    if (cell.bandwidth_mhz < scenario.carrier.bandwidth_mhz)
      zone.prbs = narrow_prbs(carrier, make_carrier(cell.bandwidth_mhz).prbs);
    params.zone_prbs += (zone.prbs & carrier.data_prbs).size();
    params.zones[params.zone_count++] = zone;
  }
  params.pdcch = make_pdcch_params(scenario, direction, cell.ports, make_carrier(cell.bandwidth_mhz).prbs);
  if (direction == Direction::uplink) {
    params.csi_cost_bits = csi_cost_bits(scenario, cell.ports, carrier.carrier);
    return params;
  }

  params.overhead = downlink_overhead(scenario, cell.ports);
  for (int prb = 0; prb < carrier.carrier.prbs && params.overhead.has_dmrs(); prb += carrier.carrier.rbg_prbs) {
    const PrbSet group = PrbSet::run(prb, carrier.carrier.rbg_prbs);
    if (group.overlaps(central_prbs(carrier.carrier))) params.barred_prbs |= group;
  }
  params.ports = cell.ports;
  params.first_column = codebook_of(scenario, direction, cell.ports).column(1, 0);
  const CqiTable& table = cqi_table_of(scenario, direction);
  const double most = carrier.most_bits_per_prb / static_cast<float>(params.overhead.elements_per_prb(1));
  // A user in coverage that reports CQI 0 is in a fade, and HARQ can get a block through that.
  for (int cqi = 0; cqi <= max_cqi; ++cqi)
    params.served_efficiency[cqi] =
        static_cast<float>(std::min(cqi == 0 ? table[1].efficiency() / 2 : table[cqi].efficiency(), most));
  return params;
}

CarrierParams make_carrier_params(const MacParams& mac, const Scenario& scenario, const Scene& scene) {
  const Carrier& carrier = scene.channel().size.carrier;
  const int control_prbs = mac.downlink() ? 0 : scenario.uplink.control_prbs.value();
  CarrierParams params{.id = scene.environment().carrier(),
                       .carrier = carrier,
                       .frame = frame_of(scene.scenario().carrier),
                       .padded_prbs = padded_prbs(carrier),
                       .data_prbs = PrbSet::run(control_prbs / 2, carrier.prbs - control_prbs),
                       .most_bits_per_prb = most_bits_per_prb(scene.scenario(), mac.direction, carrier.prbs)};
  for (int prb = 0; prb < carrier.prbs; ++prb)
    params.subband_of[prb] = static_cast<std::uint8_t>(prb / carrier.subband_prbs);
  for (int subband = 0; subband < carrier.subbands(); ++subband) params.subbands[subband] = carrier.subband(subband);
  if (mac.downlink()) {
    params.cqi_log2_sinr = cqi_log2_sinr(cqi_table_of(scenario, mac.direction));
    std::ranges::transform(params.cqi_log2_sinr, params.cqi_sinr.begin(), portable_exp2);
    constexpr int middle = 8;
    params.shannon_gap = params.cqi_sinr[middle] /
                         static_cast<float>(std::exp2(cqi_table_of(scenario, mac.direction)[middle].efficiency()) - 1);
  } else {
    params.sounded_codewords = sounded_codewords(scene.channel().size);
    const int elements = pusch_elements_per_prb(false);
    params.most_bits_per_element = std::min(static_cast<float>(mac.rules.mcs.back().bits_per_symbol * max_code_rate),
                                            params.most_bits_per_prb / static_cast<float>(elements));
    const BlockFormat lowest = block_format(Direction::uplink, 0, 1, carrier.prbs, carrier.prbs * elements);
    params.lowest_sinr = std::exp2(information_table().log2_sinr_for(0, required_information(lowest, 0.1)));
  }
  return params;
}

MacParams make_mac_params(const Drop& drop, const Dimensions& size, Direction direction) {
  const Scenario& scenario = drop.scenario;
  const DirectionSettings& settings = link_settings(scenario, direction);
  const bool uplink = direction == Direction::uplink;
  static_assert(max_carriers == max_bands);
  return {
      .direction = direction,

      .rules = block_rules(scenario, direction),
      .seed = drop.seed,
      .cells = size.cells,
      .carriers = carriers_of(scenario, direction),
      .subframe_sets = uplink || scenario.coordination.blank_subframes.empty() ? 1 : 2,
      .bearers = 1 + static_cast<int>(scenario.bearer.size()),
      .warmup_ms = scenario.run.warmup_ms,
      .scheduler = settings.scheduler,
      .fairness_exponent = static_cast<float>(settings.fairness_exponent.value_or(1)),
      .fairness_weight = static_cast<float>(1 / settings.fairness_window_ms),
      .max_grants = settings.max_grants.value_or(std::numeric_limits<int>::max()),
      .multi_user = settings.multi_user,
      .beamforming = uplink ? Beamforming::codebook : size.beamforming,
      .ideal_control = scenario.downlink.ideal_control,
      .has_blank_subframes = scenario.coordination.blank_subframes.find('1') != std::string::npos,
      .crs_cancellation = scenario.downlink.crs_cancellation,
      .mutes = !uplink && scenario.coordination.muting,
      .spare_control_symbols =
          uplink ? 0 : scenario.downlink.control_symbols.value() - scenario.downlink.min_control_symbols.value(),
      .csi_period_ms = csi_period_ms(scenario),
      .max_transmissions = settings.max_transmissions,
      .bundle_acks = !uplink && scenario.downlink.bundle_acks && !scenario.downlink.ideal_control,
      .tti_bundling = uplink && scenario.uplink.tti_bundling_loss_db,
      .cancels = settings.receiver == Receiver::mmse_sic,
      .bler_target = settings.bler_target,
      .olla_down_db = static_cast<float>(settings.outer_loop_step_db),
      .olla_up_db = static_cast<float>(settings.bler_target / (1 - settings.bler_target) * settings.outer_loop_step_db),
      .measurement_error = Decibel{settings.measurement_error_db.value()},
      .target_sinr = uplink ? std::optional<Decibel>{scenario.uplink.target_sinr_db} : std::nullopt,
      .sounding_period_ms = scenario.uplink.sounding_period_ms,

      .average_interference = uplink && scenario.uplink.average_interference,
      .scheduling_request_period_ms = scenario.uplink.scheduling_request_period_ms,
      .buffer_report_period_ms = scenario.uplink.buffer_report_period_ms};
}

}  // namespace

MacSetup::MacSetup(SharedDrop of_drop, std::span<const Scene* const> scenes, Direction direction)
    : drop{std::move(of_drop)},
      scenario{drop->scenario},
      slots{scenes.front()->job_rows()},
      params{make_mac_params(*drop, scenes.front()->channel().size, direction)},
      traffic{slots.count(), params.bearers} {
  const DirectionSettings& settings = link_settings(scenario, direction);
  const std::vector<User>& users = scenes.front()->channel().network.users;
  for (const UeId ue : IdsBelow<UeId>{slots.count()}) {
    for (int bearer = 0; bearer < params.bearers; ++bearer) {
      const TrafficSettings* own = traffic[slots.of(ue)][bearer] =
          bearer_traffic(scenario, users[ue].group, direction, bearer);
      if (own == nullptr) continue;
      params.has_packets =
          params.has_packets || own->model != TrafficModel::full_buffer || own->priority != lowest_priority;
      params.semi_persistent = params.semi_persistent || own->semi_persistent.value_or(false);
      discards = discards || own->discard_ms;
    }
  }
  for (int group = -1; group < std::ssize(scenario.group); ++group) {
    const TrafficSettings& own = traffic_of_group(group);
    if ((group < 0 || &own != &settings.traffic) && own.model == TrafficModel::ftp1) file_groups.push_back(group);
  }

  for (const Scene* scene : scenes) {
    const CarrierParams& carrier = carriers.emplace_back(make_carrier_params(params, scenario, *scene));
    timings.emplace_back(scenario, direction, carrier.id);
    const int prbs = carrier.carrier.prbs;
    auto& tables = mcs_tables.emplace_back();
    for (int spare = 0; spare <= params.spare_control_symbols; ++spare) {
      tables.push_back(McsTables::shared({direction, block_rules(scenario, direction, carrier.id), settings.max_mcs,
                                          settings.bler_target, prbs,
                                          most_elements_per_prb(scenario, scene->channel().network, direction, spare),
                                          most_codeword_layers(scene->scenario(), direction)}));
    }
    for (const CellId cell : scene->environment().cells()) cells.push_back(make_cell(*scene, carrier, direction, cell));
    params.most_grants =
        std::max(params.most_grants, std::min(slots.count(), (settings.multi_user ? max_group_users : 1) * prbs));
  }
  for (const Scene* scene : scenes) most_measured = std::max(most_measured, MeasurementPlan::most(*this, *scene));

  for (const SiteId site : drop->deployment().sites.ids()) {
    const std::span<const CellId> of_site = scenes.front()->environment().cells_of(site);
    for (const CellId cell : of_site) {
      if (!params.steps_by_site() || cell == of_site.front())
        first_of_group.push_back(static_cast<int>(grouped_cells.size()));
      grouped_cells.push_back(cell);
    }
  }
  first_of_group.push_back(static_cast<int>(grouped_cells.size()));
}

const TrafficSettings& MacSetup::traffic_of_group(int group) const {
  return traffic_of(scenario, group < 0 ? std::nullopt : std::optional{group}, params.direction);
}

double mac_bytes_per_user(const Scenario& scenario, Direction direction) {
  const Dimensions size = dimensions_of(scenario);
  const std::size_t row_bytes = sizeof(float) * padded_prbs(size.carrier);
  const std::size_t sounding_bytes = direction == Direction::uplink ? sounded_codewords(size) * row_bytes : 0;
  const std::size_t process_bytes =
      sizeof(HarqSender) + sizeof(HarqReceiver) + max_codewords * sizeof(Payload) * (1 + scenario.bearer.size());
  const bool has_beams = direction == Direction::downlink && size.beamforming != Beamforming::codebook;
  const MacParams room{.direction = direction, .multi_user = link_settings(scenario, direction).multi_user};
  return static_cast<double>(
      frame_of(scenario.carrier).processes(direction) * process_bytes + max_subframe_sets * row_bytes + sounding_bytes +
      MacTiming{scenario, direction}.kept_ttis() * (sizeof(KeptMeasurement) + sounding_bytes) +
      (has_beams ? (max_subframe_sets + MacTiming{scenario, direction}.kept_ttis()) * sizeof(Beams) : 0) +
      sizeof(UeNews) + SchedulingRoom::all_bytes(room, 1));
}

}  // namespace ltemimo

#include "phy/scene.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "core/units.hpp"
#include "fading/populate.hpp"
#include "phy/error_model.hpp"
#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

template <class T>
const T* share(Memory& memory, const T* data, std::size_t count) {
  return count == 0 ? nullptr : reinterpret_cast<const T*>(memory.share(std::as_bytes(std::span{data, count})));
}

template <class Array>
auto share(Memory& memory, const Array& array) {
  return share(memory, array.data(), array.size());
}

PhyTables make_tables(const Scenario& scenario, Direction direction) {
  PhyTables tables{};
  for (int order = 0; order < port_orders; ++order) {
    tables.codebooks[order] =
        codebook_of(scenario, direction, direction == Direction::downlink ? 1 << order : scenario.users.tx_antennas);
  }
  tables.information = information_table();
  const CqiTable& levels = cqi_table_of(scenario, direction);
  const auto thresholds = cqi_thresholds(levels);
  for (int cqi = 0; cqi <= max_cqi; ++cqi) {
    tables.cqi[cqi] = {modulation_index(levels[cqi].bits_per_symbol), thresholds[cqi],
                       static_cast<float>(levels[cqi].efficiency())};
  }
  return tables;
}

}  // namespace

Estimation estimation_of(const DirectionSettings& link) {
  return {static_cast<float>(link.channel_estimation_pilots.value_or(0)),
          static_cast<float>(link.covariance_samples.value_or(0))};
}

Scene::Scene(RadioEnvironment environment, int window, ThreadPool& threads, const CellSelection& select_cell)
    : environment_{std::move(environment)},
      grid_{scenario(), window},
      channel_{make_empty_channel(environment_, grid_)} {
  const std::jthread tabulating{information_table};  // It takes 20 ms the first time, so it runs beside the drop.
  if (channel_changes(scenario())) {
    changing_ = std::make_unique<ChangingChannel>(environment_, channel_, threads, select_cell);
  } else {
    populate(channel_, environment_, threads, select_cell);
  }
  derive_tables();
  for (const Direction direction : directions) tables_[direction] = make_tables(scenario(), direction);
}

Scene::Scene(const Scene& original)
    : environment_{original.environment_},
      grid_{original.grid_},
      channel_{original.channel_},
      tables_{original.tables_} {
  if (original.changing_) changing_ = std::make_unique<ChangingChannel>(*original.changing_, environment_, channel_);
  derive_tables();
}

/// Without its pointers.
DirectionView Scene::settings_of(Direction direction) const {
  const Scenario& scenario = environment_.scenario();
  const DirectionSettings& link = link_settings(scenario, direction);
  DirectionView view{};
  view.direction = direction;
  view.receiver = link.receiver;
  view.estimation = estimation_of(link);
  view.distortion = static_cast<float>(std::pow(link.evm_pct.value() / 100, 2));
  view.csi_mode = direction == Direction::downlink ? scenario.downlink.csi_mode : CsiMode::subband_cqi;
  view.max_rank = std::min(link.max_rank, layer_limit(scenario, direction));
  view.channel.size = channel_.size;
  view.channel.identity = scenario.channel.fading == Fading::identity;
  const bool delay_line = is_delay_line(scenario.channel.fading);
  view.channel.cell_cross = !delay_line && scenario.cells.antenna.polarisation == Polarisation::cross;
  view.channel.user_cross = !delay_line && scenario.users.polarisation == Polarisation::cross;
  view.channel.own_uplink_rays = ray_copies(scenario) > 1;
  return view;
}

void Scene::derive_tables() {
  job_rows_.assign(channel_.network);
  cells_.clear();
  for (const Cell& cell : channel_.network.cells) {
    const DownlinkOverhead overhead = downlink_overhead(scenario(), cell.ports);
    const double prb_mw = cell.on ? to_linear(cell.power_dbm) / channel_.size.carrier.prbs : 0;
    cells_.push_back(
        {cell.ports, overhead.crs_ports, 1 / static_cast<float>(cell.ports),
         static_cast<float>(prb_mw * crs_share(overhead.crs_ports) / overhead.crs_ports),
         static_cast<float>(overhead.elements_per_prb(3)) / static_cast<float>(overhead.elements_per_prb(2))});
  }
  for (const Direction direction : directions) {
    if (channel_.size.enabled[direction]) list_incoming(direction);
  }
}

void Scene::adjust_cell(CellId cell, const CellAdjustment& adjustment) {
  LTEMIMO_EXPECT(changing_ != nullptr);
  changing_->note_adjustment(adjustment.tilt_deg && adjustment.tilt_deg != environment_.cell(cell).tilt_deg);
  environment_.adjust_cell(cell, adjustment);
  channel_.network.cells[cell] = environment_.describe(cell);
}

const Changes& Scene::update(Tti tti, std::span<const Passage> passages, std::span<const CellId> serving,
                             ThreadPool& threads) {
  changes_.clear();
  changing_->update(tti, passages, serving, threads, changes_);
  derive_tables();
  note_change(changes_, cells_, job_rows_.first_row, job_rows_.user_in, job_rows_.row_of);
  for (const Direction direction : directions)
    note_change(changes_, incoming_[direction].links, incoming_[direction].begin);
  return changes_;
}

void Scene::list_incoming(Direction direction) {
  const Dimensions& size = channel_.size;
  const auto for_each_link = [&](const auto& use) {
    for (int user = 0; user < size.users; ++user) {
      for (int link = 1; link < size.links; ++link) {
        const int cell = channel_.links[std::size_t{1} * user * size.links + link].cell;
        if (cell == no_cell) break;
        direction == Direction::downlink ? use(user, Incoming{cell, user, link})
                                         : use(cell, Incoming{user, user, link});
      }
    }
  };
  IncomingLinks& incoming = incoming_[direction];
  incoming.begin.assign(size.receivers(direction) + 1, 0);
  for_each_link([&](int receiver, const Incoming& /*link*/) { ++incoming.begin[receiver + 1]; });
  std::partial_sum(incoming.begin.begin(), incoming.begin.end(), incoming.begin.begin());
  incoming.links.resize(std::size_t{1} * size.users * (size.links - 1));
  incoming.next = incoming.begin;
  for_each_link([&](int receiver, const Incoming& link) { incoming.links[incoming.next[receiver]++] = link; });
}

SceneViews Scene::place(Memory& memory) const {
  PerDirection<DirectionView> views{settings_of(Direction::downlink), settings_of(Direction::uplink)};
  ChannelView channel = views.downlink.channel;
  channel.clocks = share(memory, channel_.clocks);
  channel.links = share(memory, channel_.links);
  channel.link_rays = share(memory, channel_.link_rays);
  channel.paths = share(memory, channel_.paths.data(), channel_.path_count);
  for (const Direction direction : directions) {
    channel.responses[direction] = memory.allocate(grid_.total_slots() * slot_bytes(channel_.size, direction));
  }
  const PrecoderColumn* columns = share(memory, precoder_columns());
  const CellRadio* cells = share(memory, cells_);
  const int* first_row = share(memory, job_rows_.first_row);
  const int* user_in = share(memory, job_rows_.user_in);
  const int* row_of = share(memory, job_rows_.row_of);

  for (const Direction direction : directions) {
    DirectionView& view = views[direction];
    view.channel = channel;
    view.tables = share(memory, &tables_[direction], 1);
    view.precoder_columns = columns;
    view.cells = cells;
    view.first_row = first_row;
    view.user_in = user_in;
    view.row_of = row_of;
    view.incoming = share(memory, incoming_[direction].links);
    view.incoming_begin = share(memory, incoming_[direction].begin);
    view.distant_gain = share(memory, channel_.distant[direction].gain);
    view.row_terms = share(memory, channel_.distant[direction].terms);
    view.first_row_term = share(memory, channel_.distant[direction].first_term);
  }
  return {{channel, channel_.link_rays.size() / 2, share(memory, channel_.strides), share(memory, channel_.blends)},
          views};
}

double Scene::shared_bytes(const Scenario& scenario, const Dimensions& size, int sites) {
  return channel_bytes(scenario, size, sites) + 2.0 * sizeof(Incoming) * size.users * size.links;
}

double Scene::sample_bytes(const Dimensions& size, const TimeGrid& grid) {
  return static_cast<double>(grid.total_slots()) *
         static_cast<double>(slot_bytes(size, Direction::downlink) + slot_bytes(size, Direction::uplink));
}

}  // namespace ltemimo

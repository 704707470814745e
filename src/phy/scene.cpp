#include "phy/scene.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/units.hpp"
#include "fading/populate.hpp"
#include "phy/error_model.hpp"
#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

/// `array_of(scene)` for each scene; null if all are empty.
template <class ArrayOf>
auto share_each(SceneMemory& memory, std::span<const Scene* const> scenes, const ArrayOf& array_of) {
  using Element = std::remove_reference_t<decltype(*array_of(*scenes.front()).data())>;
  std::vector<std::span<const std::byte>> arrays;
  for (const Scene* scene : scenes) {
    const auto& array = array_of(*scene);
    arrays.push_back(std::as_bytes(std::span{array.data(), array.size()}));
  }
  if (std::ranges::all_of(arrays, &std::span<const std::byte>::empty)) return PerDrop<const Element>{};
  return memory.share_each(arrays).as<const Element>();
}

/// Without its sizes and pointers.
DirectionView stage_settings(const Scenario& scenario, Direction direction) {
  const DirectionSettings& link = link_settings(scenario, direction);
  DirectionView view{};
  view.direction = direction;
  view.receiver = link.receiver;
  view.estimation = estimation_of(link);
  view.distortion = static_cast<float>(std::pow(link.evm_pct.value() / 100, 2));
  view.csi_mode = direction == Direction::downlink ? scenario.downlink.csi_mode : CsiMode::subband_cqi;
  view.max_rank = std::min(link.max_rank, layer_limit(scenario, direction));
  view.coordinated_csi = direction == Direction::uplink || scenario.coordination.muting;
  const bool has_pcis = std::ranges::any_of(scenario.cell, [](const CellSpec& cell) { return cell.pci.has_value(); });
  view.corrects_crs =
      direction == Direction::downlink && (has_pcis || scenario.downlink.crs_cancellation) && has_idle_prbs(scenario);
  view.crs_cancellation = scenario.downlink.crs_cancellation;
  view.channel.identity = scenario.channel.fading == Fading::identity;
  const bool delay_line = is_delay_line(scenario.channel.fading);
  view.channel.cell_cross = !delay_line && scenario.cells.antenna.polarisation == Polarisation::cross;
  view.channel.user_cross = !delay_line && scenario.users.polarisation == Polarisation::cross;
  view.channel.user_tilted = !delay_line && scenario.users.array_tilt_deg > 0;
  view.channel.own_uplink_rays = ray_copies(scenario) > 1;
  return view;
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

/// Each port's error is log-normal in its amplitude and normal in its phase, and lasts for the drop.
PrecoderColumn draw_calibration(const RadioEnvironment& environment, CellId cell) {
  const DownlinkSettings& link = environment.scenario().downlink;
  RandomStream random{environment.seed().of(environment.key_of(cell)), Purpose::port_calibration,
                      environment.carrier()};
  PrecoderColumn errors{};
  for (Complex<float>& port : errors.at) {
    const auto amplitude =
        static_cast<float>(std::sqrt(to_linear(link.calibration_error_db.value() * random.normal())));
    port = phasor(static_cast<float>(link.calibration_error_deg.value() * random.normal() / 360)) * amplitude;
  }
  return errors;
}

}  // namespace

Estimation estimation_of(const DirectionSettings& link) {
  return {static_cast<float>(link.channel_estimation_pilots.value_or(0)),
          static_cast<float>(link.covariance_samples.value_or(0))};
}

bool same_stage_settings(const Scenario& a, const Scenario& b) {
  const auto settings = [](const Scenario& scenario, Direction direction) {
    const DirectionView view = stage_settings(scenario, direction);
    const ChannelView& channel = view.channel;
    return std::tuple{
        view.receiver, view.estimation.pilots, view.estimation.covariance_samples, view.distortion, view.csi_mode,
        view.max_rank, view.coordinated_csi, view.corrects_crs, view.crs_cancellation, channel.identity,
        channel.cell_cross, channel.user_cross, channel.user_tilted, channel.own_uplink_rays,
        // What `make_tables` starts from.
        &codebook_of(scenario, direction, direction == Direction::downlink ? 2 : scenario.users.tx_antennas),
        &cqi_table_of(scenario, direction)};
  };
  return std::ranges::all_of(directions,
                             [&](Direction direction) { return settings(a, direction) == settings(b, direction); });
}

Scene::Scene(RadioEnvironment environment, int window, ThreadPool& threads, const CellSelection& select_cell,
             GainSolverFactory make_solver)
    : environment_{std::move(environment)},
      grid_{scenario(), window},
      channel_{make_empty_channel(environment_, grid_)},
      make_solver_{make_solver} {
  const std::jthread tabulating{information_table};  // It takes 20 ms the first time, so it runs beside the drop.
  if (channel_changes(scenario())) {
    solver_ = make_solver(environment_, threads.threads());
    changing_ = std::make_unique<ChangingChannel>(*solver_, channel_, threads, select_cell);
  } else {
    populate(channel_, *make_solver(environment_, threads.threads()), threads, select_cell);
  }
  describe_cells();
  list_links(threads);
  for (const Direction direction : directions) tables_[direction] = make_tables(scenario(), direction);
  for (const CellId cell : environment_.cells()) {
    if (channel_.size.sounds_for_beams()) calibration_.push_back(draw_calibration(environment_, cell));
  }
}

Scene::Scene(const Scene& original)
    : environment_{original.environment_},
      grid_{original.grid_},
      channel_{original.channel_},
      make_solver_{original.make_solver_},
      job_rows_{original.job_rows_},
      tables_{original.tables_},
      cells_{original.cells_},
      calibration_{original.calibration_},
      incoming_{original.incoming_} {
  if (original.changing_) {
    solver_ = make_solver_(environment_, original.changing_->threads());
    changing_ = std::make_unique<ChangingChannel>(*original.changing_, *solver_, channel_);
  }
}

void Scene::describe_cells() {
  cells_.clear();
  for (const CellId id : environment_.cells()) {
    const ActiveCell& cell = environment_.cell(id);
    const DownlinkOverhead overhead = downlink_overhead(scenario(), cell.ports);
    const double prb_mw = cell.mw / channel_.size.carrier.prbs;
    const std::span<const CellId> of_site = environment_.cells_of(cell.site);
    const auto next = std::ranges::find(of_site, id) + 1;
    cells_.push_back(
        {cell.ports, overhead.crs_ports, 1 / static_cast<float>(cell.ports),
         static_cast<float>(prb_mw * crs_share(overhead.crs_ports) / overhead.crs_ports),
         static_cast<float>(overhead.elements_per_prb(3)) / static_cast<float>(overhead.elements_per_prb(2)),
         channel_.network.cells[id].pci.value_or(-1), static_cast<float>(1 / crs_share(overhead.crs_ports)),
         !overhead.has_dmrs(), static_cast<float>(prb_mw), cell.site,
         *(next == of_site.end() ? of_site.begin() : next)});
  }
}

void Scene::list_links(ThreadPool& threads) {
  job_rows_.assign(channel_.network);
  for (const Direction direction : directions) {
    if (channel_.size.enabled[direction]) list_incoming(direction, threads);
  }
}

bool Scene::adjust_cell(CellId cell, const CellAdjustment& adjustment) {
  LTEMIMO_EXPECT(changing_ != nullptr);
  const CellAdjustment before = environment_.settings_of(cell);
  environment_.adjust_cell(cell, adjustment);
  const CellAdjustment after = environment_.settings_of(cell);
  const bool tilted = after.tilt_deg != before.tilt_deg;
  const bool radiates_otherwise = tilted || after.power_dbm != before.power_dbm || after.on != before.on;
  if (radiates_otherwise) changing_->note_adjustment(tilted);
  if (tilted) solver_->follow(cell);
  channel_.network.cells[cell] = environment_.describe(cell);
  return radiates_otherwise || after.offset_db != before.offset_db;
}

bool Scene::note_track(UeId user, double speed_kmh) {
  changing_->note_track(user);
  if (grid_.keeps_up(channel_.clocks[user], speed_kmh)) return false;
  channel_.clocks[user] = grid_.add_on_demand();
  return true;
}

void Scene::transfer(Archive& archive) {
  for (const CellId cell : environment_.cells()) {
    CellAdjustment settings = environment_.settings_of(cell);
    archive(settings);
    if (archive.loads()) adjust_cell(cell, settings);
  }
  archive(grid_, channel_, *changing_);
  if (!archive.loads()) return;
  ThreadPool alone{1};
  describe_cells();
  list_links(alone);
}

Neighbours Scene::neighbours(UeId user) const {
  if (!changing_) return channel_.neighbours[user];
  return strongest_neighbours(environment_, changing_->heard(user), CellId{channel_.network.users[user].cell});
}

ChannelView Scene::channel_settings() const {
  ChannelView channel = stage_settings(scenario(), Direction::downlink).channel;
  channel.size = channel_.size;
  return channel;
}

const Changes& Scene::update(Tti tti, bool again, std::span<const Passage> passages, std::span<const CellId> serving,
                             ThreadPool& threads) {
  changes_.clear();
  changing_->update(tti, again, passages, serving, threads, changes_);
  describe_cells();
  note_change(changes_, cells_);
  if (!changing_->has_other_links()) return changes_;
  list_links(threads);
  note_change(changes_, job_rows_.first_row, job_rows_.user_in, job_rows_.row_of);
  for (const Direction direction : directions)
    note_change(changes_, incoming_[direction].links, incoming_[direction].begin);
  return changes_;
}

/// A counting sort by receiver, which keeps the users' order. Each thread takes a part of the users.
void Scene::list_incoming(Direction direction, ThreadPool& threads) {
  const Dimensions& size = channel_.size;
  const bool downlink = direction == Direction::downlink;
  const int parts = threads.threads();
  const std::size_t receivers = size.receivers(direction);
  IncomingLinks& incoming = incoming_[direction];
  // [part][receiver]. In the downlink, no two parts have the same receiver, so one row serves all.
  incoming.next.assign((downlink ? 1 : parts) * receivers, 0);
  const auto for_each_link = [&](const auto& use) {
    threads.for_ranges(parts, [&](int begin, int end) {
      for (std::int64_t part = begin; part < end; ++part) {
        std::size_t* next = &incoming.next[downlink ? 0 : part * receivers];
        for (auto user = static_cast<int>(size.users * part / parts); user < size.users * (part + 1) / parts; ++user) {
          for (int link = 1; link < size.links; ++link) {
            const int cell = channel_.links[std::size_t{1} * user * size.links + link].cell;
            if (cell == no_cell) break;
            use(next[downlink ? user : cell], Incoming{downlink ? cell : user, user, link});
          }
        }
      }
    });
  };
  for_each_link([](std::size_t& count, const Incoming& /*link*/) { ++count; });
  incoming.begin.assign(receivers + 1, 0);
  std::size_t total = 0;
  for (std::size_t receiver = 0; receiver < receivers; ++receiver) {
    for (std::size_t i = receiver; i < incoming.next.size(); i += receivers)
      total += std::exchange(incoming.next[i], total);
    incoming.begin[receiver + 1] = total;
  }
  incoming.links.resize(std::size_t{1} * size.users * (size.links - 1));
  for_each_link([&](std::size_t& next, const Incoming& link) { incoming.links[next++] = link; });
}

SceneViews Scene::place(std::span<const Scene* const> scenes, SceneMemory& memory) {
  const Scene& first = *scenes.front();
  const auto each = [&](const auto& array_of) { return share_each(memory, scenes, array_of); };
  const auto of_channel = [&](auto array) { return each([&](const Scene& s) -> auto& { return s.channel_.*array; }); };
  const auto of_rows = [&](auto array) { return each([&](const Scene& s) -> auto& { return s.job_rows_.*array; }); };

  ChannelView channel = first.channel_settings();
  channel.clocks = of_channel(&CarrierChannel::clocks);
  channel.links = of_channel(&CarrierChannel::links);
  channel.link_rays = of_channel(&CarrierChannel::link_rays);
  channel.paths = each([](const Scene& s) { return std::span(s.channel_.paths.data(), s.channel_.path_count); });
  std::int64_t slots = 0;
  bool fades_on_demand = false;
  for (const Scene* scene : scenes) {
    slots = std::max(slots, scene->grid_.total_slots());
    fades_on_demand = fades_on_demand || std::ranges::any_of(scene->channel_.clocks, &SampleClock::on_demand);
  }
  for (const Direction direction : directions)
    channel.responses[direction] = memory.allocate_each(slots * slot_bytes(channel.size, direction), scenes.size());

  const PrecoderColumn* columns = memory.share_table(precoder_columns());
  const auto cells = each([](const Scene& s) -> auto& { return s.cells_; });
  const auto calibration = each([](const Scene& s) -> auto& { return s.calibration_; });
  const auto first_row = of_rows(&JobRows::first_row);
  const auto user_in = of_rows(&JobRows::user_in);
  const auto row_of = of_rows(&JobRows::row_of);
  PerDirection<DirectionView> views{};
  for (const Direction direction : directions) {
    const auto of_incoming = [&](auto array) {
      return each([&](const Scene& s) -> auto& { return s.incoming_[direction].*array; });
    };
    const auto of_distant = [&](auto array) {
      return each([&](const Scene& s) -> auto& { return s.channel_.distant[direction].*array; });
    };
    DirectionView& view = views[direction] = stage_settings(first.scenario(), direction);
    view.fades_on_demand = fades_on_demand;
    view.channel = channel;
    view.tables = memory.share_table(std::span{&first.tables_[direction], 1});
    view.precoder_columns = columns;
    view.cells = cells;
    view.calibration = calibration;
    view.first_row = first_row;
    view.user_in = user_in;
    view.row_of = row_of;
    view.incoming = of_incoming(&IncomingLinks::links);
    view.incoming_begin = of_incoming(&IncomingLinks::begin);
    view.distant_gain = of_distant(&DistantLinks::gain);
    view.row_terms = of_distant(&DistantLinks::terms);
    view.first_row_term = of_distant(&DistantLinks::first_term);
  }
  return {{channel, first.channel_.link_rays.size() / 2, of_channel(&CarrierChannel::strides),
           of_channel(&CarrierChannel::blends)},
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

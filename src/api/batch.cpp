#include <fmt/format.h>

#include <cstring>

#include "api/batch_state.hpp"
#include "api/preparation.hpp"
#include "core/moved_from.hpp"
#include "cpu/link_matrices.hpp"
#include "cuda/cuda_executor.hpp"
#include "engine/batch_shape.hpp"
#include "output/npy_file.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

void require_batch_size(std::int64_t size) {
  require_range("The number of drops in a batch", size, 1, SimulationBatch::max_size);
}

SimulationOptions with_threads(SimulationOptions options, const Platform& platform) {
  options.engine = with_thread_count(options.engine, platform);
  return options;
}

}  // namespace

SimulationBatch::State::State(std::span<const BatchEntry> entries, SimulationOptions options, Platform chosen)
    : platform{std::move(chosen)}, loop{entries, with_threads(std::move(options), platform), back_end_of(platform)} {
  for (int entry = 0; entry < loop.size(); ++entry) {
    if (entry == 0 || loop.drop(entry).network().warnings != loop.drop(entry - 1).network().warnings)
      log_network(loop.drop(entry).network(), loop.drop(entry).number(), platform);
    for (const User& user : loop.drop(entry).network().users)
      first_cells.push_back({user.cell, static_cast<float>(user.rsrp_dbm)});
  }
}

SimulationBatch::State::State(const State& original, std::function<void(const TtiOutcome&)> on_tti)
    : platform{original.platform},
      loop{original.loop, std::move(on_tti)},
      finished{original.finished},
      actions{original.actions},
      first_cells{original.first_cells} {}

void SimulationBatch::State::require_going() const {
  fuse.require_whole();
  if (finished) throw Error{"This simulation has finished. Make a new one."};
}

SimulationBatch::SimulationBatch(const Scenario& scenario, int drops, SimulationOptions options, int first_drop) {
  require_batch_size(drops);
  require_drop_number(first_drop);
  require_drop_number(first_drop + drops - 1);
  require_simulation_options(options);
  const Scenario resolved = resolve(scenario);
  const Platform platform = choose_platform(options.engine);
  require_room_for_batch(resolved, options, platform, drops);
  std::vector<BatchEntry> entries;
  while (std::ssize(entries) < drops) entries.push_back({resolved, first_drop + static_cast<int>(entries.size())});
  state_ = std::make_unique<State>(entries, std::move(options), platform);
}

SimulationBatch::SimulationBatch(std::span<const BatchEntry> entries, SimulationOptions options) {
  require_batch_size(std::ssize(entries));
  require_simulation_options(options);
  std::vector<BatchEntry> resolved;
  for (const BatchEntry& entry : entries) {
    require_drop_number(entry.drop);
    resolved.push_back({resolve(entry.scenario), entry.drop});
    if (const auto difference = shape_difference(resolved.front().scenario, resolved.back().scenario)) {
      throw InputError{fmt::format("Entries 0 and {} of the batch differ in {}. Put them in separate batches.",
                                   resolved.size() - 1, *difference)};
    }
  }
  const Platform platform = choose_platform(options.engine);
  for (const BatchEntry& entry : resolved)
    require_room_for_batch(entry.scenario, options, platform, static_cast<int>(entries.size()));
  state_ = std::make_unique<State>(resolved, std::move(options), platform);
}

SimulationBatch::SimulationBatch(std::unique_ptr<State> state) : state_{std::move(state)} {}
SimulationBatch::SimulationBatch(SimulationBatch&&) noexcept = default;
SimulationBatch& SimulationBatch::operator=(SimulationBatch&&) noexcept = default;
SimulationBatch::~SimulationBatch() = default;

SimulationBatch::State& SimulationBatch::state() const { return unless_moved(state_); }

int SimulationBatch::size() const { return state().loop.size(); }
const Network& SimulationBatch::network(int entry) const { return state().drop(entry).network(); }
const Platform& SimulationBatch::platform() const { return state().platform; }
Tti SimulationBatch::now() const { return state().loop.now(); }

void SimulationBatch::step(Tti count) {
  State& own = state();
  own.require_going();
  require_range("The number of steps", count, 0, static_cast<Tti>(max_ttis));
  if (static_cast<double>(now() + count) > max_ttis)
    throw Error{"This simulation would pass the limit of 2,000,000,000 TTIs."};
  own.fuse.guard([&] {
    for (Tti done = 0; done < count; ++done) own.loop.step();
  });
}

Observation SimulationBatch::observe() const {
  Observation observation;
  state().fuse.guard([&] { observation = state().loop.observe(); });
  return observation;
}

DeviceObservation SimulationBatch::observe_on_device() const {
  DeviceObservation observation;
  state().fuse.guard([&] { observation = state().loop.observe_on_device(); });
  return observation;
}

ChannelMatrices SimulationBatch::channels(int entry, std::span<const Link> links) const {
  state().fuse.require_whole();
  return link_matrices(request_links(state().drop(entry), links, now()));
}

DeviceChannelMatrices SimulationBatch::channels_on_device(int entry, std::span<const Link> links) const {
  state().fuse.require_whole();
  const LinkRequests requests = request_links(state().drop(entry), links, now());
  if (Readout* readout = state().loop.readout()) return readout->channels(requests);
  return {requests.shape, DeviceArray{link_matrices(requests).values}};
}

void copy_to_host(void* to, const void* from, std::size_t bytes, std::optional<int> gpu) {
  if (bytes > 0) gpu ? cuda::download(to, from, bytes, *gpu) : void(std::memcpy(to, from, bytes));
}

void SimulationBatch::record_channels(int entry, const std::filesystem::path& path, std::span<const Link> links,
                                      int samples, int every_ms) {
  require_range("The number of samples", samples, 1, 1'000'000'000);
  require_range("The time between samples in ms", every_ms, 1, 1'000'000'000);
  std::ignore = channels(entry, links);  // So that a wrong link takes no step.
  write_npy(path, samples, [&] {
    for (int tti = 0; tti < every_ms; ++tti) {
      if (const auto& on_break = state().loop.options().on_break) on_break();
      step();
    }
    return channels(entry, links);
  });
}

SimulationBatch SimulationBatch::clone() const { return clone(state().loop.options().on_tti); }

SimulationBatch SimulationBatch::clone(std::function<void(const TtiOutcome&)> on_tti) const {
  ClosedLoop& loop = state().loop;
  state().fuse.guard([&] { loop.drain(); });
  require_room_for_batch(loop.drop(0).scenario(), loop.options(), platform(), size());
  return SimulationBatch{std::make_unique<State>(*state_, std::move(on_tti))};
}

void SimulationBatch::finish() {
  state().fuse.guard([&] { state().loop.finish(); });
  state().finished = true;
}

Results SimulationBatch::results(int entry) const {
  if (!state().loop.is_whole()) state().fuse.require_whole();
  Scenario scenario = state().drop(entry).scenario();
  scenario.run.warmup_ms = state().loop.measured_from();
  ResultsBuilder results{std::move(scenario), platform(), state().loop.options().engine.timeline_jobs};
  state().loop.report(results, entry);
  return std::move(results).build(1);
}

}  // namespace ltemimo

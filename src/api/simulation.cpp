#include <ltemimo/batch.hpp>
#include <ltemimo/simulation.hpp>

#include "core/moved_from.hpp"

namespace ltemimo {

struct Simulation::State {
  explicit State(SimulationBatch of_one) : batch{std::move(of_one)} {}
  SimulationBatch batch;  // Of one.
};

Simulation::Simulation(const Scenario& scenario, SimulationOptions options, int drop)
    : state_{std::make_unique<State>(SimulationBatch{scenario, 1, std::move(options), drop})} {}

Simulation::Simulation(std::unique_ptr<State> state) : state_{std::move(state)} {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

SimulationBatch& Simulation::batch() { return unless_moved(state_).batch; }
const SimulationBatch& Simulation::batch() const { return unless_moved(state_).batch; }

const Network& Simulation::network() const { return batch().network(0); }
const Platform& Simulation::platform() const { return batch().platform(); }
Tti Simulation::now() const { return batch().now(); }
void Simulation::step(Tti count) { batch().step(count); }
Observation Simulation::observe() const { return batch().observe(); }
ChannelMatrices Simulation::channels(std::span<const Link> links) const { return batch().channels(0, links); }
DeviceObservation Simulation::observe_on_device() const { return batch().observe_on_device(); }

DeviceChannelMatrices Simulation::channels_on_device(std::span<const Link> links) const {
  return batch().channels_on_device(0, links);
}

void Simulation::record_channels(const std::filesystem::path& path, std::span<const Link> links, int samples,
                                 int every_ms) {
  batch().record_channels(0, path, links, samples, every_ms);
}

std::int64_t Simulation::push_packet(Direction direction, int user, int bytes, int bearer, std::int64_t tag) {
  return batch().push_packet(0, direction, user, bytes, bearer, tag);
}

void Simulation::add_waypoint(int user, const Waypoint& waypoint) { batch().add_waypoint(0, user, waypoint); }
void Simulation::place_user(int user, double x_m, double y_m) { batch().place_user(0, user, x_m, y_m); }
void Simulation::join(int user) { batch().join(0, user); }
void Simulation::leave(int user) { batch().leave(0, user); }
void Simulation::hand_over(int user, int cell) { batch().hand_over(0, user, cell); }
void Simulation::adjust_cell(int cell, const CellAdjustment& adjustment) { batch().adjust_cell(0, cell, adjustment); }
void Simulation::adjust_cells(std::span<const CellAdjustment> adjustments) { batch().adjust_cells(adjustments); }
void Simulation::reset_statistics() { batch().reset_statistics(); }

void Simulation::save(const std::filesystem::path& path) const { batch().save(path); }

Simulation Simulation::resume(const std::filesystem::path& path, SimulationOptions options) {
  SimulationBatch batch = SimulationBatch::resume(path, std::move(options));
  if (batch.size() > 1) throw InputError{path.string() + " has several drops. Resume it as a SimulationBatch."};
  return Simulation{std::make_unique<State>(std::move(batch))};
}

Simulation Simulation::clone() const { return Simulation{std::make_unique<State>(batch().clone())}; }

Simulation Simulation::clone(std::function<void(const TtiOutcome&)> on_tti) const {
  return Simulation{std::make_unique<State>(batch().clone(std::move(on_tti)))};
}

void Simulation::finish() { batch().finish(); }
Results Simulation::results() const { return batch().results(0); }

}  // namespace ltemimo

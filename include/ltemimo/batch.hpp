#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>
#include <span>

#pragma GCC visibility push(default)
namespace ltemimo {

/// One drop of one scenario.
struct BatchEntry {
  Scenario scenario;
  int drop = 0;
};

/// Many drops, advanced together. On a GPU they share one set of streams, and each job does the work of all of them.
/// A drop's results are those of its own `Simulation`, to the bit, whatever it is batched with. If you
/// will steer only some, that needs `mobility.steerable`.
/// Each function is as in `Simulation`, and `entry` counts the drops from 0. `on_tti` is called for each in turn.
class SimulationBatch {
 public:
  static constexpr int max_size = 65'535;

  /// So many drops of one scenario, from `first_drop` on. @throws InputError, DeviceError
  SimulationBatch(const Scenario& scenario, int drops, SimulationOptions options = {}, int first_drop = 0);
  /// Their scenarios must have one shape: the same counts of cells, users and antennas, bandwidth, timing and
  /// receivers. Places, powers, tilts, schedulers and traffic may differ. @throws InputError naming what may not;
  /// DeviceError.
  explicit SimulationBatch(std::span<const BatchEntry> entries, SimulationOptions options = {});
  SimulationBatch(SimulationBatch&&) noexcept;
  SimulationBatch& operator=(SimulationBatch&&) noexcept;
  ~SimulationBatch();

  [[nodiscard]] int size() const;
  [[nodiscard]] const Network& network(int entry) const;
  [[nodiscard]] const Platform& platform() const;
  [[nodiscard]] Tti now() const;

  void step(Tti count = 1);

  [[nodiscard]] Observation observe() const;
  [[nodiscard]] ChannelMatrices channels(int entry, std::span<const Link> links) const;
  [[nodiscard]] DeviceObservation observe_on_device() const;
  [[nodiscard]] DeviceChannelMatrices channels_on_device(int entry, std::span<const Link> links) const;
  void record_channels(int entry, const std::filesystem::path& path, std::span<const Link> links, int samples,
                       int every_ms = 1);

  std::int64_t push_packet(int entry, Direction direction, int user, int bytes, int bearer = 0, std::int64_t tag = 0);
  void add_waypoint(int entry, int user, const Waypoint& waypoint);
  void place_user(int entry, int user, double x_m, double y_m);
  void join(int entry, int user);
  void leave(int entry, int user);
  void hand_over(int entry, int user, int cell);
  void adjust_cell(int entry, int cell, const CellAdjustment& adjustment);
  /// [entry][cell]
  void adjust_cells(std::span<const CellAdjustment> adjustments);
  void reset_statistics();

  void save(const std::filesystem::path& path) const;
  [[nodiscard]] static SimulationBatch resume(const std::filesystem::path& path, SimulationOptions options = {});

  [[nodiscard]] SimulationBatch clone() const;
  [[nodiscard]] SimulationBatch clone(std::function<void(const TtiOutcome&)> on_tti) const;

  void finish();

  /// Its `timing` is that of the whole batch.
  [[nodiscard]] Results results(int entry) const;

 private:
  struct State;
  explicit SimulationBatch(std::unique_ptr<State> state);
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace ltemimo
#pragma GCC visibility pop

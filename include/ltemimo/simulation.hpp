#pragma once

#include <functional>
#include <ltemimo/engine.hpp>
#include <ltemimo/network.hpp>
#include <ltemimo/radio.hpp>
#include <ltemimo/results.hpp>
#include <ltemimo/scenario.hpp>
#include <ltemimo/scheduler.hpp>
#include <memory>
#include <span>

namespace ltemimo {

/// What became of one transport block in one TTI.
struct BlockOutcome {
  int bits = 0;          ///< 0 if the grant has no such codeword.
  int transmission = 0;  ///< 1 for new data, 2 for the first retransmission, and so on.
  bool decoded = false;
  double sinr_db = 0;  ///< As `CodewordReception::sinr_db`.
  int coded_bits = 0;
  double information = 0;           ///< For each of those, 0 to 1.
  bool after_cancellation = false;  ///< A SIC receiver took the other codeword out first.
};

struct GrantOutcome {
  Grant grant;
  int cell = 0;
  std::array<BlockOutcome, max_codewords> blocks{};
};

/// One TTI of the whole network. The spans last until the observer returns.
struct TtiOutcome {
  int drop = 0;
  Tti tti = 0;
  bool measured = false;  ///< False during the warm-up.
  std::span<const GrantOutcome> downlink;
  std::span<const GrantOutcome> uplink;
  std::span<const CsiReport> csi;  ///< Measured in this TTI; the schedulers get it later.
};

struct Progress {
  Tti done = 0;  ///< Over all drops, warm-up included.
  Tti total = 0;
};

/// The functions here are called on the thread that steps the simulation. What they throw passes through.
struct SimulationOptions {
  EngineOptions engine{};
  SchedulerFactory downlink_scheduler{};
  SchedulerFactory uplink_scheduler{};
  std::function<void(const TtiOutcome&)> on_tti{};     ///< For every TTI, in order.
  std::function<bool(const Progress&)> on_progress{};  ///< By `run`, before each TTI. False stops the run.
  /// Holds each step back to this multiple of real time, from 0.001 to 1,000; 0 runs freely. The clock starts at the
  /// first step, and again after the warm-up.
  double pace = 0;
  /// The share of the measured transport blocks that also go through the real coder and decoder, 0 to 1, for
  /// `Results::audit`. It changes no other result.
  double audit_fraction = 0;
};

/// Runs every drop of `scenario`. With a duration of 0 it only drops and attaches the users.
/// @throws InputError, GrantError, DeviceError
[[nodiscard]] Results run(const Scenario& scenario, const SimulationOptions& options = {});

/// One drop, advanced one TTI at a time for as long as the driver likes.
/// Use each object from one thread at a time; any number of them may run at once.
class Simulation {
 public:
  /// Drops and attaches the users, and prepares the back end.
  /// @throws InputError, DeviceError
  explicit Simulation(const Scenario& scenario, SimulationOptions options = {}, int drop = 0);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  [[nodiscard]] const Network& network() const;
  [[nodiscard]] const Platform& platform() const;

  /// The TTI that the next `step` starts.
  [[nodiscard]] Tti now() const;

  /// Delivers the outcome of TTI `now() - 4`, which is when LTE's feedback arrives, and starts TTI `now()`.
  /// @throws GrantError, DeviceError. After any exception, and after `finish`, it throws `Error`.
  void step();

  /// Waits for the TTIs in flight and delivers their outcomes. A second call does nothing.
  void finish();

  /// Over the TTIs after the warm-up whose outcomes have been delivered.
  [[nodiscard]] Results results() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ltemimo

#pragma once

#include <filesystem>
#include <functional>
#include <ltemimo/channel.hpp>
#include <ltemimo/engine.hpp>
#include <ltemimo/network.hpp>
#include <ltemimo/observation.hpp>
#include <ltemimo/progress.hpp>
#include <ltemimo/radio.hpp>
#include <ltemimo/results.hpp>
#include <ltemimo/scenario.hpp>
#include <ltemimo/scheduler.hpp>
#include <memory>
#include <span>

#pragma GCC visibility push(default)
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
  bool duplicate = false;  ///< It had been decoded, but its ACK was bundled with a NACK. It is not `decoded` again.
  bool missed = false;     ///< The user did not hear its downlink grant, and has nothing of it.
  int harq_process = 0;    ///< It keeps that through its retransmissions.
  /// Under TTI bundling, the subframes of its bundle that follow. It can decode only in the last.
  int bundle_left = 0;
};

struct GrantOutcome {
  Grant grant;
  int cell = 0;
  std::array<BlockOutcome, max_codewords> blocks{};
  int joint_prbs = 0;     ///< In transmission mode 10, those that a second cell gives it too.
  int helping_cell = -1;  ///< That cell, if there are any.
};

/// A packet that has arrived whole and in order, or never will.
struct PacketOutcome {
  Direction direction = Direction::downlink;
  int user = 0;
  std::int64_t number = 0;  ///< Counts that bearer's packets of that direction from 0.
  int bytes = 0;
  Tti arrival = 0;  ///< The first TTI that could have carried it.
  Tti end = 0;      ///< The TTI that completed or lost it. Its delay is `end` + 1 - `arrival`.
  bool delivered = false;
  int bearer = 0;
  std::int64_t tag = 0;  ///< That it was pushed with.
};

enum class CellChangeCause {
  handover,
  handover_failure,    ///< The command came while T310 was running, or the new cell was too weak.
  radio_link_failure,  ///< T310 ran out. The user may come back to the same cell.
};

/// A user leaves its cell.
struct CellChange {
  int user = 0;
  int from = 0;
  int to = 0;
  CellChangeCause cause = CellChangeCause::handover;
  bool ping_pong = false;
};

/// What a driver sets in a cell. What is unset stays as it is.
struct CellAdjustment {
  std::optional<double> power_dbm{};
  std::optional<double> tilt_deg{};
  std::optional<bool> on{};  ///< The users of a cell that goes off are handed over at once.
  /// Added to its RSRP when users choose a cell, beside any range expansion: -30 to 30.
  std::optional<double> offset_db{};
};

/// One TTI of the whole network. The spans last until the observer returns.
struct TtiOutcome {
  int drop = 0;
  Tti tti = 0;
  bool measured = false;  ///< False during the warm-up.
  std::span<const GrantOutcome> downlink;
  std::span<const GrantOutcome> uplink;
  std::span<const CsiReport> csi;              ///< Measured on carrier 0 in this TTI; the schedulers get it later.
  std::span<const PacketOutcome> packets{};    ///< Those that have ended since the last outcome.
  std::span<const CellChange> cell_changes{};  ///< At the start of this TTI.
  int entry = 0;                               ///< Of a `SimulationBatch`.
};

/// The functions here are called on the thread that steps the simulation. What they throw passes through.
struct SimulationOptions {
  EngineOptions engine{};
  SchedulerFactory downlink_scheduler{};
  SchedulerFactory uplink_scheduler{};
  std::function<void(const TtiOutcome&)> on_tti{};     ///< For every TTI, in order.
  std::function<bool(const Progress&)> on_progress{};  ///< By `run`. It counts all drops' TTIs, warm-up included.
  /// Holds each step back to this multiple of real time, from 0.001 to 1,000; 0 runs freely. The clock starts at the
  /// first step, and again after the warm-up.
  double pace = 0;
  /// The share of the measured transport blocks that also go through the real coder and decoder, 0 to 1, for
  /// `Results::audit`. It changes no other result.
  double audit_fraction = 0;
  /// Each takes the place of that direction's other schedulers.
  NetworkScheduler downlink_network_scheduler{};
  NetworkScheduler uplink_network_scheduler{};
  OwnChannel channel{};  ///< Unlike the rest, it is called on any thread.
  /// Each step waits for its own TTI and delivers that one's outcome, as a co-simulation needs. Jobs of different TTIs
  /// then no longer overlap. It changes no result.
  bool lockstep = false;
  /// Called on your thread between the drops of a batch's set-up, and between the steps of `record_channels`. It may
  /// throw, as for Ctrl-C, to end that call. A recording then leaves no file, and its simulation can go on.
  std::function<void()> on_break{};
};

/// Runs every drop of `scenario`. With a duration of 0 it only drops and attaches the users.
/// @throws InputError, GrantError, DeviceError
[[nodiscard]] Results run(const Scenario& scenario, const SimulationOptions& options = {});

class SimulationBatch;

/// One drop, advanced one TTI at a time for as long as the driver likes.
/// Use each object from one thread at a time; any number of them may run at once. One that was moved from throws
/// `Error`. After `finish` or a failed step, so does every call that would change it.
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

  /// So many times: delivers the outcome of TTI `now() - 4`, which is when LTE's feedback arrives, and starts TTI
  /// `now()`. @throws InputError, GrantError, DeviceError
  void step(Tti count = 1);

  /// If the MAC runs on a GPU, it waits for the jobs in flight.
  [[nodiscard]] Observation observe() const;

  /// The links' matrices in TTI `now() - 1`, or before the first step in TTI 0. All have one direction. A link that
  /// the simulation takes at its mean gain has the matrices that it would otherwise have. @throws InputError
  [[nodiscard]] ChannelMatrices channels(std::span<const Link> links) const;

  /// Those two where the back end computes, for a model that runs on the same GPU. What the GPU holds, the MAC's state
  /// and the rays, then never comes to the host. The matrices are rounded as the GPU does. @throws DeviceError too.
  [[nodiscard]] DeviceObservation observe_on_device() const;
  [[nodiscard]] DeviceChannelMatrices channels_on_device(std::span<const Link> links) const;

  /// Takes `samples` of the matrices, stepping `every_ms` before each, and writes them as one of NumPy's .npy files:
  /// [sample][link][PRB][receive][transmit]. @throws as those two do; InputError if the file is already there.
  void record_channels(const std::filesystem::path& path, std::span<const Link> links, int samples, int every_ms = 1);

  // The actions. Each takes effect in the next step. One that throws `InputError` has changed nothing.

  /// Queues a packet beside the bearer's traffic, which must not be a full buffer. Bearer 0 is the user's own, and n is
  /// `Scenario::bearer[n - 1]`. The result is its `PacketOutcome::number`. If the user is not there, it is lost.
  std::int64_t push_packet(Direction direction, int user, int bytes, int bearer = 0, std::int64_t tag = 0);

  /// Gives a user a track, or extends it; times must rise. It sets out from its last waypoint, or from the next update
  /// if that is later. A waypoint that is already past is a live report: the first places the user, and it follows the
  /// others a little late.
  void add_waypoint(int user, const Waypoint& waypoint);

  /// Puts a user somewhere else, where it takes the best cell. It forgets its track, or goes on moving from there.
  void place_user(int user, double x_m, double y_m);

  /// Brings in one of the scenario's users that is not there, at the best cell. Its own times no longer hold.
  void join(int user);
  /// Takes one out. What waits in its queues is lost.
  void leave(int user);

  /// Commands a handover to a cell that is on. With `handover.enabled`, the user may later be handed on as usual.
  void hand_over(int user, int cell);

  /// Without `handover.enabled`, users then choose their cells afresh, but for those that were handed over by command.
  void adjust_cell(int cell, const CellAdjustment& adjustment);
  /// One for each cell. If any is refused, none acts.
  void adjust_cells(std::span<const CellAdjustment> adjustments);

  /// The results then count from TTI `now() - 4` on, as if the warm-up had lasted until there.
  void reset_statistics();

  /// Writes a file from which `resume` goes on. @throws InputError if it would replace another kind of file.
  void save(const std::filesystem::path& path) const;

  /// Goes on exactly as the simulation that was saved would have. Functions are not in the file, so give the same
  /// schedulers and channel again. @throws InputError, DeviceError
  [[nodiscard]] static Simulation resume(const std::filesystem::path& path, SimulationOptions options = {});

  /// An independent simulation that goes on exactly as this one would, to the bit. It has the same options but is not
  /// paced, and the timing of its jobs starts afresh. Call it between steps; it waits for the jobs in flight.
  /// @throws Error if a scheduler of the driver's has no `Scheduler::clone`; InputError if memory is short;
  /// DeviceError.
  [[nodiscard]] Simulation clone() const;
  /// The same with another observer in place of `SimulationOptions::on_tti`, or with none.
  [[nodiscard]] Simulation clone(std::function<void(const TtiOutcome&)> on_tti) const;

  /// Waits for the TTIs in flight and delivers their outcomes. A second call does nothing.
  void finish();

  /// Over the TTIs after the warm-up whose feedback has arrived: after `finish`, all of them.
  [[nodiscard]] Results results() const;

  /// The same simulation as a batch of one, for code that takes either.
  [[nodiscard]] SimulationBatch& batch();
  [[nodiscard]] const SimulationBatch& batch() const;

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace ltemimo
#pragma GCC visibility pop

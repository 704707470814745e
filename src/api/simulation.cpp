#include <ltemimo/simulation.hpp>

#include "api/fuse.hpp"
#include "api/preparation.hpp"
#include "api/run_drops.hpp"
#include "engine/closed_loop.hpp"
#include "propagation/warnings.hpp"
#include "rrc/cell_selection.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

Footprint footprint_of_run(const Scenario& scenario, const EngineOptions& options, const Platform& platform,
                           bool audited = false) {
  if (audited) require_one_steady_carrier(scenario, "An audit");
  const auto shape =
      scenario.run.duration_ms > 0 ? std::optional{ClosedLoop::largest_shape(scenario, audited)} : std::nullopt;
  return measure_footprint(scenario, shape, options, platform, scenario.run.drops);
}

void require_options(const SimulationOptions& options) {
  if (options.pace != 0) require_range("The pace", options.pace, 0.001, 1000);
  require_range("The audit's fraction", options.audit_fraction, 0, 1);
}

/// For a run of no duration, which needs no back end.
void attach_only(const Scenario& scenario, int drop, int threads, const std::function<void(const DropRecord&)>& use) {
  const auto start = std::chrono::steady_clock::now();
  ThreadPool pool{threads};
  std::vector<CarrierChannel> carriers = attach_on_every_carrier(make_drop(scenario, drop), pool);
  carriers.front().network.warnings = warnings_of(scenario);
  DropRecord record{
      .drop = drop, .network = carriers.front().network, .setup_time = std::chrono::steady_clock::now() - start};
  std::vector<const CarrierChannel*> each;
  each.reserve(carriers.size());
  for (const CarrierChannel& carrier : carriers) each.push_back(&carrier);
  record.coverage.add(each);
  use(record);
}

}  // namespace

Footprint check(const Scenario& scenario, const EngineOptions& options) {
  const Scenario resolved = resolve(scenario);
  Footprint footprint = footprint_of_run(resolved, options, choose_platform(options));
  footprint.warnings = warnings_of(resolved);
  return footprint;
}

Results run(const Scenario& scenario, const SimulationOptions& options) { return run_drops(scenario, options, 0); }

Results run_drops(const Scenario& scenario, const SimulationOptions& options, int first_drop) {
  require_options(options);
  const Scenario resolved = resolve(scenario);
  const RunSettings& plan = resolved.run;
  const Platform platform = choose_platform(options.engine);
  footprint_of_run(resolved, options.engine, platform, options.audit_fraction > 0);

  SimulationOptions settled = options;
  settled.engine = with_thread_count(options.engine, platform);
  ResultsBuilder results{resolved, platform, options.engine.timeline_jobs};
  const Tti ttis_per_drop = plan.duration_ms > 0 ? plan.warmup_ms + plan.duration_ms : 0;
  bool going = true;
  const auto go_on = [&](int drop, Tti tti) {
    going = going && (!options.on_progress ||
                      options.on_progress({(drop - first_drop) * ttis_per_drop + tti, plan.drops * ttis_per_drop}));
    return going;
  };
  for (int drop = first_drop; drop < first_drop + plan.drops && (drop == first_drop || go_on(drop, 0)); ++drop) {
    if (ttis_per_drop == 0) {
      attach_only(resolved, drop, options.engine.threads, [&](const DropRecord& record) {
        results.add(record);
        log_network(record.network, drop, platform);
      });
      continue;
    }
    ClosedLoop loop{resolved, settled, drop, executor_factory(platform), link_factory(platform)};
    log_network(loop.network(), drop, platform);
    while (loop.now() < ttis_per_drop && go_on(drop, loop.now())) loop.step();
    loop.finish();
    loop.report(results);
  }
  return std::move(results).build(plan.drops);
}

struct Simulation::State {
  State(Platform chosen, const Scenario& scenario, SimulationOptions options, int drop)
      : platform{std::move(chosen)},
        loop{scenario, std::move(options), drop, executor_factory(platform), link_factory(platform)} {}

  State(const State& original, std::function<void(const TtiOutcome&)> on_tti)
      : platform{original.platform},
        loop{original.loop, std::move(on_tti), executor_factory(platform), link_factory(platform)},
        finished{original.finished} {}

  Platform platform;
  ClosedLoop loop;
  Fuse fuse;
  bool finished = false;
};

Simulation::Simulation(const Scenario& scenario, SimulationOptions options, int drop) {
  require_drop_number(drop);
  require_options(options);
  const Scenario resolved = resolve(scenario);
  const Platform platform = choose_platform(options.engine);
  if (options.audit_fraction > 0) require_one_steady_carrier(resolved, "An audit");
  measure_footprint(resolved, ClosedLoop::largest_shape(resolved, options.audit_fraction > 0), options.engine, platform,
                    1);
  options.engine = with_thread_count(options.engine, platform);
  state_ = std::make_unique<State>(platform, resolved, std::move(options), drop);
  log_network(network(), drop, platform);
}

Simulation::Simulation(std::unique_ptr<State> state) : state_{std::move(state)} {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const Network& Simulation::network() const { return state_->loop.network(); }
const Platform& Simulation::platform() const { return state_->platform; }
Tti Simulation::now() const { return state_->loop.now(); }

void Simulation::step() {
  if (state_->finished) throw Error{"This simulation has finished. Make a new one."};
  if (static_cast<double>(now()) >= max_ttis)
    throw Error{"This simulation has reached the limit of 2,000,000,000 TTIs."};
  state_->fuse.guard([&] { state_->loop.step(); });
}

std::int64_t Simulation::push_packet(Direction direction, int user, int bytes) {
  require_range("The packet's user", user, 0, std::ssize(network().users) - 1);
  require_range<double>("The packet's size in bytes", bytes, rules::packet_bytes.low, rules::packet_bytes.high);
  return state_->loop.push_packet(direction, UeId{user}, bytes);
}

void Simulation::add_waypoint(int user, const Waypoint& waypoint) {
  require_range("The waypoint's user", user, 0, std::ssize(network().users) - 1);
  visit_entry(waypoint,
              [](const char* key, double value, const Rule& rule) { require_range(key, value, rule.low, rule.high); });
  state_->loop.add_waypoint(UeId{user}, waypoint);
}

void Simulation::adjust_cell(int cell, const CellAdjustment& adjustment) {
  require_range("The cell's number", cell, 0, std::ssize(network().cells) - 1);
  require_range("The cell's power in dBm", adjustment.power_dbm.value_or(0), rules::cell_power_dbm.low,
                rules::cell_power_dbm.high);
  require_range("The cell's tilt in degrees", adjustment.tilt_deg.value_or(0), rules::tilt_deg.low,
                rules::tilt_deg.high);
  state_->loop.adjust_cell(CellId{cell}, adjustment);
}

Simulation Simulation::clone() const { return clone(state_->loop.options().on_tti); }

Simulation Simulation::clone(std::function<void(const TtiOutcome&)> on_tti) const {
  ClosedLoop& loop = state_->loop;
  state_->fuse.guard([&] { loop.drain(); });
  measure_footprint(loop.scenario(), ClosedLoop::largest_shape(loop.scenario(), loop.options().audit_fraction > 0),
                    loop.options().engine, platform(), 1);
  return Simulation{std::make_unique<State>(*state_, std::move(on_tti))};
}

void Simulation::finish() {
  state_->fuse.guard([&] { state_->loop.finish(); });
  state_->finished = true;
}

Results Simulation::results() const {
  ResultsBuilder results{state_->loop.scenario(), platform(), state_->loop.options().engine.timeline_jobs};
  state_->loop.report(results);
  return std::move(results).build(1);
}

}  // namespace ltemimo

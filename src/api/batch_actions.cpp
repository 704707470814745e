// What a driver may do to a batch between two steps.

#include "api/batch_state.hpp"
#include "api/preparation.hpp"
#include "engine/batch_shape.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

void require_within(const char* what, std::optional<double> value, const Rule& rule) {
  if (value) require_range(what, *value, rule.low, rule.high);
}

void require_legal(const CellAdjustment& adjustment) {
  require_within("The cell's power in dBm", adjustment.power_dbm, rules::cell_power_dbm);
  require_within("The cell's tilt in degrees", adjustment.tilt_deg, rules::tilt_deg);
  require_within("The cell's offset in dB", adjustment.offset_db, rules::cell_offset_db);
}

}  // namespace

void SimulationBatch::State::require_steerable() {
  require_going();
  if (drop(0).mobility() != nullptr || steerable) return;
  const auto steered = [&](int entry) {
    Scenario scenario = loop.drop(entry).scenario();
    scenario.mobility.steerable = true;
    return scenario;
  };
  const Scenario first = steered(0);
  for (int entry = 1; entry < loop.size(); ++entry) {
    if (const auto difference = shape_difference(first, steered(entry))) {
      throw InputError{fmt::format(
          "Entries 0 and {} of the batch differ in {}, so it takes no actions. Put them in separate batches.", entry,
          *difference)};
    }
  }
  require_room_for_batch(first, loop.options(), platform, loop.size());
  steerable = true;
}

std::int64_t SimulationBatch::push_packet(int entry, Direction direction, int user, int bytes, int bearer,
                                          std::int64_t tag) {
  State& own = state();
  own.require_going();
  require_within("The packet's size in bytes", bytes, rules::packet_bytes);
  const std::int64_t number = own.drop(entry).push_packet(direction, own.user(entry, user), bearer, bytes, now(), tag);
  own.remember({Action::Kind::push_packet,
                entry,
                user,
                {direction == Direction::downlink ? 0.0 : 1.0, 1.0 * bytes, 1.0 * bearer},
                tag});
  return number;
}

void SimulationBatch::add_waypoint(int entry, int user, const Waypoint& waypoint) {
  State& own = state();
  own.require_steerable();
  visit_entry(waypoint, require_within);
  own.drop(entry).add_waypoint(own.user(entry, user), waypoint, now());
  own.remember({Action::Kind::add_waypoint, entry, user, {waypoint.time_ms, waypoint.x_m, waypoint.y_m}});
}

void SimulationBatch::place_user(int entry, int user, double x_m, double y_m) {
  State& own = state();
  own.require_steerable();
  require_within("x_m", x_m, rules::coordinate_m);
  require_within("y_m", y_m, rules::coordinate_m);
  own.drop(entry).place_user(own.user(entry, user), {x_m, y_m}, now());
  own.remember({Action::Kind::place_user, entry, user, {x_m, y_m}});
}

void SimulationBatch::join(int entry, int user) {
  State& own = state();
  own.require_steerable();
  own.drop(entry).set_present(own.user(entry, user), true, now());
  own.remember({Action::Kind::join, entry, user});
}

void SimulationBatch::leave(int entry, int user) {
  State& own = state();
  own.require_steerable();
  own.drop(entry).set_present(own.user(entry, user), false, now());
  own.remember({Action::Kind::leave, entry, user});
}

void SimulationBatch::hand_over(int entry, int user, int cell) {
  State& own = state();
  own.require_steerable();
  own.require_cell(entry, cell);
  own.drop(entry).hand_over(own.user(entry, user), cell, now());
  own.remember({Action::Kind::hand_over, entry, user, {1.0 * cell}});
}

void SimulationBatch::adjust_cell(int entry, int cell, const CellAdjustment& adjustment) {
  State& own = state();
  own.require_steerable();
  own.require_cell(entry, cell);
  require_legal(adjustment);
  own.drop(entry).adjust_cell(cell, adjustment);
  own.remember({Action::Kind::adjust_cell, entry, cell, values_of(adjustment)});
}

void SimulationBatch::adjust_cells(std::span<const CellAdjustment> adjustments) {
  state().require_going();
  const auto cells = static_cast<int>(network(0).cells.size());
  if (std::ssize(adjustments) != std::ptrdiff_t{cells} * size())
    throw InputError{fmt::format("There are {} adjustments. Give {} for each entry.", adjustments.size(), cells)};
  for (int i = 0; i < std::ssize(adjustments); ++i) {
    try {
      require_legal(adjustments[i]);
    } catch (const InputError& error) {
      throw InputError{fmt::format("Cell {}{}: {}", i % cells, size() > 1 ? fmt::format(" of entry {}", i / cells) : "",
                                   error.what())};
    }
  }
  for (int i = 0; const CellAdjustment& each : adjustments) {
    if (each.power_dbm || each.tilt_deg || each.on || each.offset_db) adjust_cell(i / cells, i % cells, each);
    ++i;
  }
}

void SimulationBatch::reset_statistics() {
  State& own = state();
  own.require_going();
  own.fuse.guard([&] { own.loop.reset_statistics(); });
  own.remember({Action::Kind::reset_statistics});
}

}  // namespace ltemimo

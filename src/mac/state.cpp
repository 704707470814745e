#include "mac/state.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "mac/setup.hpp"

namespace ltemimo {
namespace {

class StateCarver {
 public:
  StateCarver(Carver& block, const MacSetup& setup, bool fresh)
      : block_{block}, setup_{setup}, mac_{setup.params}, slots_{setup.slots.count()}, fresh_{fresh} {}

  void carve(MacView& view) {
    // Only the host writes these, up to the bearers. So it does a carrier's, up to `measured`.
    view.rows.first_row = take<int>(mac_.cells + 1);
    view.rows.slot_in_row = take<UeSlot>(slots_);
    view.moves.due_tti = take<int>(1);
    carve(view.moves.ues, slots_);
    view.moves.first_leaver = take<int>(mac_.cells + 1);
    view.moves.leavers = take<UeSlot>(slots_);
    carve(view.bearers.bearers, slots_);
    carve(view.bearers.backlogs, mac_.has_packets ? slots_ : 0, mac_.bearers);
    carve(view.bearers.statuses, mac_.has_packets && !mac_.downlink() ? slots_ : 0);
    for (auto& [params, state] : std::span{view.carriers}.first(mac_.carriers)) carve(state, params);
  }

 private:
  template <class T>
  T* take(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    T* array = block_.take<T>(count);
    if (fresh_) std::uninitialized_value_construct_n(array, count);
    return array;
  }
  template <class Key, class T>
  void carve(IdSpan<Key, T>& array, int size) {
    array = {take<T>(size), size};
  }
  template <class Key, class T>
  void carve(IdRows<Key, T>& table, int rows, int width) {
    table = {take<T>(std::size_t{1} * rows * width), rows, width};
  }

  void carve(CarrierState& state, const CarrierParams& carrier) {
    const int uplink_slots = mac_.downlink() ? 0 : slots_;
    const int sounding_floats = mac_.downlink() ? 0 : carrier.sounded_codewords * carrier.padded_prbs;
    const MacTiming& timing = setup_.timings[carrier.id];
    state.plan = {take<int>(MeasurementPlan::row_count(timing, slots_)),
                  take<int>(MeasurementPlan::first_count(timing, mac_.cells))};
    carve(state.news.ues, slots_);
    carve(state.news.cells, mac_.cells);
    carve(state.measured, mac_.cells, timing.kept_ttis());
    carve(state.ues, slots_);
    carve(state.cells, mac_.cells);
    carve(state.power_control, uplink_slots);
    carve(state.persistent, mac_.semi_persistent ? slots_ : 0);
    carve(state.groups, mac_.zero_forces() ? mac_.cells : 0, max_subbands);
    carve(state.pdcch, mac_.cells, PdcchEntry::kept);

    const int numbers = carrier.frame.processes(mac_.direction);
    carve(state.harq.senders, numbers, slots_);
    carve(state.harq.receivers, numbers, slots_);
    carve(state.harq.payloads, numbers, mac_.has_packets ? slots_ * max_codewords * mac_.bearers : 0);
    carve(state.harq.process_of, numbers, mac_.pools_processes() ? slots_ : 0);
    carve(state.harq.hearings, numbers, mac_.tti_bundling ? slots_ : 0);
    carve(state.harq.sets, mac_.cells, numbers);
    carve(state.harq.in_use, mac_.cells, numbers * mac_.most_grants);

    for (CsiState& csi : std::span{state.csi}.first(mac_.subframe_sets)) {
      carve(csi.ues, slots_);
      carve(csi.bits_per_prb, slots_, carrier.padded_prbs);
      carve(csi.cqi, slots_ - uplink_slots);
      carve(csi.rank_one, mac_.zero_forces() ? slots_ : 0);
      carve(csi.beams, mac_.has_beams() ? slots_ : 0);
      carve(csi.sinr_per_mw, uplink_slots, sounding_floats);
      carve(csi.interference_loss, uplink_slots);
    }
    // `copy_state` and `NetworkMac` rely on these being last, and on the plan being first.
    carve(state.kept.entries, timing.kept_ttis(), setup_.most_measured);
    carve(state.kept.soundings, timing.kept_ttis(), setup_.most_measured * sounding_floats);
    carve(state.kept.beams, timing.kept_ttis(), mac_.has_beams() ? setup_.most_measured : 0);
  }

  Carver& block_;
  const MacSetup& setup_;
  const MacParams& mac_;
  int slots_;
  bool fresh_;
};

}  // namespace

void carve_state(Carver& block, const MacSetup& setup, MacView& view, bool fresh) {
  StateCarver{block, setup, fresh}.carve(view);
}

void copy_state(const MacView& from, const MacView& to) {
  const auto copy_between = [](const void* first, const void* end, void* into) {
    std::memcpy(into, first, static_cast<const std::byte*>(end) - static_cast<const std::byte*>(first));
  };
  copy_between(from.rows.first_row, from.carriers[0].state.plan.rows, to.rows.first_row);
  for (int carrier = 0; carrier < from.params.carriers; ++carrier) {
    const CarrierState& old = from.carriers[carrier].state;
    const CarrierState& now = to.carriers[carrier].state;
    LTEMIMO_EXPECT(old.kept.entries.width <= now.kept.entries.width);
    copy_between(old.plan.rows, old.kept.entries.data, now.plan.rows);
    for (int place = 0; place < old.kept.entries.rows; ++place) {
      std::ranges::copy(old.kept.entries[place], now.kept.entries[place].begin());
      std::ranges::copy(old.kept.soundings[place], now.kept.soundings[place].begin());
      std::ranges::copy(old.kept.beams[place], now.kept.beams[place].begin());
    }
  }
}

}  // namespace ltemimo

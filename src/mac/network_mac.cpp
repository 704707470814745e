#include "mac/network_mac.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <numeric>

#include "mac/admission.hpp"
#include "mac/cell_step.hpp"
#include "mac/team.hpp"

namespace ltemimo {
namespace {

GrantOutcome outcome_of(const CellView& cell, const GrantRecord& record) {
  const MacParams& mac = cell.mac;
  const auto& [process, ue, reception, bundle_left] = record;
  GrantOutcome outcome{process.grant(ue, cell.carrier.id), cell.params.number, {}};
  outcome.grant.power_dbm = to_db(process.power_mw());
  for (int codeword = 0; codeword < max_codewords; ++codeword) {
    const TransportBlock& block = process.blocks[codeword];
    if (!block.pending) continue;
    outcome.blocks[codeword] = {block.bits,
                                block.transmissions,
                                reception.decoded[codeword],
                                to_db(reception.heard.sinr_linear[codeword]),
                                process.coded_bits(mac.rules, codeword),
                                reception.heard.information[codeword],
                                reception.taken_out == 1 - codeword,
                                block.delivered,
                                process.missed,
                                process.number,
                                bundle_left};
  }
  outcome.joint_prbs = process.joint_prbs;
  if (process.joint_prbs > 0) outcome.helping_cell = cell.carrier.cells[process.helper].number;
  return outcome;
}

/// `traffic` is [bearer].
void open_bearers(const BearerState& state, UeSlot slot, UeId ue, std::span<const TrafficSettings* const> traffic) {
  UeBearer& own = state.bearers[slot] = {.ue = ue, .cell = {}};
  for (const TrafficSettings* each : traffic) {
    if (each == nullptr) continue;
    own.guaranteed_bits += static_cast<float>(each->guaranteed_kbps.value_or(0));
    own.has_queue = own.has_queue || each->model != TrafficModel::full_buffer || each->priority != lowest_priority;
    if (each->semi_persistent.value_or(false))
      own.speech_bits = 8 * each->packet_bytes.value() +
                        (each->headers.value() ? last_subheader_bits + rlc_header_bits + pdcp_header_bits : 0);
  }
  if (!own.has_queue) return;
  // Of equal priorities, the user's own traffic goes last, since it may be a full buffer.
  std::vector<int> order(traffic.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](int bearer) {
    return traffic[bearer] == nullptr ? lowest_priority : traffic[bearer]->priority.value();
  });
  for (std::size_t bearer = 0; bearer < traffic.size(); ++bearer) {
    Backlog& backlog = state.backlogs[slot][bearer];
    if (const TrafficSettings* each = traffic[bearer]) {
      backlog = {.endless = each->model == TrafficModel::full_buffer,
                 .retransmits = each->retransmit.value_or(false),
                 .headers = each->headers.value_or(false),
                 .priority = static_cast<std::uint8_t>(each->priority.value()),
                 .guaranteed_bits = static_cast<float>(each->guaranteed_kbps.value_or(0)),
                 .delay_budget_ms = static_cast<float>(each->delay_budget_ms.value_or(0))};
    }
    backlog.in_turn = static_cast<std::uint8_t>(order[bearer]);
  }
}

std::span<std::byte> between(void* first, void* end) {
  return {static_cast<std::byte*>(first), static_cast<std::byte*>(end)};
}

/// What all carriers share up to `shared_end`, and `part_of(state)` of each.
template <class PartOf>
NetworkMac::StateParts state_parts(const MacView& view, void* shared_end, const PartOf& part_of) {
  NetworkMac::StateParts parts{between(view.rows.first_row, shared_end)};
  for (int carrier = 0; carrier < view.params.carriers; ++carrier)
    parts[carrier + 1] = part_of(view.carriers[carrier].state);
  return parts;
}

/// The UE's blocks of that TTI that have been decoded and not yet answered. `release` must follow.
void deliver_decoded(const CellView& cell, PacketAccounts& packets, UeSlot slot, Tti tti) {
  const auto deliver = [&](int bearer, const Payload& payload) {
    cell.bearers_of(slot).deliver(bearer, payload, tti);
    if (tti >= cell.mac.warmup_ms) cell.state.cells[cell.id].tally.delivered_bits += payload.bits();
    if (packets.has_queue(slot, bearer))
      packets.settle(cell.bearers.bearers[slot], {slot, bearer}, payload, false, tti);
  };
  for (int number = 0; number < cell.state.harq.sets.width; ++number) {
    const HarqEntity harq{cell, number};
    for (int i = 0; i < harq.set().count && harq.set().tti == tti && !harq.set().received; ++i) {
      if (harq.in_use(i) != slot || harq.bundle_left(slot) > 0) continue;
      const HarqProcess process = harq.process(slot);
      for (int codeword = 0; codeword < max_codewords; ++codeword) {
        if (!process.is_open(codeword, false) || !process.receiver().latest.decoded[codeword]) continue;
        process.for_each_payload(codeword, deliver);
        process.sender().blocks[codeword].delivered = true;
      }
    }
  }
}

}  // namespace

NetworkMac::NetworkMac(const SharedDrop& drop, std::vector<const Scene*> scenes, Direction direction,
                       const SchedulerFactory& factory, int threads)
    : setup_{std::make_shared<const MacSetup>(drop, scenes, direction)},
      scenes_{std::move(scenes)},
      packets_{*setup_, scenes_.front()->environment()},
      own_schedulers_{*setup_, factory} {
  for (const CarrierParams& carrier :
       setup_->params.mutes ? std::span{setup_->carriers} : std::span<const CarrierParams>{}) {
    muting_states_.emplace_back(setup_->slots.count(), setup_->params.cells, carrier.carrier.prbs,
                                setup_->timings[carrier.id].kept_ttis() + 1);
  }
  prepare_host(threads, true);
  std::vector<UeMove> arrivals;
  for (const UeId user : IdsBelow<UeId>{setup_->slots.count()}) {
    const UeSlot slot = setup_->slots.of(user);
    open_bearers(view_.bearers, slot, user, setup_->traffic[slot]);
    arrivals.push_back({user, {}});
  }
  write_news(0, arrivals);
  follow_news_here();
}

NetworkMac::NetworkMac(const NetworkMac& original, std::vector<const Scene*> scenes)
    : setup_{original.setup_},
      scenes_{std::move(scenes)},
      state_{original.state_},
      packets_{original.packets_},
      own_schedulers_{original.own_schedulers_},
      muting_states_{original.muting_states_} {
  prepare_host(original.workspaces_.size(), false);
}

NetworkMac::StateParts NetworkMac::updated_state() const {
  return state_parts(view_, view_.carriers[0].state.plan.rows,
                     [](const CarrierState& own) { return between(own.plan.rows, own.kept.soundings.data); });
}

NetworkMac::StateParts NetworkMac::news() const {
  return state_parts(view_, view_.bearers.bearers.data,
                     [](const CarrierState& own) { return between(own.plan.rows, own.measured.data); });
}

NetworkMac::StateParts NetworkMac::cell_states() const {
  return state_parts(view_, view_.rows.first_row, [&](const CarrierState& own) {
    return between(own.cells.data, own.cells.data + setup_->params.cells);
  });
}

std::size_t NetworkMac::room_bytes() const { return SchedulingRoom::all_bytes(setup_->params, setup_->slots.count()); }

void NetworkMac::prepare_host(std::size_t threads, bool fresh) {
  if (fresh) {
    Carver size;
    view_ = view_of({nullptr, nullptr, setup_->cells.data(), nullptr});
    carve_state(size, *setup_, view_, false);
    state_.resize(size.used_bytes());
  }
  rooms_ = Buffer<std::byte>{room_bytes()};
  view_ = view_of({state_.data(), rooms_.data(), setup_->cells.data(), nullptr}, fresh);
  for (std::size_t carrier = 0; carrier < muting_states_.size(); ++carrier)
    muting_.emplace_back(scenes_[carrier]->channel(), setup_->carriers[carrier], muting_states_[carrier]);
  for (int carrier = 0; carrier < setup_->params.carriers && setup_->params.has_comp(); ++carrier)
    comp_.emplace_back(view_, carrier);
  workspaces_.resize(threads);
  std::size_t most_cells = 0;
  for (int group = 0; group < setup_->groups(); ++group)
    most_cells = std::max(most_cells, setup_->cells_of(group).size());
  for (Workspace& workspace : workspaces_) {
    workspace.room.allocations.reserve(needs_host() ? setup_->params.most_grants : 0);
    workspace.contenders.resize(most_cells);
  }
}

/// Users may now gather in cells that measure together, so the state needs more room for that.
void NetworkMac::take_scenes(std::vector<const Scene*> scenes) {
  scenes_ = std::move(scenes);
  setup_ = std::make_shared<const MacSetup>(setup_->drop, scenes_, setup_->params.direction);
  packets_.take_setup(*setup_);
  const auto old_state = std::exchange(state_, {});
  const MacView old_view = view_;
  muting_.clear();
  comp_.clear();
  prepare_host(workspaces_.size(), true);
  copy_state(old_view, view_);
  list_rows();
}

MacView NetworkMac::view_of(const Places& places, bool fresh) const {
  MacView view{};
  view.params = setup_->params;
  view.params.bler = table_in(places.memory, std::span{&bler_tables(), 1});
  if (view.params.zero_forces()) view.params.precoder_columns = table_in(places.memory, precoder_columns());
  view.params.buffer_levels_bytes = table_in(places.memory, std::span<const int>{buffer_levels_bytes});
  view.rooms = places.rooms;
  for (const CarrierId carrier : carriers()) {
    CarrierParams& params = view.carriers[carrier].params = setup_->carriers[carrier];
    std::ranges::transform(setup_->mcs_tables[carrier], params.mcs_selectors.begin(),
                           [&](const auto& tables) { return tables->selector(places.memory); });
    params.cells = {places.cells + std::ptrdiff_t{carrier} * view.params.cells, view.params.cells};
  }
  Carver block{places.state};
  carve_state(block, *setup_, view, fresh);
  return view;
}

std::vector<MacView> NetworkMac::place(std::span<NetworkMac* const> macs, SceneMemory& memory) {
  std::vector<std::span<const std::byte>> states;
  std::vector<std::span<const std::byte>> cells;
  std::size_t room_bytes = 0;
  for (const NetworkMac* mac : macs) {
    states.emplace_back(mac->state_);
    cells.push_back(std::as_bytes(std::span{mac->setup_->cells}));
    room_bytes = std::max(room_bytes, mac->room_bytes());
  }
  const PerDrop<const std::byte> state = memory.share_each(states);
  const PerDrop<const CellParams> cell_params = memory.share_each(cells).as<const CellParams>();
  const PerDrop<std::byte> rooms = memory.allocate_each(room_bytes, macs.size());
  std::vector<MacView> views;
  views.reserve(macs.size());
  for (unsigned drop = 0; drop < macs.size(); ++drop)
    views.push_back(
        macs[drop]->view_of({const_cast<std::byte*>(state.of(drop)), rooms.of(drop), cell_params.of(drop), &memory}));
  return views;
}

bool NetworkMac::needs_host() const {
  const MacParams& mac = setup_->params;
  bool needs = mac.steps_by_site() || (mac.has_packets && mac.scheduler == SchedulerKind::delay_aware);
  for (int group = 0; group < setup_->groups() && !needs; ++group) needs = has_own_scheduler(group);
  return needs;
}

bool NetworkMac::has_own_scheduler(int group) const {
  return std::ranges::any_of(setup_->cells_of(group), [&](CellId cell) { return own_schedulers_.serve(cell); });
}

void NetworkMac::list_rows() {
  const JobRows& rows = scenes_.front()->job_rows();
  std::ranges::copy(rows.first_row, view_.rows.first_row);
  std::ranges::transform(rows.user_in, view_.rows.slot_in_row, [&](int user) { return setup_->slots.of(UeId{user}); });
  for (const CarrierId carrier : carriers()) view_.carriers[carrier].state.plan.renew(*setup_, *scenes_[carrier]);
}

void NetworkMac::account_packets(CellId cell, const MacJob* answered, const MacJob& next) {
  if (!setup_->params.has_packets) return;
  const CellView primary{view_, cell};
  if (answered != nullptr) packets_.settle(primary, *answered);
  packets_.take_arrivals(primary, next);
}

HostParts NetworkMac::host_parts(int thread) {
  return {&own_schedulers_, &workspaces_[thread].room, &packets_, muting_, comp_, scenes_};
}

void NetworkMac::step(int group, const MacJob& job, int thread) {
  const std::span<const CellId> ids = setup_->cells_of(group);
  setup_->params.steps_by_site() ? step_site_on_cpu(view_, job, ids, host_parts(thread), contenders(thread))
                                 : step_on_cpu(view_, job, ids.front(), host_parts(thread));
}

void NetworkMac::answer(const MacJob& job) {
  for (const CellId cell : cells()) {
    for (const CarrierId carrier : carriers())
      take_in_blocks(OneThread{}, {view_, cell, carrier}, job.steps[carrier].sent);
    if (setup_->params.has_packets) packets_.settle({view_, cell}, job);
  }
}

void NetworkMac::report_again(const MacJob& job) {
  for (const CellId cell : cells()) report_cell(OneThread{}, view_, job, job.steps, cell);
}

std::int64_t NetworkMac::push_packet(UeId user, int bearer, int bytes, Tti now, std::int64_t tag, bool present) {
  const UeSlot slot = setup_->slots.of(user);
  const auto direction = name_of(setup_->params.direction);
  if (bearer < 0 || bearer >= setup_->params.bearers || setup_->traffic[slot][bearer] == nullptr)
    throw InputError{
        fmt::format("User {} has no bearer {} in the {}. Add a [[bearer]] for it.", int{user}, bearer, direction)};
  if (!packets_.has_queue(slot, bearer)) {
    throw InputError{
        fmt::format(R"(User {} has a full buffer in the {}. Give it another traffic model, such as "none".)", int{user},
                    direction)};
  }
  return packets_.push(view_.bearers.bearers[slot], {slot, bearer}, bytes, now, tag, present);
}

bool NetworkMac::note_presence() {
  bool changed = false;
  for (const UeId user : IdsBelow<UeId>{setup_->slots.count()}) {
    const auto has_it = [&](const Scene* scene) { return scene->channel().roles[user].kind != Role::none; };
    changed = packets_.set_present(setup_->slots.of(user), std::ranges::any_of(scenes_, has_it)) || changed;
  }
  return changed;
}

void NetworkMac::write_news(Tti now, std::span<const UeMove> moves) {
  if (note_presence() || !moves.empty() || has_several_bands(setup_->scenario)) list_rows();
  *view_.moves.due_tti = static_cast<int>(now);
  write_move_news(*setup_, *scenes_.front(), moves, now, view_.moves);
  for (const Scene* scene : scenes_) write_carrier_news(view_, setup_->slots, *scene);
}

void NetworkMac::follow_news_here() {
  const int now = std::exchange(*view_.moves.due_tti, -1);
  const auto forward = [&](UeSlot slot, int bearer, const Payload& payload) {
    if (packets_.has_queue(slot, bearer)) packets_.forward({slot, bearer}, payload, now);
  };
  follow_news_on_cpu(view_, std::cref(forward), now);
}

void NetworkMac::deliver_before_release(UeId user, Tti now) {
  const UeSlot slot = setup_->slots.of(user);
  const CellId cell = view_.bearers.bearers[slot].cell;
  for (Tti tti = std::max<Tti>(now - fdd_timing.feedback_ms, 0); tti < now; ++tti) {
    for (const CarrierId carrier : carriers()) {
      if (is_to_be_released(view_, carrier, cell, slot)) deliver_decoded({view_, cell, carrier}, packets_, slot, tti);
    }
  }
}

void NetworkMac::forget_counts() {
  for (const UeSlot slot : view_.bearers.bearers.ids()) {
    UserTally& tally = view_.bearers.bearers[slot].tally;
    tally = {.offered_bits = tally.offered_bits - tally.delivered_bits - tally.dropped_bits};
  }
  for (const CarrierId carrier : carriers()) {
    for (const CellId cell : cells()) view_.carriers[carrier].state.cells[cell].tally = {};
  }
  packets_.forget_counts();
}

void NetworkMac::foretell_packets(std::span<const MacJob* const> unsettled, Tti tti) {
  if (!setup_->params.has_packets) return;
  for (const CellId cell : cells()) packets_.foretell({view_, cell}, unsettled, tti);
}

void NetworkMac::collect(const MacJob& job, std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets) {
  for (const CellId cell : cells()) {
    for (const CarrierId carrier : carriers()) {
      const Receptions& received = job.carriers[carrier].receptions;
      for (const GrantRecord& record : std::span(received.grants + view_.rows.first_row[cell], received.counts[cell]))
        grants.push_back(outcome_of({view_, cell, carrier}, record));
    }
    if (!setup_->params.has_packets) continue;
    std::vector<PacketOutcome>& ended = packets_.outcomes(cell);
    packets.insert(packets.end(), ended.begin(), ended.end());
    ended.clear();
  }
}

std::int64_t NetworkMac::bits_in_harq() const {
  std::int64_t bits = 0;
  for (const CarrierId carrier : carriers()) {
    for (const CellId id : cells()) {
      const CellView cell{view_, id, carrier};
      for_each_process(cell, [&](const HarqProcess& process, bool received) {
        for (int codeword = 0; codeword < max_codewords; ++codeword) {
          if (process.is_open(codeword, received))
            process.for_each_payload(codeword, [&](int /*bearer*/, const Payload& payload) { bits += payload.bits(); });
        }
      });
    }
  }
  return bits;
}

}  // namespace ltemimo

#include "mac/network_mac.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "mac/admission.hpp"
#include "mac/bearers/arrivals.hpp"
#include "mac/harq/receiving.hpp"
#include "mac/harq/sending.hpp"

namespace ltemimo {

NetworkMac::NetworkMac(const SharedDrop& drop, std::vector<const Scene*> scenes, Direction direction,
                       const SchedulerFactory& factory, int threads)
    : params_{std::make_shared<const MacParams>(drop, scenes, direction)},
      scenes_{std::move(scenes)},
      state_{*params_, *scenes_.front()},
      own_schedulers_{*params_, factory} {
  list_slots();
  for (const CellId cell : cells()) {
    for (const int user : scenes_.front()->job_rows().users_of(cell)) {
      const UeSlot slot = params_->slots.of(UeId{user});
      Bearer{*params_, state_.bearers, slot}.open(UeId{user}, cell);
      for (const CarrierId carrier : carriers()) admit(view(cell, carrier), slot);
    }
    for (const CarrierId carrier : carriers()) follow_network(view(cell, carrier), 0);
  }
  make_workspaces(threads);
}

NetworkMac::NetworkMac(const NetworkMac& original, std::vector<const Scene*> scenes)
    : params_{original.params_},
      scenes_{std::move(scenes)},
      state_{original.state_},
      own_schedulers_{original.own_schedulers_} {
  make_workspaces(original.workspaces_.size());
}

void NetworkMac::make_workspaces(std::size_t threads) {
  std::size_t most_users = 0;
  std::size_t most_cells = 0;
  for (const CellId cell : cells()) most_users = std::max(most_users, served(cell).size());
  for (int group = 0; group < params_->groups(); ++group)
    most_cells = std::max(most_cells, params_->cells_of(group).size());
  workspaces_.resize(threads);
  for (Workspace& workspace : workspaces_) {
    for (std::size_t i = 0; i < most_cells; ++i) workspace.scratch.emplace_back(*params_, static_cast<int>(most_users));
    workspace.schedulers = std::vector<std::optional<CellScheduler>>(most_cells);
    workspace.contenders.resize(most_cells);
  }
  jobs_.resize(scenes_.size());
  for (StepJobs& jobs : jobs_) jobs.measured.reserve(params_->measurement_depth);
  scheduled_.reserve(Frame::max_grant_lead_ms);
}

void NetworkMac::keep_outcomes(bool keep) {
  state_.bearers.keep_outcomes = keep;
  for (CarrierState& carrier : state_.carriers) {
    for (const CellId cell : cells()) carrier.outcomes[cell].reserve(keep ? served(cell).size() : 0);
  }
}

void NetworkMac::list_slots() {
  std::ranges::transform(scenes_.front()->job_rows().user_in, state_.slot_in_row.begin(),
                         [&](int user) { return params_->slots.of(UeId{user}); });
}

CellView NetworkMac::view(CellId cell, CarrierId carrier) {
  const CarrierParams& params = params_->carriers[carrier];
  const std::span<const UeSlot> slots = served(cell);
  return {*params_,
          params,
          params.cells[cell],
          scenes_[carrier]->channel(),
          state_.carriers[carrier],
          state_.bearers,
          cell,
          slots,
          static_cast<int>(slots.data() - state_.slot_in_row.data())};
}

bool NetworkMac::has_own_scheduler(int group) const {
  return std::ranges::any_of(params_->cells_of(group), [&](CellId cell) { return own_schedulers_.serve(cell); });
}

void NetworkMac::begin_step(Tti now, const Records& records) {
  const MacParams& mac = *params_;
  now_ = now;
  measuring_ = &state_.measurement_plan.at(mac, now);
  scheduled_.clear();
  for (Tti tti = now; tti <= now + Frame::max_grant_lead_ms; ++tti) {
    if (mac.frame.carries(mac.direction, tti) && tti - mac.frame.grant_lead_ms(mac.direction, tti) == now)
      scheduled_.push_back(tti);
  }
  for (const CarrierId carrier : carriers()) {
    StepJobs& jobs = jobs_[carrier];
    jobs.next = &records(carrier, now);
    *jobs.next->input.header = {.tti = static_cast<int>(now),
                                .measured = static_cast<int>(measuring_->rows.size()),
                                .grants_may_overlap = mac.settings.multi_user};
    jobs.answered = now < fdd_timing.feedback_ms ? nullptr : &records(carrier, now - fdd_timing.feedback_ms);
    jobs.measured.clear();
    for (Tti tti = std::max<Tti>(now + 1 - mac.measurement_depth, 0); tti < now; ++tti) {
      if (mac.frame.carries(mac.direction, tti) &&
          tti + measurement_lag_ms(mac.scenario, mac.frame, mac.direction, tti) == now)
        jobs.measured.push_back(&records(carrier, tti));
    }
  }
}

void NetworkMac::step(int group, Stretch stretch, int thread) {
  const int end = stretch.end;
  if (group == stretch.first) {
    for (const Wave wave : waves) prefetch(group, end, wave);
    prefetch(group + 1, end, Wave::cell);
  }
  prefetch(group + 1, end, Wave::ues);
  for (const CellId cell : params_->cells_of(group)) {
    for (const CarrierId carrier : carriers()) take_feedback(view(cell, carrier));
    take_arrivals(view(cell, primary_carrier), now_);
  }
  for (const Tti tti : scheduled_) {
    for (const CarrierId carrier : carriers()) schedule(group, end, carrier, tti, workspaces_[thread]);
  }
  prefetch(group + 1, end, Wave::jobs);
  prefetch(group + 2, end, Wave::cell);
  for (const CellId cell : params_->cells_of(group)) {
    update_averages(view(cell, primary_carrier));
    measured_of(cell, now_) = {measuring_->first_of_cell[cell], measuring_->first_of_cell[cell + 1]};
    for (const CarrierId carrier : carriers()) write_job(view(cell, carrier));
  }
}

void NetworkMac::prefetch(int group, int end_group, Wave wave) {
  for (const CarrierId carrier : carriers()) prefetch(group, end_group, carrier, wave);
}

void NetworkMac::prefetch(int group, int end_group, CarrierId carrier, Wave wave) {
  if (group >= end_group) return;
  for (const CellId cell : params_->cells_of(group))
    prefetch_wave(wave, view(cell, carrier), now_, scheduled_.empty() ? now_ : scheduled_.front(), jobs_[carrier],
                  state_.measured[cell]);
}

void NetworkMac::take_feedback(const CellView& cell) {
  const StepJobs& jobs = jobs_[cell.carrier.id];
  if (jobs.answered != nullptr) receive_blocks(cell, now_ - fdd_timing.feedback_ms, jobs.answered->output);
  acknowledge(cell, now_);
  for (const JobRecord* job : jobs.measured) {
    const Tti tti = job->input.header->tti;
    const int set = params_->subframe_set(tti);
    const MeasuredRange own = measured_of(cell.id, tti);
    for (int index = own.begin; index < own.end; ++index) {
      const UeId ue{job->input.measured[index].user};
      const UeSlot slot = params_->slots.of(ue);
      if (state_.bearers.bearers[slot].cell != cell.id) continue;  // It has left since.
      CsiStore{cell, set}.learn(slot, job->output, index);
      if (params_->mutes && set == 0) Muting{cell}.note_report(ue, tti);
    }
  }
}

void NetworkMac::schedule(int group, int end_group, CarrierId carrier, Tti tti, Workspace& workspace) {
  const std::span<const CellId> ids = params_->cells_of(group);
  const std::span schedulers = std::span{workspace.schedulers}.first(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i)
    workspace.contenders[i] =
        schedulers[i]
            .emplace(view(ids[i], carrier), own_schedulers_.of(ids[i], carrier), workspace.scratch[i], now_, tti)
            .contender();
  if (params_->mutes) Muting{schedulers.front()->cell()}.decide(tti, std::span{workspace.contenders}.first(ids.size()));
  prefetch(group + 1, end_group, carrier, Wave::processes);
  for (std::optional<CellScheduler>& scheduler : schedulers) scheduler->schedule();
  prefetch(group + 1, end_group, carrier, Wave::csi);
  for (const std::optional<CellScheduler>& scheduler : schedulers) {
    if (scheduler->sends()) fill_grants(scheduler->cell(), now_, tti);
  }
}

void NetworkMac::write_job(const CellView& cell) {
  const MacParams& mac = *params_;
  const JobInput& input = jobs_[cell.carrier.id].next->input;
  write_transmissions(cell, now_, input.transmissions);
  const MeasuredRange own = measured_of(cell.id, now_);
  for (int index = own.begin; index < own.end; ++index) {
    const int row = measuring_->rows[index];
    const UeSlot slot = state_.slot_in_row[row];
    // A sounding assumes an equal share of the band. Each carrier has errors of its own.
    const int share_prbs =
        mac.downlink() ? 1 : divide_up(cell.carrier.data_prbs.size(), static_cast<int>(cell.served.size()));
    input.transmissions[row].measures = true;
    input.measured[index] = make_measurement(
        mac.direction, mac.drop->seed.in_round(cell.carrier.id), static_cast<int>(now_), cell.bearer(slot).ue(),
        cell.prb_power_mw(slot, share_prbs), Decibel{mac.settings.measurement_error_db.value()});
  }
}

void NetworkMac::receive(Tti tti, const Records& records) {
  for (const CellId cell : cells()) {
    for (const CarrierId carrier : carriers()) receive_blocks(view(cell, carrier), tti, records(carrier, tti).output);
  }
}

std::int64_t NetworkMac::push_packet(UeId user, int bytes, Tti now) {
  const UeSlot slot = params_->slots.of(user);
  const Bearer bearer{*params_, state_.bearers, slot};
  if (!bearer.has_queue()) {
    throw InputError{
        fmt::format(R"(User {} has a full buffer in the {}. Give it another traffic model, such as "none".)", int{user},
                    name_of(params_->direction))};
  }
  const std::int64_t number = state_.bearers.flows[slot].packets;
  bearer.push(bytes, now);
  return number;
}

void NetworkMac::follow_scenes(Tti now, std::span<const CellChange> changes,
                               const std::function<int(const CellChange&)>& interruption_ms) {
  if (!changes.empty()) {
    list_slots();
    state_.measurement_plan.renew(*params_, *scenes_.front());
  }
  for (const CellChange& change : changes) {
    const UeSlot slot = params_->slots.of(UeId{change.user});
    for (const CarrierId carrier : carriers()) release(view(CellId{change.from}, carrier), slot, now);
    Bearer{*params_, state_.bearers, slot}.move_to(CellId{change.to}, now + interruption_ms(change));
    for (const CarrierId carrier : carriers()) admit(view(CellId{change.to}, carrier), slot);
  }
  for (const CellId cell : cells()) {
    for (const CarrierId carrier : carriers()) follow_network(view(cell, carrier), now);
  }
}

void NetworkMac::collect(std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets) {
  const auto move_out = [](auto& from, auto& to) {
    to.insert(to.end(), from.begin(), from.end());
    from.clear();
  };
  for (const CellId cell : cells()) {
    for (CarrierState& carrier : state_.carriers) move_out(carrier.outcomes[cell], grants);
    if (params_->has_packets) move_out(state_.bearers.logs[cell].outcomes, packets);
  }
}

std::int64_t NetworkMac::bits_in_harq() const {
  std::int64_t bits = 0;
  for (const CarrierState& carrier : state_.carriers) bits += held_bits(*params_, carrier, state_.bearers);
  return bits;
}

}  // namespace ltemimo

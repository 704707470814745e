#include "mac/network_mac.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

int most_elements_per_prb(const Scenario& scenario, const Network& network, Direction direction) {
  if (direction == Direction::uplink) return pusch_elements_per_prb(false);
  int most = 0;
  for (const Cell& cell : network.cells)
    most = std::max(most, downlink_overhead(scenario, cell.ports).elements_per_prb(1));
  return most;
}

int most_codeword_layers(const Scenario& scenario, Direction direction) {
  const LinkAntennas antennas = dimensions_of(scenario).antennas[direction];
  return divide_up(std::min(antennas.user, antennas.cell), max_codewords);
}

/// In TDD, a report waits for an uplink subframe as an acknowledgement does.
int measurement_lag_ms(const Scenario& scenario, const Frame& frame, Direction direction, Tti tti) {
  if (direction == Direction::uplink) return scenario.uplink.sounding_delay_ms - fdd_timing.uplink_grant_ms;
  return std::max(scenario.downlink.csi_delay_ms, scenario.carrier.tdd_config ? frame.feedback_ms(direction, tti) : 0);
}

}  // namespace

NetworkMac::NetworkMac(const Scenario& scenario, std::span<const Scene* const> scenes, Direction direction,
                       const SchedulerFactory& factory, bool keep_outcomes)
    : context_{scenario,
               direction,
               link_settings(scenario, direction),
               frame_of(scenario),
               scenes.front()->environment().seed(),
               scenes.front()->environment(),
               scenario.run.warmup_ms,
               keep_outcomes},
      job_rows_{scenes.front()->job_rows()},
      period_ms_{direction == Direction::downlink ? scenario.downlink.csi_period_ms
                                                  : scenario.uplink.sounding_period_ms},
      depth_{measurement_lags_ms(scenario, direction).second + 1},
      jobs_(scenes.size()) {
  const bool mutes = direction == Direction::downlink && scenario.coordination.muting;
  const BlockRules rules = block_rules(scenario, direction);
  for (const Scene* scene : scenes) {
    const CarrierChannel& drop = scene->channel();
    contexts_.push_back(
        {.shared = context_,
         .scenario = scene->environment().scenario(),
         .drop = drop,
         .number = scene->environment().carrier(),
         .rules = rules,
         .selector = {direction, rules, context_.settings, drop.network.prbs,
                      most_elements_per_prb(scenario, drop.network, direction),
                      most_codeword_layers(scenario, direction)},
         .full_power_mw = static_cast<float>(to_linear(scenario.users.power_dbm)),
         .target_sinr_db = direction == Direction::uplink ? scenario.uplink.target_sinr_db : std::nullopt,
         .muting =
             mutes ? std::make_unique<Muting>(drop, depth_, most_bits_per_prb(scenario, direction, drop.network.prbs))
                   : nullptr});
  }
  for (int cell = 0; cell < std::ssize(network().cells); ++cell)
    cells_.emplace_back(contexts_, cell, job_rows_.users_of(cell), factory);
  for (const Site& site : scenes.front()->environment().deployment().sites) {
    for (const int cell : site.cells) {
      if (!mutes || cell == site.cells.front()) team_begin_.push_back(static_cast<int>(team_cells_.size()));
      team_cells_.push_back(cell);
    }
  }
  team_begin_.push_back(static_cast<int>(team_cells_.size()));
  contenders_.resize(mutes ? team_cells_.size() : 0);

  measured_.resize(cells_.size() * depth_);
  for (Tti tti = 0; tti < Frame::subframes * std::max<Tti>(std::ssize(scenario.coordination.blank_subframes), 1);
       ++tti) {
    const int gap_ms = std::min(measuring_gap_ms(context_, tti), period_ms_);
    if (std::ranges::count(gaps_ms_, gap_ms) == 0) gaps_ms_.push_back(gap_ms);
  }
  measuring_seats_.assign(gaps_ms_.size(), std::vector<MeasuringSeats>(period_ms_));
  list_measuring_seats();
  for (Jobs& jobs : jobs_) jobs.measured.reserve(depth_);
  scheduled_.reserve(Frame::max_grant_lead_ms);
}

void NetworkMac::list_measuring_seats() {
  for (std::size_t kind = 0; kind < gaps_ms_.size(); ++kind) {
    for (MeasuringSeats& measuring : measuring_seats_[kind]) measuring.rows.clear();
    for (int row = 0; row < std::ssize(job_rows_.user_in); ++row) {
      // Where seats can change, a user's turn must not change with them.
      const int user = job_rows_.user_in[row];
      const int phase = context_.direction == Direction::uplink
                            ? sounding_phase(context_.scenario.uplink, network().users[user].cell)
                        : context_.scenario.handover.enabled.value() ? user
                                                                     : row;
      for (int late_ms = 0; late_ms < gaps_ms_[kind]; ++late_ms)
        measuring_seats_[kind][(phase + late_ms) % period_ms_].rows.push_back(row);
    }
    for (auto& [rows, first_of_cell] : measuring_seats_[kind]) {
      first_of_cell.clear();
      for (const int first_row : job_rows_.first_row)
        first_of_cell.push_back(static_cast<int>(std::ranges::lower_bound(rows, first_row) - rows.begin()));
    }
  }
}

int NetworkMac::most_measured() const {
  // Any number of users may come to cells that sound together.
  if (context_.direction == Direction::uplink && context_.scenario.handover.enabled.value())
    return static_cast<int>(network().users.size());
  std::size_t most = 0;
  for (const auto& by_phase : measuring_seats_) {
    for (const MeasuringSeats& measuring : by_phase) most = std::max(most, measuring.rows.size());
  }
  return static_cast<int>(most);
}

std::pair<int, int> NetworkMac::measurement_lags_ms(const Scenario& scenario, Direction direction) {
  const Frame frame = frame_of(scenario);
  std::array<int, Frame::subframes> lags{};
  for (int n = 0; n < Frame::subframes; ++n)
    lags[n] = measurement_lag_ms(scenario, frame, direction, frame.next(direction, n));
  return {std::ranges::min(lags), std::ranges::max(lags)};
}

bool NetworkMac::has_own_scheduler(int team) const {
  return std::ranges::any_of(cells_of(team), [&](int cell) {
    return std::ranges::any_of(cells_[cell].carriers(), &CarrierMac::has_own_scheduler);
  });
}

void NetworkMac::begin_step(Tti now, const Records& records) {
  const Frame& frame = context_.frame;
  const Direction direction = context_.direction;
  now_ = now;
  const auto kind =
      std::ranges::find(gaps_ms_, std::min(measuring_gap_ms(context_, now), period_ms_)) - gaps_ms_.begin();
  measuring_ = &measuring_seats_[kind][now % period_ms_];
  scheduled_.clear();
  for (Tti tti = now; tti <= now + Frame::max_grant_lead_ms; ++tti) {
    if (frame.carries(direction, tti) && tti - frame.grant_lead_ms(direction, tti) == now) scheduled_.push_back(tti);
  }
  for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier) {
    Jobs& jobs = jobs_[carrier];
    jobs.next = &records(carrier, now);
    *jobs.next->input.header = {.tti = static_cast<int>(now),
                                .measured = static_cast<int>(measuring_->rows.size()),
                                .grants_may_overlap = context_.settings.multi_user};
    jobs.answered = now < fdd_timing.feedback_ms ? nullptr : &records(carrier, now - fdd_timing.feedback_ms);
    jobs.measured.clear();
    for (Tti tti = std::max<Tti>(now + 1 - depth_, 0); tti < now; ++tti) {
      if (frame.carries(direction, tti) && tti + measurement_lag_ms(context_.scenario, frame, direction, tti) == now)
        jobs.measured.push_back(&records(carrier, tti));
    }
  }
}

void NetworkMac::step(int team, Stretch stretch) {
  const int end_team = stretch.end;
  if (team == stretch.first) {
    for (const Wave wave : waves) prefetch(team, end_team, wave);
  }
  prefetch(team + 1, end_team, Wave::users);
  for (const int cell : cells_of(team)) {
    take_feedback(cell);
    cells_[cell].take_traffic(now_);
  }
  for (const Tti tti : scheduled_) {
    for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier) schedule(team, end_team, carrier, tti);
  }
  prefetch(team + 1, end_team, Wave::candidates);
  prefetch(team + 2, end_team, Wave::objects);
  for (const int cell : cells_of(team)) {
    cells_[cell].update_averages();
    transmit(cell);
  }
}

void NetworkMac::prefetch(int team, int end_team, Wave wave) {
  for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier) prefetch(team, end_team, carrier, wave);
}

void NetworkMac::prefetch(int team, int end_team, int carrier, Wave wave) {
  if (team >= end_team || now_ < fdd_timing.feedback_ms) return;
  for (const int cell : cells_of(team)) {
    if (wave == Wave::users) prefetch_all(std::span{&measured_of(cell, 0), static_cast<std::size_t>(depth_)});
    if (wave == Wave::objects && cell + 1 < std::ssize(cells_)) prefetch_each(cells_[cell + 1]);
    cells_[cell].carriers()[carrier].prefetch(wave, now_ - fdd_timing.feedback_ms, now_);
    if (wave == Wave::candidates) prefetch_jobs(cell, carrier);
  }
}

void NetworkMac::prefetch_jobs(int cell, int carrier) {
  const int first_row = job_rows_.first_row[cell];
  const std::size_t rows = job_rows_.first_row[cell + 1] - first_row;
  const Jobs& jobs = jobs_[carrier];
  prefetch_all(std::span{jobs.answered->output.decoded + first_row, rows});
  for (const JobRecord* job : jobs.measured) {
    const Measured own = measured_of(cell, job->input.header->tti);
    prefetch_all(std::span{job->input.measured + own.begin, job->input.measured + own.end});
    for (int index = own.begin; index < own.end; ++index)
      cells_[cell].carriers()[carrier].prefetch_measurement(job->output, index);
  }
  prefetch_all(std::span{jobs.next->input.transmissions + first_row, rows});
}

void NetworkMac::take_feedback(int cell) {
  for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier) {
    CarrierMac& mac = cells_[cell].carriers()[carrier];
    const Jobs& jobs = jobs_[carrier];
    if (jobs.answered != nullptr) mac.feed_back(now_ - fdd_timing.feedback_ms, jobs.answered->output);
    mac.acknowledge(now_);
    for (const JobRecord* job : jobs.measured) {
      const Tti tti = job->input.header->tti;
      const Measured own = measured_of(cell, tti);
      for (int index = own.begin; index < own.end; ++index)
        mac.learn(job->input.measured[index].user, tti, job->output, index);
    }
  }
}

void NetworkMac::schedule(int team, int end_team, int carrier, Tti tti) {
  const auto mac_at = [&](int place) -> CarrierMac& { return cells_[team_cells_[place]].carriers()[carrier]; };
  const int begin = team_begin_[team];
  const int end = team_begin_[team + 1];
  if (Muting* muting = contexts_[carrier].muting.get()) {
    for (int place = begin; place < end; ++place) contenders_[place] = mac_at(place).open(now_, tti);
    muting->decide(tti, std::span{contenders_}.subspan(begin, end - begin));
  } else {
    mac_at(begin).open(now_, tti);
  }
  prefetch(team + 1, end_team, carrier, Wave::processes);
  for (int place = begin; place < end; ++place) mac_at(place).schedule();
  prefetch(team + 1, end_team, carrier, Wave::channels);
  for (int place = begin; place < end; ++place) mac_at(place).fill_grants();
}

void NetworkMac::transmit(int cell) {
  const Measured own = measured_of(cell, now_) = {measuring_->first_of_cell[cell], measuring_->first_of_cell[cell + 1]};
  const int first_row = job_rows_.first_row[cell];
  for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier) {
    CarrierMac& mac = cells_[cell].carriers()[carrier];
    const JobInput& input = jobs_[carrier].next->input;
    mac.transmit(now_, input.transmissions, first_row);
    for (int index = own.begin; index < own.end; ++index) {
      input.transmissions[measuring_->rows[index]].measures = true;
      input.measured[index] = mac.measurement(measuring_->rows[index] - first_row, now_);
    }
  }
}

void NetworkMac::feed_back(Tti tti, const Records& records) {
  for (CellMac& cell : cells_) {
    for (int carrier = 0; carrier < std::ssize(jobs_); ++carrier)
      cell.carriers()[carrier].feed_back(tti, records(carrier, tti).output);
  }
}

const Bearer& NetworkMac::bearer(int user) const {
  const int cell = network().users[user].cell;
  return cells_[cell].users().bearers[member_of(user, cell)];
}

std::int64_t NetworkMac::push_packet(int user, int bytes, Tti now) {
  if (!bearer(user).has_queue()) {
    throw InputError{
        fmt::format(R"(User {} has a full buffer in the {}. Give it another traffic model, such as "none".)", user,
                    name_of(context_.direction))};
  }
  const int cell = network().users[user].cell;
  Membership& users = cells_[cell].users();
  return users.bearers[member_of(user, cell)].push(bytes, now, users.packets);
}

void NetworkMac::follow_network(Tti now, std::span<const CellChange> changes,
                                const std::function<int(const CellChange&)>& interruption_ms) {
  for (const CellChange& change : changes) {
    const std::vector<Bearer>& left = cells_[change.from].users().bearers;
    const auto member = static_cast<int>(std::ranges::lower_bound(left, change.user, {}, &Bearer::user) - left.begin());
    Bearer moving = cells_[change.from].release(member, now);
    moving.interrupt_until(now + interruption_ms(change));
    cells_[change.to].admit(std::move(moving));
  }
  if (!changes.empty()) list_measuring_seats();
  for (CellMac& cell : cells_) {
    for (CarrierMac& carrier : cell.carriers()) carrier.follow_network(now);
  }
}

void NetworkMac::collect(std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets) {
  for (CellMac& cell : cells_) {
    for (const CarrierMac& carrier : cell.carriers())
      grants.insert(grants.end(), carrier.outcomes().begin(), carrier.outcomes().end());
    std::vector<PacketOutcome>& ended = cell.users().packets.outcomes;
    packets.insert(packets.end(), ended.begin(), ended.end());
    ended.clear();
  }
}

}  // namespace ltemimo

#include "mac/network_mac.hpp"

#include <algorithm>

namespace ltemimo {
namespace {

int grant_lead_ms(Direction direction) { return direction == Direction::uplink ? fdd_timing.uplink_grant_ms : 0; }

int most_elements_per_prb(const Scenario& scenario, const Network& network, Direction direction) {
  if (direction == Direction::uplink) return pusch_elements_per_prb(false);
  return pdsch_elements_per_prb(std::ranges::min_element(network.cells, {}, &Cell::ports)->ports,
                                scenario.downlink.control_symbols.value());
}

}  // namespace

NetworkMac::NetworkMac(const Scenario& scenario, const Network& network, int drop, Direction direction,
                       const SchedulerFactory& factory, bool keep_outcomes)
    : context_{.direction = direction,
               .settings = link_settings(scenario, direction),
               .carrier = make_carrier(scenario.carrier.bandwidth_mhz),
               .seed = {scenario.run.seed, drop},
               .first_measured = scenario.run.warmup_ms,
               .keep_outcomes = keep_outcomes,
               .selector = {direction, link_settings(scenario, direction), network.prbs,
                            most_elements_per_prb(scenario, network, direction)},
               .member_of = {}},
      rounds_(direction == Direction::downlink ? scenario.downlink.csi_period_ms : scenario.uplink.sounding_period_ms),
      writer_{network, direction} {
  std::vector<std::vector<int>> users_of(network.cells.size());
  for (int user = 0; user < std::ssize(network.users); ++user) {
    std::vector<int>& members = users_of[network.users[user].cell];
    context_.member_of.push_back(static_cast<int>(members.size()));
    members.push_back(user);
  }

  const bool downlink = direction == Direction::downlink;
  std::size_t turn = 0;
  cells_.reserve(users_of.size());
  for (int cell = 0; cell < std::ssize(users_of); ++cell) {
    const std::vector<int>& users = users_of[cell];
    for (const int user : users) {
      Round& round = rounds_[downlink ? turn++ % rounds_.size() : sounding_phase(scenario.uplink, cell)];
      round.users.push_back(user);
      round.cells.push_back(cell);
    }
    most_grants_ += std::min(static_cast<int>(users.size()), network.prbs);
    cells_.emplace_back(context_, cell, users,
                        (downlink ? make_downlink_knowledge : make_uplink_knowledge)(scenario, network, cell, users),
                        factory ? factory(cell) : nullptr);
  }
}

JobCapacity NetworkMac::capacity() const {
  std::size_t most_measured = 0;
  for (const Round& round : rounds_) most_measured = std::max(most_measured, round.users.size());
  return {.transmissions = most_grants_, .measured = static_cast<int>(most_measured)};
}

int NetworkMac::measurement_lag_ms(const Scenario& scenario, Direction direction) {
  const int delay_ms =
      direction == Direction::downlink ? scenario.downlink.csi_delay_ms : scenario.uplink.sounding_delay_ms;
  return delay_ms - grant_lead_ms(direction);
}

void NetworkMac::feed_back(int cell, const JobRecord& job) {
  cells_[cell].feed_back(job.input.header->tti, job.output.decoded + job.input.cell_begin[cell]);
}

void NetworkMac::learn(int cell, const JobRecord& job) {
  const Round& round = round_of(job.input.header->tti);
  auto index = static_cast<int>(std::ranges::lower_bound(round.cells, cell) - round.cells.begin());
  for (; index < std::ssize(round.cells) && round.cells[index] == cell; ++index)
    cells_[cell].learn(round.users[index], job.output, index);
}

void NetworkMac::schedule(int cell, Tti now) { cells_[cell].schedule(now + grant_lead_ms(context_.direction)); }

void NetworkMac::write_job(Tti now, const JobInput& input) {
  writer_.begin(input, now);
  for (const CellMac& cell : cells_) cell.transmit(now, writer_);
  for (const int user : round_of(now).users) writer_.measure(user);
  writer_.end();
}

}  // namespace ltemimo

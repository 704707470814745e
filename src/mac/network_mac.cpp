#include "mac/network_mac.hpp"

#include <algorithm>

#include "scenario/link_rules.hpp"

namespace ltemimo {
namespace {

int grant_lead_ms(Direction direction) { return direction == Direction::uplink ? fdd_timing.uplink_grant_ms : 0; }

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

}  // namespace

NetworkMac::NetworkMac(const Scenario& scenario, const Network& network, const Roster& roster, int drop,
                       Direction direction, const SchedulerFactory& factory, bool keep_outcomes)
    : context_{.direction = direction,
               .settings = link_settings(scenario, direction),
               .carrier = make_carrier(scenario.carrier.bandwidth_mhz),
               .seed = {scenario.run.seed, drop},
               .first_measured = scenario.run.warmup_ms,
               .keep_outcomes = keep_outcomes,
               .rules = block_rules(scenario, direction),
               .selector = {block_rules(scenario, direction), link_settings(scenario, direction), network.prbs,
                            most_elements_per_prb(scenario, network, direction),
                            most_codeword_layers(scenario, direction)},
               .full_power_mw = static_cast<float>(to_linear(scenario.users.power_dbm)),
               .target_sinr_db = direction == Direction::uplink ? scenario.uplink.target_sinr_db : std::nullopt,
               .roster = roster},
      measuring_seats_(direction == Direction::downlink ? scenario.downlink.csi_period_ms
                                                        : scenario.uplink.sounding_period_ms) {
  const bool downlink = direction == Direction::downlink;
  cells_.reserve(network.cells.size());
  for (int cell = 0; cell < std::ssize(network.cells); ++cell) {
    for (int seat = roster.first_seat[cell]; seat < roster.first_seat[cell + 1]; ++seat) {
      measuring_seats_[downlink ? seat % scenario.downlink.csi_period_ms : sounding_phase(scenario.uplink, cell)]
          .push_back(seat);
    }
    const auto make_knowledge = downlink ? make_downlink_knowledge : make_uplink_knowledge;
    cells_.emplace_back(context_, cell, make_knowledge(scenario, network, cell, roster.users_of(cell)),
                        factory ? factory(cell) : nullptr);
  }
}

JobCapacity NetworkMac::capacity() const {
  std::size_t most_measured = 0;
  for (const std::vector<int>& seats : measuring_seats_) most_measured = std::max(most_measured, seats.size());
  return {.measured = static_cast<int>(most_measured)};
}

int NetworkMac::measurement_lag_ms(const Scenario& scenario, Direction direction) {
  const int delay_ms =
      direction == Direction::downlink ? scenario.downlink.csi_delay_ms : scenario.uplink.sounding_delay_ms;
  return delay_ms - grant_lead_ms(direction);
}

template <class Use>
void NetworkMac::for_each_measurement(int cell, Tti tti, const Use& use) const {
  const std::vector<int>& seats = measuring_seats_[tti % std::ssize(measuring_seats_)];
  const std::vector<int>& first_seat = context_.roster.first_seat;
  auto index = static_cast<int>(std::ranges::lower_bound(seats, first_seat[cell]) - seats.begin());
  for (; index < std::ssize(seats) && seats[index] < first_seat[cell + 1]; ++index) use(seats[index], index);
}

void NetworkMac::begin_job(Tti now, const JobInput& input) const {
  const std::vector<int>& seats = measuring_seats_[now % std::ssize(measuring_seats_)];
  *input.header = {.tti = static_cast<int>(now),
                   .measured = static_cast<int>(seats.size()),
                   .grants_may_overlap = context_.settings.multi_user};
}

void NetworkMac::feed_back(int cell, const JobRecord& job) {
  const int first = context_.roster.first_seat[cell];
  const bool cancels = context_.settings.receiver == Receiver::mmse_sic;
  cells_[cell].feed_back(job.input.header->tti, job.output.decoded + first,
                         cancels ? job.output.cancelled + first : nullptr);
}

void NetworkMac::learn(int cell, const JobRecord& job) {
  for_each_measurement(cell, job.input.header->tti, [&](int seat, int index) {
    cells_[cell].learn(seat - context_.roster.first_seat[cell], job.output, index);
  });
}

void NetworkMac::transmit(int cell, const JobInput& input) {
  const Tti now = input.header->tti;
  cells_[cell].schedule(now + grant_lead_ms(context_.direction));
  cells_[cell].transmit(now, input.transmissions + context_.roster.first_seat[cell]);
  for_each_measurement(cell, now, [&](int seat, int index) {
    input.transmissions[seat].measures = true;
    input.measured[index] = cells_[cell].measurement(seat - context_.roster.first_seat[cell], now);
  });
}

}  // namespace ltemimo

#include "engine/open_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "engine/phy_results.hpp"
#include "mac/link_adaptation/power_control.hpp"
#include "mac/scheduling/grant_rules.hpp"
#include "scenario/fields.hpp"
#include "scenario/link_rules.hpp"

namespace ltemimo {
namespace {

Workload workload_of(const SimulatedDrop& drop) {
  Workload workload;
  for (const auto& scene : drop.scenes()) workload.scenes.push_back({scene.get()});
  return workload;
}

float prb_power_mw(const Scene& scene, Direction direction, const Grant& grant) {
  if (grant.power_dbm) return static_cast<float>(to_linear(*grant.power_dbm) / grant.prbs.size());
  const Network& network = scene.channel().network;
  const User& user = network.users[grant.user];
  if (direction == Direction::downlink)
    return static_cast<float>(scene.environment().cell(CellId{user.cell}).mw / network.prbs);
  const int mcs = std::max(grant.sends(0) ? grant.mcs[0] : 0, grant.sends(1) ? grant.mcs[1] : 0);
  return PowerControl{scene.scenario(), Decibel{user.coupling_loss_db}}.prb_mw(
      grant.prbs.size(), modulation_index(block_rules(scene.scenario(), direction).mcs[mcs].bits_per_symbol));
}

}  // namespace

PipelineShape OpenLoop::shape_of(const Scenario& scenario, const PhyOptions& options) {
  const JobCapacity capacity{static_cast<int>(user_count(scenario)), options.max_captures * most_prbs(scenario)};
  return {.window = options.window, .depth = options.window, .capacity = {capacity, capacity}};
}

OpenLoop::OpenLoop(Scenario scenario, const PhyOptions& options, int drop, const BackEnd& back_end)
    : threads_{options.engine.threads},
      shape_{shape_of(scenario, options)},
      drop_{make_drop(std::move(scenario), drop, options.channel), shape_.window, threads_, back_end.make_gain_solver},
      pipeline_{workload_of(drop_), shape_, options.engine, threads_, back_end.make_executor},
      submissions_(shape_.window) {}

const char* OpenLoop::obstacle(Direction direction, Tti tti, int user, int carrier) const {
  if (!link_settings(drop_.scenario(), direction).enabled) return "that direction is not enabled";
  if (carrier < 0 || carrier >= std::ssize(drop_.scenes())) return "there is no such carrier";
  if (!network().users[user].present) return "it has not joined, or has left";
  const Scene& scene = *drop_.scenes()[carrier];
  if (!scene.channel().roles[user].carries(direction)) return "it does not have that carrier in that direction";
  if (tti < 0 || !frame_of(scene.scenario().carrier).carries(direction, tti))
    return "that subframe does not carry the direction";
  return nullptr;
}

void OpenLoop::check_window() const {
  if (pending() < shape_.window) return;
  throw GrantError{fmt::format("{} TTIs are in flight, which fills PhyOptions::window. Collect one first.", pending())};
}

void OpenLoop::check_time(Tti tti) const {
  if (tti >= earliest_tti_ && static_cast<double>(tti) <= max_ttis) return;
  throw GrantError{
      fmt::format("The request is for TTI {}, but TTIs must rise. Use {} to {}.", tti, earliest_tti_, max_ttis)};
}

void OpenLoop::move_to(Tti tti) {
  changes_.clear();
  for (; drop_.mobility() != nullptr && next_update_ <= tti; next_update_ += drop_.scenario().mobility.update_ms) {
    read_up_to(pipeline_.next_ticket());
    pipeline_.pause_for_updates();
    drop_.forget_changes();
    drop_.update(next_update_, threads_, true);
    pipeline_.end_update(0, true, drop_.changes());
    std::ranges::copy(drop_.mobility()->changes_at(next_update_), std::back_inserter(changes_));
    earliest_tti_ = next_update_;
  }
}

void OpenLoop::check(const PhyRequest& request) {
  check(Direction::downlink, request.tti, request.downlink);
  check(Direction::uplink, request.tti, request.uplink);
}

int OpenLoop::measured_carrier(const DirectionRequest& request, std::size_t index) const {
  return request.measure_on.empty() ? network().users[request.measure[index]].band : request.measure_on[index];
}

void OpenLoop::check(Direction direction, Tti tti, const DirectionRequest& request) {
  const auto refuse = [&](const std::string& problem) {
    throw GrantError{fmt::format("The {} request for TTI {} {}", name_of(direction), tti, problem)};
  };
  const Scenario& scenario = drop_.scenario();
  if (!link_settings(scenario, direction).enabled && !(request.grants.empty() && request.measure.empty()))
    refuse(fmt::format("is not empty, but {}.enabled is false.", name_of(direction)));
  if (std::ssize(request.capture) * most_prbs(scenario) > shape_.capacity[direction].captured_prbs)
    refuse(fmt::format("has {} captures. Raise PhyOptions::max_captures.", request.capture.size()));
  if (!request.measure_on.empty() && request.measure_on.size() != request.measure.size())
    refuse(fmt::format("measures {} users, but measure_on has {} carriers.", request.measure.size(),
                       request.measure_on.size()));

  const std::size_t users = network().users.size();
  const auto check_index = [&](const char* what, int index, std::size_t count) {
    if (index < 0 || std::cmp_greater_equal(index, count))
      refuse(fmt::format("{} {}, but there are {}. Use 0 to {}.", what, index, count, static_cast<int>(count) - 1));
  };
  const auto check_once = [&](const char* what, int index, std::size_t start) {
    if (seen_[start + index]) refuse(fmt::format("{} {} twice.", what, index));
    seen_[start + index] = true;
  };
  const auto check_use = [&](const char* what, int user, int carrier) {
    if (const char* reason = obstacle(direction, tti, user, carrier))
      refuse(fmt::format("{} {} on carrier {}, but {}. Ask Phy::can_use.", what, user, carrier, reason));
    check_once(what, user, carrier * users);
  };

  seen_.assign(users * drop_.scenes().size(), false);
  bits_.assign(users, 0);
  const int most_bits = block_rules(scenario, direction).bits_per_tti;
  for (const Grant& grant : request.grants) {
    check_index("has a grant for user", grant.user, users);
    check_use("has a grant for user", grant.user, grant.carrier);
    const Scene& scene = *drop_.scenes()[grant.carrier];
    if (const int bits = bits_[grant.user] +=
        check_grant(scene.scenario(), scene.channel().network, direction, tti, grant);
        bits > most_bits)
      refuse(fmt::format("gives user {} {} bits, but users.category allows {}.", grant.user, bits, most_bits));
  }
  seen_.assign(seen_.size(), false);
  for (std::size_t i = 0; i < request.measure.size(); ++i) {
    check_index("measures user", request.measure[i], users);
    check_use("measures user", request.measure[i], measured_carrier(request, i));
  }
  seen_.assign(request.grants.size(), false);
  for (const int grant : request.capture) {
    check_index("captures grant", grant, request.grants.size());
    check_once("captures grant", grant, 0);
  }
}

void OpenLoop::submit(const PhyRequest& request) {
  Submission& submission = submissions_[pipeline_.next_ticket() % shape_.window];
  submission.result.tti = request.tti;
  earliest_tti_ = request.tti + 1;
  for (const Direction direction : directions) {
    const DirectionRequest& given = direction == Direction::downlink ? request.downlink : request.uplink;
    DirectionRequest& kept = submission.request[direction] = given;
    for (std::size_t i = kept.measure_on.size(); i < given.measure.size(); ++i)
      kept.measure_on.push_back(measured_carrier(given, i));
    if (link_settings(drop_.scenario(), direction).enabled) write_job(direction, request.tti, kept);
  }
  pipeline_.submit(request.tti, true);
}

void OpenLoop::write_job(Direction direction, Tti tti, const DirectionRequest& request) const {
  for (int carrier = 0; carrier < carriers_of(drop_.scenario(), direction); ++carrier) {
    const Scene& scene = *drop_.scenes()[carrier];
    const JobInput& input = pipeline_.job(direction, pipeline_.next_ticket()).carriers[carrier].phy.input;
    const auto entry = [&](int user) -> Transmission& { return input.transmissions[scene.job_rows().row_of[user]]; };
    *input.header = {.tti = static_cast<int>(tti), .measured = 0, .grants_may_overlap = true};
    std::fill_n(input.transmissions.first, network().users.size(), Transmission{});
    const BlockRules rules = block_rules(scene.scenario(), direction);
    for (const Grant& grant : request.grants) {
      if (grant.carrier == carrier)
        entry(grant.user) = make_transmission(direction, rules, grant, prb_power_mw(scene, direction, grant));
    }
    for (int i = 0; i < std::ssize(request.capture); ++i) {
      if (const Grant& grant = request.grants[request.capture[i]]; grant.carrier == carrier)
        entry(grant.user).capture = 1 + i * scene.channel().network.prbs;
    }
    for (std::size_t i = 0; i < request.measure.size(); ++i) {
      if (request.measure_on[i] != carrier) continue;
      const int user = request.measure[i];
      entry(user).measures = true;
      input.measured[input.header->measured++] =
          make_measurement(direction, scene.environment().seed().in_round(carrier), input.header->tti, UeId{user},
                           prb_power_mw(scene, direction, {.user = user, .prbs = PrbSet::run(0, 1)}),
                           Decibel{link_settings(scene.scenario(), direction).measurement_error_db.value()});
    }
  }
}

void OpenLoop::read_up_to(std::int64_t end_ticket) {
  for (; read_ < end_ticket; ++read_) {
    pipeline_.complete(read_);
    Submission& submission = submissions_[read_ % shape_.window];
    for (const Direction direction : directions) {
      if (link_settings(drop_.scenario(), direction).enabled)
        read_phy_result(drop_, direction, submission.request[direction], pipeline_.job(direction, read_),
                        submission.result);
    }
  }
}

void OpenLoop::collect() {
  read_up_to(collected_ + 1);
  std::swap(result_, submissions_[collected_++ % shape_.window].result);
}

}  // namespace ltemimo

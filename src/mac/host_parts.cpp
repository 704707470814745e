#include "mac/host_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "mac/admission.hpp"
#include "mac/cell_step.hpp"
#include "mac/scheduling/grant_rules.hpp"
#include "mac/scheduling/own_formats.hpp"
#include "mac/team.hpp"

namespace ltemimo {
namespace {

/// Each cell finds its candidates on the way down, and schedules on the way up. In between, the site decides.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a site has cells.
void schedule_site(const MacView& mac, const HostParts& host, int carrier, const MacStep& step,
                   const Subframe& subframe, std::span<Contender> site, std::size_t next) {
  if (next == site.size()) return host.coordinate(carrier, subframe, site);
  const CellView cell{mac, site[next].cell, carrier};
  const OneThread team;
  CellScheduler scheduler{team, host, cell, SchedulingRoom::of(cell, mac.rooms, nullptr), step, subframe};
  site[next] = scheduler.contender();
  schedule_site(mac, host, carrier, step, subframe, site, next + 1);
  scheduler.schedule();
}

/// Each candidate claims at most once, be it during the scheduler's call or after it.
class Claims final : public ControlChannel {
 public:
  Claims(const Opportunity& opportunity, Pdcch& pdcch, const Dci* dcis, std::vector<std::optional<bool>>& has_room)
      : candidates_{opportunity.candidates}, pdcch_{pdcch}, dcis_{dcis}, has_room_{has_room} {
    has_room_.assign(candidates_.size(), {});
  }

  [[nodiscard]] int place_of(int user) const {
    const Candidate* found = candidate_of(candidates_, user);
    if (found == nullptr)
      throw GrantError{fmt::format("The scheduler claims the PDCCH for user {}, which is no candidate.", user)};
    return static_cast<int>(found - candidates_.data());
  }

  bool claim(int user) override {
    const int place = place_of(user);
    std::optional<bool>& has_room = has_room_[place];
    if (!has_room) has_room = pdcch_.claim(dcis_[place]);
    return *has_room;
  }

 private:
  std::span<const Candidate> candidates_;
  Pdcch& pdcch_;
  const Dci* dcis_;
  std::vector<std::optional<bool>>& has_room_;
};

}  // namespace

int HostParts::schedule(const CellView& cell, const Subframe& subframe, int zone, const Opportunity& opportunity,
                        const UeSlot* slots, Pdcch& pdcch, const Dci* dcis, Portion* portions) const {
  Scheduler* own = for_all_cells;
  if (own == nullptr && own_schedulers != nullptr) own = own_schedulers->of(cell.id, cell.carrier.id, zone);
  if (own == nullptr) return -1;
  room->reported_pmi.clear();
  for (const UeSlot slot : std::span{slots, opportunity.candidates.size()})
    room->reported_pmi.push_back(cell.state.csi[subframe.set].ues[slot].pmi);
  Opportunity offered = opportunity;
  offered.reported_pmi = room->reported_pmi;
  Claims claims{opportunity, pdcch, dcis, room->has_room};
  offered.pdcch = &claims;

  std::vector<Allocation>& allocations = room->allocations;
  allocations.clear();
  own->schedule(offered, allocations);
  check_allocations(opportunity, allocations, cell.mac.rules);
  int count = 0;
  for (const Allocation& each : allocations) {
    if (claims.claim(each.user)) portions[count++] = {each.prbs, claims.place_of(each.user), each.mcs.value_or(-1)};
  }
  return count;
}

void HostParts::apply_formats(const CellView& cell, const Subframe& subframe, const Opportunity& opportunity,
                              int count) const {
  apply_own_formats(cell, *scenes[cell.carrier.id], subframe, opportunity.free, room->allocations, count);
}

void HostParts::check([[maybe_unused]] const CellView& cell, [[maybe_unused]] const Opportunity& opportunity,
                      [[maybe_unused]] const Portion* portions, [[maybe_unused]] int count) {
#ifndef NDEBUG
  std::array<Allocation, max_prbs> made;
  for (int i = 0; i < count; ++i) made.at(i) = {opportunity.candidates[portions[i].candidate].user, portions[i].prbs};
  check_allocations(opportunity, std::span{made}.first(count), cell.mac.rules);
#endif
}

void step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host) {
  vectorised([&] {
    SchedulingRoom room;
    step_cell(OneThread{}, host, mac, job, job.steps, cell, room);
  });
}

void conclude_on_cpu(const MacView& mac, const MacJob& job, CellId cell) {
  vectorised([&] { conclude_cell(OneThread{}, mac, job, job.steps, cell); });
}

void follow_news_on_cpu(const MacView& mac, const Forwarding& forward, int now) {
  for (const CellId cell : IdsBelow<CellId>{mac.params.cells}) see_off_leavers(OneThread{}, mac, forward, cell, now);
  for (const CellId cell : IdsBelow<CellId>{mac.params.cells}) follow_news(OneThread{}, mac, forward, cell, now);
}

void begin_step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host) {
  begin_cell_step(OneThread{}, host, mac, job, job.steps, cell);
}

void end_step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host) {
  end_cell_step(OneThread{}, mac, job, job.steps, cell);
  for (int carrier = 0; carrier < std::ssize(host.comp); ++carrier)
    host.comp[carrier].write({mac, cell, carrier}, job.steps[carrier].sent, job.carriers[carrier].phy.input);
}

void step_site_on_cpu(const MacView& mac, const MacJob& job, std::span<const CellId> cells, const HostParts& host,
                      std::span<Contender> scratch) {
  const std::span site = scratch.first(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) site[i].cell = cells[i];
  for (const CellId cell : cells) begin_step_on_cpu(mac, job, cell, host);
  for (int carrier = 0; carrier < mac.params.carriers; ++carrier) {
    const MacStep& step = job.steps[carrier];
    for (const Subframe& subframe : std::span{step.scheduled}.first(step.scheduled_count))
      schedule_site(mac, host, carrier, step, subframe, site, 0);
  }
  for (const CellId cell : cells) end_step_on_cpu(mac, job, cell, host);
}

}  // namespace ltemimo

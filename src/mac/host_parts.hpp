#pragma once

#include <vector>

#include "mac/bearers/packet_accounts.hpp"
#include "mac/scheduling/comp.hpp"
#include "mac/scheduling/demand.hpp"
#include "mac/scheduling/muting.hpp"
#include "mac/scheduling/own_schedulers.hpp"
#include "mac/scheduling/pdcch.hpp"

namespace ltemimo {

/// One thread's scratch for a driver's scheduler.
struct OwnSchedulerRoom {
  std::vector<Allocation> allocations;
  std::vector<PerSubband> reported_pmi;
  std::vector<std::optional<bool>> has_room;  ///< [candidate]: on the PDCCH, once it has been claimed.
};

/// What a cell's step can have only on the host: a driver's schedulers, the ages of packets, and muting and CoMP, which
/// are too rare to be worth a GPU's time. Each part may be absent.
struct HostParts {
  const OwnSchedulers* own_schedulers = nullptr;
  OwnSchedulerRoom* room = nullptr;
  const PacketAccounts* packets = nullptr;
  std::span<Muting> muting{};              ///< [carrier]
  std::span<CompScheduler> comp{};         ///< [carrier]
  std::span<const Scene* const> scenes{};  ///< [carrier]
  Scheduler* for_all_cells = nullptr;      ///< In the place of the others.

  [[nodiscard]] float head_delay_ms(const CellView& cell, UeSlot slot, int now) const {
    if (packets == nullptr || !cell.bearers_of(slot).has_queue()) return 0;
    const int bearer = cell.bearers_of(slot).leading_bearer();
    if (bearer < 0 || !packets->has_queue(slot, bearer)) return 0;
    return static_cast<float>(now -
                              packets->flow({slot, bearer}).queue.head_arrival(cell.bearers.backlogs[slot][bearer]));
  }

  /// The result counts the portions that have room on the PDCCH. It is negative if the zone is left to the scenario's
  /// scheduler.
  /// @throws GrantError
  [[nodiscard, gnu::noinline]] int schedule(const CellView& cell, const Subframe& subframe, int zone,
                                            const Opportunity& opportunity, const UeSlot* slots, Pdcch& pdcch,
                                            const Dci* dcis, Portion* portions) const;
  /// Gives the `count` processes that were started for its allocations the rank, precoder and power that those have.
  /// @throws GrantError
  [[gnu::noinline]] void apply_formats(const CellView& cell, const Subframe& subframe, const Opportunity& opportunity,
                                       int count) const;

  /// Muting or CoMP, for cells that have found their candidates.
  void coordinate(int carrier, const Subframe& subframe, std::span<const Contender> site) const {
    comp.empty() ? muting[carrier].decide(subframe.tti, site) : comp[carrier].decide(subframe, site);
  }

  /// For our own schedulers, the rules of an `Allocation` are a contract.
  static void check(const CellView& cell, const Opportunity& opportunity, const Portion* portions, int count);

  void note_reports(const CellView& cell, const Subframe& measured, const KeptMeasurement* kept, int count) const {
    if (muting.empty() || measured.set != 0) return;
    for (const KeptMeasurement& each : std::span(kept, count)) {
      if (each.slot.exists()) muting[cell.carrier.id].note_report(cell.bearers_of(each.slot).ue(), measured.tti);
    }
  }

  [[nodiscard]] float coordination_offset_log2(const CellView& cell, UeSlot slot, PrbSet prbs,
                                               const Subframe& subframe) const {
    if (!comp.empty()) return comp[cell.carrier.id].offset_log2(cell, slot, prbs, subframe.set);
    return muting.empty() ? 0 : muting[cell.carrier.id].offset_log2(cell.bearers_of(slot).ue(), prbs, subframe.tti);
  }
};

// The MAC's two stages on the calling thread, as cell_step.hpp has them.
void step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host = {});
void conclude_on_cpu(const MacView& mac, const MacJob& job, CellId cell);

/// Both stages of admission.hpp, in every cell.
using Forwarding = std::function<void(UeSlot slot, int bearer, const Payload& payload)>;
void follow_news_on_cpu(const MacView& mac, const Forwarding& forward, int now);

// `step_on_cpu` before and after its scheduling, for cells that do not decide by themselves.
void begin_step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host);
void end_step_on_cpu(const MacView& mac, const MacJob& job, CellId cell, const HostParts& host);

/// All of it for a site's cells, which decide together.
void step_site_on_cpu(const MacView& mac, const MacJob& job, std::span<const CellId> cells, const HostParts& host,
                      std::span<Contender> scratch);

}  // namespace ltemimo

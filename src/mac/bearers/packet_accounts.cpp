#include "mac/bearers/packet_accounts.hpp"

#include <algorithm>
#include <cmath>

namespace ltemimo {

PacketAccounts::PacketAccounts(const MacSetup& setup, const RadioEnvironment& environment)
    : setup_{&setup}, present_{setup.slots.count(), 1} {
  if (!setup.params.has_packets) return;
  const bool downlink = setup.params.downlink();
  const int bearers = setup.params.bearers;
  flows_ = {setup.slots.count(), bearers};
  briefs_ = {setup.slots.count(), bearers};
  delays_ = {setup.params.cells, bearers};
  outcomes_ = IdArray<CellId, std::vector<PacketOutcome>>{setup.params.cells};
  for (const UeId ue : IdsBelow<UeId>{setup.slots.count()}) {
    const UeSlot slot = setup.slots.of(ue);
    for (int bearer = 0; bearer < bearers; ++bearer) {
      if (!has_queue(slot, bearer)) briefs_[slot][bearer].due_ms = HUGE_VAL;
      // The files of FTP model 1 arrive at the cell.
      if (!has_queue(slot, bearer) || settings_of({slot, bearer}).model == TrafficModel::ftp1) continue;
      const Purpose purpose = downlink ? Purpose::downlink_traffic : Purpose::uplink_traffic;
      flows_[slot][bearer].source.emplace(settings_of({slot, bearer}),
                                          RandomStream{setup.drop->seed.of(setup.drop->users.key(ue)), purpose, bearer},
                                          ue);
    }
  }
  const Purpose purpose = downlink ? Purpose::downlink_files : Purpose::uplink_files;
  for (const CellId cell : environment.cells()) {
    const DropSeed seed = environment.seed().of(environment.key_of(cell));
    for (const int group : setup.file_groups)
      files_.push_back({{setup.traffic_of_group(group), {seed, purpose, group, 0}, -1}, {seed, purpose, group, 1}});
  }
}

std::int64_t PacketAccounts::push(const UeBearer& ue, QueueId id, int bytes, Tti now, std::int64_t tag, bool present) {
  Flow& flow = flows_[id.slot][id.bearer];
  const TrafficSettings& traffic = settings_of(id);
  const std::int64_t bits = std::int64_t{8} * bytes;
  const bool measured = now >= setup_->params.warmup_ms;
  const bool fits = present && std::ssize(flow.queue.packets()) < traffic.max_queued_packets.value();
  ArrivalTally& tally = flow.arrivals;
  tally.offered_bits += measured || fits ? bits : 0;
  if (measured) {
    tally.arrived_bits += present ? bits : 0;
    tally.dropped_bits += fits ? 0 : bits;
    if (traffic.files_per_s) {
      ++tally.files;
      tally.squared_file_bits += static_cast<double>(bits) * static_cast<double>(bits);
    }
  }
  fits ? flow.queue.push(flow.packets, bits, now, tag)
       : end_packet(ue, id, {flow.packets, {0, bits}, now, 0, true, false, tag}, now);
  briefs_[id.slot][id.bearer].due_ms = 0;
  return flow.packets++;
}

/// An idle user stands for the new one that the model has with each file.
void PacketAccounts::hand_out_file(const CellView& cell, const TrafficSettings& traffic, double draw, int bytes,
                                   Tti now) {
  for (const bool must_be_idle : {true, false}) {
    const auto suits = [&](UeSlot slot) {
      return setup_->traffic[slot][0] == &traffic && present_[slot] != 0 &&
             (flows_[slot][0].queue.packets().empty() || !must_be_idle);
    };
    auto skipped = static_cast<int>(draw * static_cast<double>(std::ranges::count_if(cell.served(), suits)));
    for (const UeSlot slot : cell.served()) {
      if (!suits(slot) || skipped-- > 0) continue;
      push(cell.bearers.bearers[slot], {slot}, bytes, now);
      return;
    }
  }
}

void PacketAccounts::take_arrivals(const CellView& cell, const MacJob& job) {
  const Tti now = job.steps->now();
  const std::vector<int>& groups = setup_->file_groups;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    FileArrivals& files = files_[cell.id * groups.size() + i];
    files.source.arrivals(now, [&](int bytes) {
      hand_out_file(cell, setup_->traffic_of_group(groups[i]), files.choices.uniform(), bytes, now);
    });
  }
  for (const UeSlot slot : cell.served()) {
    for (int bearer = 0; bearer < cell.mac.bearers; ++bearer) {
      const Brief& brief = briefs_[slot][bearer];
      if (brief.due_ms <= static_cast<double>(now)) bring_up_to_date(cell.bearers.bearers[slot], {slot, bearer}, now);
      job.news[slot * cell.mac.bearers + bearer] = brief.news;
    }
  }
}

void PacketAccounts::bring_up_to_date(const UeBearer& ue, QueueId id, Tti now) {
  Flow& flow = flows_[id.slot][id.bearer];
  if (flow.source)
    flow.source->arrivals(now, [&](int bytes) {
      if (present_[id.slot] != 0) push(ue, id, bytes, now);
    });
  const std::optional<double>& discard_ms = settings_of(id).discard_ms;
  const std::optional<Tti> oldest = discard_ms ? std::optional{now + 1 - std::llround(*discard_ms)} : std::nullopt;
  Brief& brief =
      briefs_[id.slot][id.bearer] = {flow.queue.news_at(now, oldest), flow.source ? flow.source->next_ms() : HUGE_VAL};
  if (discard_ms && !flow.queue.packets().empty())
    brief.due_ms = std::min(brief.due_ms, static_cast<double>(flow.queue.packets().front().arrival) + *discard_ms - 1);
  if (flow.queue.awaits_news()) brief.due_ms = 0;
}

template <class End, class Repeat>
void PacketAccounts::for_each_fate(const CellView& cell, const MacJob& job, const End& end,
                                   const Repeat& repeat) const {
  const int bearers = cell.mac.bearers;
  for (const UeSlot slot : setup_->discards ? cell.served() : std::span<const UeSlot>{}) {
    for (int bearer = 0; bearer < bearers; ++bearer) {
      const Payload& discarded = job.discarded[slot * bearers + bearer];
      if (has_queue(slot, bearer) && discarded.bits() > 0) end({slot, bearer}, discarded, true, job.steps->now());
    }
  }
  const auto of_block = [&](const Subframe& sent, const Fates& fates, int codeword, const Payload* payloads) {
    for (QueueId id{fates.slot}; id.bearer < bearers && fates.ended[codeword]; ++id.bearer) {
      if (!has_queue(id.slot, id.bearer)) continue;
      const TrafficSettings& traffic = settings_of(id);
      if (fates.decoded[codeword] || !traffic.retransmit.value()) {
        end(id, payloads[id.bearer], !fates.decoded[codeword], sent.tti);
      } else {
        repeat(id, payloads[id.bearer],
               std::max(sent.tti + sent.feedback_ms, fates.first_tti[codeword] + traffic.recovery_ms.value()));
      }
    }
  };
  for (int carrier = 0; carrier < cell.mac.carriers; ++carrier) {
    const Receptions& received = job.carriers[carrier].receptions;
    for (int row = cell.first_row; row < cell.first_row + received.counts[cell.id]; ++row) {
      for (int codeword = 0; codeword < max_codewords; ++codeword)
        of_block(job.steps[carrier].sent, received.fates[row], codeword,
                 &received.payloads[(row * max_codewords + codeword) * bearers]);
    }
  }
}

void PacketAccounts::settle(const CellView& cell, const MacJob& job) {
  for_each_fate(
      cell, job,
      [&](QueueId id, const Payload& payload, bool lost, Tti tti) {
        settle(cell.bearers.bearers[id.slot], id, payload, lost, tti);
      },
      [&](QueueId id, const Payload& payload, Tti known_at) { forward(id, payload, known_at); });
}

void PacketAccounts::foretell(const CellView& cell, std::span<const MacJob* const> unsettled, Tti tti) {
  std::map<std::pair<int, int>, std::vector<PacketQueue::Ending>> endings;  // By slot and bearer.
  for (const MacJob* job : unsettled) {
    for_each_fate(
        cell, *job,
        [&](QueueId id, const Payload& payload, bool lost, Tti /*tti*/) {
          endings[{id.slot, id.bearer}].push_back({payload, lost});
        },
        [](QueueId /*id*/, const Payload& /*payload*/, Tti /*known_at*/) {});
  }
  for (const auto& [queue, own] : endings) {
    const QueueId id{UeSlot{queue.first}, queue.second};
    flows_[id.slot][id.bearer].queue.foretell(own, [&](const PacketQueue::Packet& packet) {
      tell(cell.bearers.bearers[id.slot], id, packet, std::max(tti, packet.arrival));
    });
  }
}

void PacketAccounts::mark_for_abandoning(UeSlot slot) {
  for (int bearer = 0; bearer < setup_->params.bearers; ++bearer) {
    if (has_queue(slot, bearer)) flows_[slot][bearer].queue.mark_for_abandoning();
  }
}

void PacketAccounts::abandon(const MacView& mac, UeSlot slot, Tti now) {
  for (int bearer = 0; bearer < setup_->params.bearers; ++bearer) {
    if (!has_queue(slot, bearer)) continue;
    const Payload left = flows_[slot][bearer].queue.abandon(mac.bearers.backlogs[slot][bearer]);
    Bearers{mac.params, mac.bearers, slot}.discard(left, now);
    settle(mac.bearers.bearers[slot], {slot, bearer}, left, true, now);
    briefs_[slot][bearer].due_ms = 0;
  }
}

void PacketAccounts::forget_counts() {
  if (!setup_->params.has_packets) return;
  for (const UeSlot slot : present_.ids()) std::ranges::for_each(flows_[slot], &Flow::forget_counts);
  delays_ = {setup_->params.cells, setup_->params.bearers};
}

void PacketAccounts::forward(QueueId id, const Payload& payload, Tti known_at) {
  flows_[id.slot][id.bearer].queue.repeat(payload, known_at);
  briefs_[id.slot][id.bearer].due_ms = 0;
}

void PacketAccounts::settle(const UeBearer& ue, QueueId id, const Payload& payload, bool lost, Tti tti) {
  PacketQueue& queue = flows_[id.slot][id.bearer].queue;
  queue.settle(payload, lost);
  queue.release([&](const PacketQueue::Packet& packet) { end_packet(ue, id, packet, std::max(tti, packet.arrival)); });
}

void PacketAccounts::tell(const UeBearer& ue, QueueId id, const PacketQueue::Packet& packet, Tti tti) {
  if (!keeps_outcomes_ || packet.foretold) return;
  outcomes_[ue.cell].push_back({setup_->params.direction, ue.ue, packet.number,
                                static_cast<int>(packet.bits.size() / 8), packet.arrival, tti, !packet.lost, id.bearer,
                                packet.tag});
}

void PacketAccounts::end_packet(const UeBearer& ue, QueueId id, const PacketQueue::Packet& packet, Tti tti) {
  Flow& flow = flows_[id.slot][id.bearer];
  tell(ue, id, packet, tti);
  if (tti < setup_->params.warmup_ms) return;
  ++(packet.lost ? flow.lost : flow.delivered);
  if (packet.lost) return;
  const auto delay_ms = static_cast<double>(tti + 1 - packet.arrival);
  delays_[ue.cell][id.bearer].record(std::chrono::milliseconds{tti + 1 - packet.arrival});
  flow.late += delay_ms > settings_of(id).delay_budget_ms.value_or(HUGE_VAL) ? 1 : 0;
  flow.total_delay_ms += delay_ms;
  flow.total_mbps += static_cast<double>(packet.bits.size()) / delay_ms / 1e3;
}

}  // namespace ltemimo

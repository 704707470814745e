#include "mac/prefetch.hpp"

#include "mac/harq/harq_entity.hpp"

namespace ltemimo {
namespace {

template <class T>
void prefetch_all(std::span<T> items) {
  constexpr std::size_t line_bytes = 64;
  const std::span bytes = std::as_bytes(items);
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) prefetch(bytes[at]);
  if (!bytes.empty()) prefetch(bytes.back());
}

/// Calls `use(first, count)` for each run of slots that follow each other. Until a handover, a cell has one.
template <class Use>
void for_each_run(std::span<const UeSlot> slots, const Use& use) {
  for (std::size_t first = 0, end = 1; first < slots.size(); first = end++) {
    while (end < slots.size() && slots[end] == slots[end - 1] + 1) ++end;
    use(slots[first], end - first);
  }
}

void prefetch_processes(const CellView& cell, Tti answered, Tti scheduled) {
  const HarqEntity sent = HarqEntity::of(cell, answered);
  const HarqEntity due = HarqEntity::of(cell, scheduled);
  for (const UeSlot slot : sent.in_use())
    prefetch_each(sent.sender(slot), sent.sender(slot).blocks[1], sent.receiver(slot));
  // Any UE may start a process.
  for_each_run(cell.served, [&](UeSlot first, std::size_t count) {
    prefetch_all(std::span{&due.sender(first), count});
  });
  if (&due.set() == &sent.set()) return;
  for (const UeSlot slot : due.in_use()) prefetch(due.receiver(slot));
}

void prefetch_jobs(const CellView& cell, const StepJobs& jobs, std::span<const MeasuredRange> measured) {
  prefetch_all(std::span{jobs.answered->output.decoded + cell.first_row, cell.served.size()});
  for (const JobRecord* job : jobs.measured) {
    const auto [begin, end] = measured[job->input.header->tti % measured.size()];
    const std::size_t count = end - begin;
    prefetch_all(std::span{job->input.measured + begin, count});
    if (cell.mac.downlink()) {
      prefetch_all(std::span{job->output.reports + begin, count});
      continue;
    }
    const std::size_t width = sounded_codewords(cell.channel.size) * padded_prbs(cell.carrier.carrier);
    for (const float* rows : {job->output.snr_per_mw, job->output.sinr_per_mw})
      prefetch_all(std::span{rows + begin * width, count * width});
  }
  prefetch_all(std::span{jobs.next->input.transmissions + cell.first_row, cell.served.size()});
}

}  // namespace

void prefetch_wave(Wave wave, const CellView& cell, Tti now, Tti scheduled, const StepJobs& jobs,
                   std::span<const MeasuredRange> measured) {
  if (jobs.answered == nullptr) return;
  const Tti answered = now - fdd_timing.feedback_ms;
  CarrierState& state = cell.state;
  switch (wave) {
    case Wave::cell:
      prefetch_each(cell.params, state.cells[cell.id].on);
      prefetch_all(cell.served);
      prefetch_all(measured);
      return prefetch_all(state.harq.sets[cell.id]);
    case Wave::ues:
      prefetch_all(HarqEntity::of(cell, answered).in_use());
      prefetch_all(HarqEntity::of(cell, scheduled).in_use());
      return for_each_run(cell.served, [&](UeSlot first, std::size_t count) {
        prefetch_all(std::span{&cell.bearers.bearers[first], count});
        prefetch_all(std::span{&state.ues[first], count});
      });
    case Wave::processes:
      return prefetch_processes(cell, answered, scheduled);
    case Wave::csi:
      return for_each_run(cell.served, [&](UeSlot first, std::size_t count) {
        const std::span<const float> row = state.csi[0].bits_per_prb[first];
        prefetch_all(std::span{&state.csi[0].ues[first], count});
        prefetch_all(std::span{row.data(), count * row.size()});
      });
    case Wave::jobs:
      return prefetch_jobs(cell, jobs, measured);
  }
}

}  // namespace ltemimo

#include "engine/executor.hpp"

namespace ltemimo {

std::size_t Workload::input_bytes(Direction direction) const {
  return runs_mac(direction) ? layouts[direction]->bytes().mac_input : layouts[direction]->bytes().phy_input;
}

std::size_t Workload::output_bytes(Direction direction) const {
  return runs_mac(direction) ? layouts[direction]->bytes().mac_output : layouts[direction]->bytes().phy_output;
}

std::size_t Workload::inner_bytes(Direction direction) const {
  return runs_mac(direction) ? layouts[direction]->bytes().phy_input + layouts[direction]->bytes().phy_output : 0;
}

JobLayout::Buffers<std::byte*> Workload::buffers(Direction direction, std::byte* input, std::byte* output,
                                                 std::byte* inner) const {
  if (!runs_mac(direction)) return {nullptr, nullptr, input, output};
  return {input, output, inner, inner == nullptr ? nullptr : inner + layouts[direction]->bytes().phy_input};
}

std::size_t Workload::fading_stride() const {
  Carver size;
  for (const int capacity : max_samples) std::ignore = SampleList::carve(size, capacity);
  return size.used_bytes();
}

SampleList Workload::fading_list(std::byte* input, int carrier, int drop) const {
  const std::size_t stride = fading_stride();
  Carver lists{PerDrop{input + drop * stride, drops() == 1 ? 0 : static_cast<std::uint32_t>(stride)}};
  for (int earlier = 0; earlier < carrier; ++earlier) std::ignore = SampleList::carve(lists, max_samples[earlier]);
  return SampleList::carve(lists, max_samples[carrier]);
}

JobLog make_job_log(const Workload& workload, PerDirection<int> streams, const EngineOptions& options) {
  for (const Direction direction : directions) {
    if (!workload.layouts[direction]) streams[direction] = 0;
  }
  return JobLog{{{"Downlink", streams.downlink}, {"Uplink", streams.uplink}, {"Fading", 1}}, options.timeline_jobs};
}

void log_job(JobLog& log, const Job& job, int stream, const JobTimes& times) {
  if (job.timed) log.record({static_cast<int>(job.queue), stream, job.tti, times});
}

JobTiming summarise(const JobLog& log) {
  const auto timing = [&](Queue queue) { return log.timing(static_cast<int>(queue)); };
  return {timing(Queue::downlink), timing(Queue::uplink), timing(Queue::fading), log.timeline()};
}

}  // namespace ltemimo

#include "engine/pipeline.hpp"

#include <algorithm>
#include "mac/network_mac.hpp"

namespace ltemimo {

Pipeline::Pipeline(Workload parts, const PipelineShape& shape, const EngineOptions& options, ThreadPool& threads,
                   const ExecutorFactory& make_executor, Pipeline* original)
    : workload_{std::move(parts)},
      shape_{shape},
      order_{options.issue_order},
      timing_{options.timing != TimingLevel::off},
      epoch_ms_{std::numeric_limits<int>::max()} {
  for (const Direction direction : directions) {
    make_slots(direction);
    for (NetworkMac* mac : workload_.macs[direction]) mac_states_.push_back(mac->state());
  }
  for (const NetworkMac* mac : workload_.macs.uplink) uplink_tallies_.push_back(mac->bearer_states());
  for (const auto& drops : workload_.scenes) epoch_ms_ = std::min(epoch_ms_, drops.front()->grid().epoch_ms());
  for (const auto& drops : workload_.scenes) {
    int& most = workload_.max_samples.emplace_back();
    for (const Scene* scene : drops) {
      int samples = 0;
      for (const SampleClock& clock : scene->channel().clocks)
        samples += clock.on_demand() ? 0 : clock.samples_for(epoch_ms_);
      most = std::max(most, samples);
      next_sample_.resize(next_sample_.size() + scene->channel().size.users);
    }
  }
  fading_input_ = Buffer<std::byte>{workload_.fading_input_bytes()};
  fading_job_ = {.queue = Queue::fading, .input = {fading_input_.data(), fading_input_.size()}};
  executor_ = make_executor(workload_, options, threads);
  if (original != nullptr) {
    resume(*original);
    return;
  }
  // The first samples are the bulk of a whole period's work, and belong to the set-up.
  start_epoch(0);
  executor_->wait(fading_job_);
}

void Pipeline::make_slots(Direction direction) {
  std::vector<Dimensions> carriers;
  for (const auto& drops : workload_.scenes) {
    if (const Dimensions& size = drops.front()->channel().size; size.enabled[direction]) carriers.push_back(size);
  }
  if (carriers.empty()) return;
  const JobLayout& layout = workload_.layouts[direction].emplace(carriers, direction, shape_.capacity[direction],
                                                                 workload_.drops(), shape_.exchange[direction]);
  const bool runs_mac = workload_.runs_mac(direction);
  const JobLayout::Buffers<std::size_t>& bytes = layout.bytes();
  const std::size_t phy_bytes = runs_mac ? 0 : bytes.phy_input + bytes.phy_output;
  buffers_[direction] = Buffer<std::byte>{shape_.depth * (bytes.mac_input + bytes.mac_output + phy_bytes)};
  Carver ring{buffers_[direction].data()};
  for (int i = 0; i < shape_.depth; ++i) {
    const auto take = [&](std::size_t size) { return ring.take<std::byte>(size); };
    const JobLayout::Buffers<std::byte*> own{take(bytes.mac_input), take(bytes.mac_output),
                                             runs_mac ? nullptr : take(bytes.phy_input),
                                             runs_mac ? nullptr : take(bytes.phy_output)};
    Slot& slot = slots_[direction].emplace_back();
    slot.job = {queue_of(direction),
                {runs_mac ? own.mac_input : own.phy_input, workload_.input_bytes(direction)},
                {runs_mac ? own.mac_output : own.phy_output, workload_.output_bytes(direction)}};
    for (int drop = 0; drop < workload_.drops(); ++drop) slot.drops.push_back(layout.job(own, drop));
  }
}

std::vector<std::span<std::byte>> Pipeline::lasting_parts(Direction direction, const Slot& slot) const {
  const MacExchange& exchange = shape_.exchange[direction].value();
  const std::size_t queues = std::size_t{1} * workload_.scenes.front().front()->channel().size.users * exchange.bearers;
  std::vector<std::span<std::byte>> parts{std::as_writable_bytes(
      std::span{slot.drops.front().steps, workload_.layouts[direction].value().shapes().size()})};
  for (const MacJob& job : exchange.discards ? std::span{slot.drops} : std::span<const MacJob>{})
    parts.push_back(std::as_writable_bytes(std::span{job.discarded.first, queues}));
  return parts;
}

/// Samples of the fading follow from the scene, and are computed again.
void Pipeline::go_on_from(std::int64_t ticket) {
  issued_.downlink = issued_.uplink = fetched_at_ = completed_ = submitted_ = ticket;
  last_tti_ = ticket - 1;
  std::ranges::fill(next_sample_, 0);
  started_until_ = ready_until_ = 0;
}

void Pipeline::resume(Pipeline& original) {
  LTEMIMO_EXPECT(original.completed_ == original.submitted_);
  for (const Direction direction : directions) {
    for (std::size_t i = 0; i < slots_[direction].size(); ++i) {
      const Slot& from = original.slots_[direction][i];
      const Slot& to = slots_[direction][i];
      const auto targets = lasting_parts(direction, to);
      for (auto target = targets.begin(); const std::span<std::byte> part : lasting_parts(direction, from))
        std::ranges::copy(part, (target++)->begin());
      if (shape_.capacity[direction].captured_prbs == 0) continue;
      LTEMIMO_EXPECT(from.job.input.size() == to.job.input.size() && from.job.output.size() == to.job.output.size());
      std::ranges::copy(from.job.input, to.job.input.begin());
      std::ranges::copy(from.job.output, to.job.output.begin());
    }
  }
  go_on_from(original.submitted_);
  if (original.retired_log_) executor_->log() = std::move(*original.retired_log_);
}

void Pipeline::retire() {
  drain();
  retired_log_ = std::move(executor_->log());
  executor_.reset();
}

void Pipeline::transfer(Archive& archive) {
  for (const Direction direction : directions) {
    for (const Slot& own : slots_[direction]) {
      for (const std::span<std::byte> part : lasting_parts(direction, own)) archive.each(part.data(), part.size());
    }
  }
  std::int64_t ticket = submitted_;
  archive(ticket);
  if (archive.loads()) go_on_from(ticket);
}

void Pipeline::submit(Tti tti, bool timed) {
  // The ring of samples has room only for TTIs that follow each other.
  if (tti != last_tti_ + 1) complete(submitted_ - 1);
  last_tti_ = tti;
  timed_ = timed && timing_;
  advance_fading(tti);
  for (const Direction direction : directions) {
    if (!workload_.layouts[direction]) continue;
    Job& job = slots_[direction][submitted_ % shape_.depth].job;
    job.tti = tti;
    job.timed = timed_;
  }
  ++submitted_;
  if (order_ == IssueOrder::uplink_first) issue_up_to(Direction::uplink, submitted_);
  issue_up_to(Direction::downlink, submitted_);
  if (order_ != IssueOrder::grouped || submitted_ % shape_.window == 0) issue_up_to(Direction::uplink, submitted_);
}

void Pipeline::issue_up_to(Direction direction, std::int64_t end_ticket) {
  if (!workload_.layouts[direction]) return;
  for (std::int64_t& ticket = issued_[direction]; ticket < end_ticket; ++ticket)
    executor_->submit(slot(direction, ticket).job);
}

void Pipeline::complete(std::int64_t ticket) {
  issue_up_to(Direction::uplink, ticket + 1);
  for (; completed_ <= ticket; ++completed_) {
    for (const Direction direction : directions) {
      if (workload_.layouts[direction]) executor_->wait(slot(direction, completed_).job);
    }
  }
}

void Pipeline::pause() {
  complete(submitted_ - 1);
  executor_->wait(fading_job_);
}

void Pipeline::pause_for_updates() {
  pause();
  started_until_ = ready_until_ = 0;
  if (has_newer_macs()) executor_->memory().fetch(uplink_tallies_, std::nullopt);
}

void Pipeline::drain() {
  pause();
  if (has_newer_macs()) executor_->memory().fetch(mac_states_, std::nullopt);
  fetched_at_ = submitted_;
}

void Pipeline::begin_update(int drop, bool on_host, std::optional<int> thread) {
  if (!has_newer_macs()) return;
  // Otherwise the host needs only the loads, for the users' measurements.
  if (!on_host && !workload_.scenes.front()[drop]->scenario().handover.enabled.value()) return;
  std::array<std::span<std::byte>, 2 * NetworkMac::StateParts{}.size()> parts{};
  for (auto next = parts.begin(); const Direction direction : directions) {
    if (!workload_.runs_mac(direction)) continue;
    const NetworkMac& mac = *workload_.macs[direction][drop];
    next = std::ranges::copy(on_host ? mac.updated_state() : mac.cell_states(), next).out;
  }
  executor_->memory().fetch(parts, thread);
}

void Pipeline::follow_news(Tti now) {
  executor_->follow_news(now);
  fetched_at_ = -1;
}

void Pipeline::end_update(int drop, bool on_host, Changes& changes, std::optional<int> thread) {
  for (const Direction direction : directions) {
    if (!workload_.runs_mac(direction)) continue;
    const NetworkMac& mac = *workload_.macs[direction][drop];
    std::ranges::copy(on_host ? mac.updated_state() : mac.news(), std::back_inserter(changes));
  }
  // A drop that has been updated twice lists some parts twice.
  const auto place = [](std::span<const std::byte> part) { return std::pair{part.data(), part.size()}; };
  std::ranges::sort(changes, {}, place);
  changes.erase(std::unique(changes.begin(), changes.end(), [&](auto a, auto b) { return place(a) == place(b); }),
                changes.end());
  executor_->memory().refresh(changes, thread);
  // An action leaves most users' links as they were, and so their samples.
  for (std::size_t carrier = 0; carrier < workload_.scenes.size(); ++carrier) {
    const Scene& scene = *workload_.scenes[carrier][drop];
    const int users = scene.channel().size.users;
    int* next = &next_sample_[(carrier * workload_.drops() + drop) * users];
    for (int user = 0; user < users && scene.changing() != nullptr; ++user) {
      if (scene.changing()->has_stale_samples(UeId{user})) next[user] = 0;
    }
  }
}

void Pipeline::advance_fading(Tti tti) {
  if (tti < ready_until_) return;
  executor_->wait(fading_job_);
  if (tti >= started_until_) {
    start_epoch(tti);
    executor_->wait(fading_job_);
  }
  ready_until_ = started_until_;
  start_epoch(ready_until_);
}

void Pipeline::start_epoch(Tti first) {
  started_until_ = first + epoch_ms_;
  if (std::ranges::max(workload_.max_samples) == 0) return;  // Every user's is computed on demand.
  int* next = next_sample_.data();
  for (int carrier = 0; carrier < std::ssize(workload_.scenes); ++carrier) {
    const SampleList lists = workload_.fading_list(fading_input_.data(), carrier);
    for (int drop = 0; drop < workload_.drops(); ++drop) {
      const CarrierChannel& channel = workload_.scenes[carrier][drop]->channel();
      const std::vector<SampleClock>& clocks = channel.clocks;
      Sample* samples = lists.samples.of(drop);
      int count = 0;
      for (int user = 0; user < std::ssize(clocks); ++user, ++next) {
        const SampleClock& clock = clocks[user];
        if (clock.on_demand() || channel.roles[user].kind == Role::none) continue;
        const int end = clock.period_of(static_cast<int>(started_until_ - 1)) + spline_samples;
        for (*next = std::max(*next, clock.period_of(static_cast<int>(first))); *next < end; ++*next)
          samples[count++] = {user, *next};
      }
      *lists.count.of(drop) = count;
    }
  }
  fading_job_.tti = first;
  fading_job_.timed = timed_;
  executor_->submit(fading_job_);
}

}  // namespace ltemimo

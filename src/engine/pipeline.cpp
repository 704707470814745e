#include "engine/pipeline.hpp"

#include <algorithm>

namespace ltemimo {

Pipeline::Pipeline(const Scene& scene, const PipelineShape& shape, const EngineOptions& options, ThreadPool& threads,
                   const ExecutorFactory& make_executor, const Pipeline* original)
    : channel_{scene.channel()},
      row_of_{scene.job_rows().row_of},
      shape_{shape},
      order_{options.issue_order},
      timing_{options.timing != TimingLevel::off},
      on_demand_{std::ranges::any_of(channel_.clocks, &SampleClock::on_demand)},
      epoch_ms_{scene.grid().epoch_ms()},
      next_sample_(channel_.size.users) {
  Workload workload{scene, {}, 0};
  for (const Direction direction : directions) {
    if (!channel_.size.enabled[direction]) continue;
    const JobShape& job = workload.shapes[direction].emplace(channel_.size, direction, shape.capacity[direction]);
    buffers_[direction] = Buffer<std::byte>{shape.depth * (job.input_bytes() + job.output_bytes())};
    std::byte* next = buffers_[direction].data();
    for (int i = 0; i < shape.depth; ++i) {
      const std::span input{next, job.input_bytes()};
      const std::span output{next + input.size(), job.output_bytes()};
      slots_[direction].push_back(
          {{queue_of(direction), input, output}, {job.input(input.data()), job.output(output.data())}});
      next += input.size() + output.size();
    }
  }
  for (const SampleClock& clock : channel_.clocks) max_samples_ += clock.samples_for(epoch_ms_);
  workload.max_samples = max_samples_;
  fading_input_ = Buffer<std::byte>{workload.fading_input_bytes()};
  fading_job_ = {.queue = Queue::fading, .input = {fading_input_.data(), fading_input_.size()}};
  executor_ = make_executor(workload, options, threads);

  if (original != nullptr) {
    resume(*original);
    return;
  }
  // The first samples are the bulk of a whole period's work, and belong to the set-up.
  start_epoch(0, false);
  executor_->wait(fading_job_);
}

/// The MAC has yet to read the latest jobs. Samples of the fading follow from the scene, and are computed again.
void Pipeline::resume(const Pipeline& original) {
  LTEMIMO_EXPECT(original.completed_ == original.submitted_);
  for (const Direction direction : directions)
    std::copy_n(original.buffers_[direction].data(), buffers_[direction].size(), buffers_[direction].data());
  last_tti_ = original.last_tti_;
  issued_.downlink = issued_.uplink = completed_ = submitted_ = original.submitted_;
}

void Pipeline::submit(Tti tti, bool timed) {
  // The ring of samples has room only for TTIs that follow each other.
  if (tti != last_tti_ + 1) complete(submitted_ - 1);
  last_tti_ = tti;
  timed_ = timed && timing_;
  if (on_demand_) {
    executor_->wait(fading_job_);
    start_epoch(tti, true);
    issue();  // The TTI before, whose fading has run beside the caller's work.
  } else {
    advance_fading(tti);
  }

  for (const Direction direction : directions) {
    if (!channel_.size.enabled[direction]) continue;
    Job& job = slots_[direction][submitted_ % shape_.depth].job;
    job.tti = tti;
    job.timed = timed_;
  }
  ++submitted_;
  if (!on_demand_) issue();
}

void Pipeline::issue() {
  if (order_ == IssueOrder::uplink_first) issue_up_to(Direction::uplink, submitted_);
  issue_up_to(Direction::downlink, submitted_);
  if (order_ != IssueOrder::grouped || submitted_ % shape_.window == 0) issue_up_to(Direction::uplink, submitted_);
}

void Pipeline::issue_up_to(Direction direction, std::int64_t end_ticket) {
  if (!channel_.size.enabled[direction]) return;
  for (std::int64_t& ticket = issued_[direction]; ticket < end_ticket; ++ticket)
    executor_->submit(slot(direction, ticket).job);
}

void Pipeline::complete(std::int64_t ticket) {
  if (on_demand_ && ticket + 1 == submitted_) {
    executor_->wait(fading_job_);
    issue();
  }
  issue_up_to(Direction::uplink, ticket + 1);
  for (; completed_ <= ticket; ++completed_) {
    for (const Direction direction : directions) {
      if (channel_.size.enabled[direction]) executor_->wait(slot(direction, completed_).job);
    }
  }
}

void Pipeline::drain() {
  complete(submitted_ - 1);
  executor_->wait(fading_job_);
}

void Pipeline::restart(const Changes& changes) {
  executor_->refresh(changes);
  std::ranges::fill(next_sample_, 0);
  started_until_ = ready_until_ = 0;
}

void Pipeline::advance_fading(Tti tti) {
  if (tti < ready_until_) return;
  executor_->wait(fading_job_);
  if (tti >= started_until_) {
    start_epoch(tti, false);
    executor_->wait(fading_job_);
  }
  ready_until_ = started_until_;
  start_epoch(ready_until_, false);
}

void Pipeline::start_epoch(Tti first, bool with_demand) {
  started_until_ = first + epoch_ms_;
  const auto list = [&](Direction direction) { return fading_list(fading_input_.data(), max_samples_, direction); };
  const auto append = [&](Direction direction, Sample sample) {
    reinterpret_cast<Sample*>(list(direction) + 1)[list(direction)->samples++] = sample;
  };
  const auto is_active = [&](Direction direction, int user) {
    if (!with_demand || !channel_.size.enabled[direction]) return false;
    const Transmission& sent = record(direction, submitted_).input.transmissions[row_of_[user]];
    return sent.measures || !sent.prbs.empty();
  };
  for (const Direction direction : directions) list(direction)->samples = 0;
  for (int user = 0; user < channel_.size.users; ++user) {
    const SampleClock& clock = channel_.clocks[user];
    if (clock.on_demand()) {
      for (const Direction direction : directions) {
        if (is_active(direction, user)) append(direction, {user, static_cast<int>(first)});
      }
      continue;
    }
    int& next = next_sample_[user];
    const int end = clock.period_of(static_cast<int>(started_until_ - 1)) + spline_samples;
    for (next = std::max(next, clock.period_of(static_cast<int>(first))); next < end; ++next) {
      for (const Direction direction : directions) append(direction, {user, next});
    }
  }
  fading_job_.tti = first;
  fading_job_.timed = timed_;
  executor_->submit(fading_job_);
}

}  // namespace ltemimo

#include "engine/pacer.hpp"

#include <thread>

#include "core/spin.hpp"

namespace ltemimo {

void DeadlineTally::operator+=(const DeadlineTally& other) {
  missed += other.missed;
  response += other.response;
  work += other.work;
}

Pacing DeadlineTally::summary(double pace) const {
  return {.pace = pace, .missed_deadlines = missed, .response = response.summary(), .work = work.summary()};
}

void Pacer::restart(TimePoint now) {
  start_ = now;
  steps_ = 0;
  tally_ = {};
}

TimePoint Pacer::next_release() const { return start_ + std::chrono::round<TimePoint::duration>(period_ * steps_); }

void Pacer::wait_for_release() const {
  // A sleeping thread wakes late, by the kernel's timer slack of 50 us and more.
  constexpr std::chrono::microseconds awake{150};
  const TimePoint release = next_release();
  std::this_thread::sleep_until(release - awake);
  spin_until([&] { return TimePoint::clock::now() >= release; }, 2 * awake);
}

void Pacer::record_step(TimePoint begun, TimePoint ended) {
  tally_.response.record(ended - next_release());
  tally_.work.record(ended - begun);
  ++steps_;
  if (ended > next_release()) ++tally_.missed;
}

}  // namespace ltemimo

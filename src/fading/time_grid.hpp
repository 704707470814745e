#pragma once

// Fading is band-limited by the Doppler shift, so each user's channel is computed only every few TTIs, ahead of need,
// and interpolated in between. The samples live in a ring of slots. A user that is too fast for that is computed in the
// very TTI, and only in the directions in which it then has a grant or measures.

#include <cstddef>
#include <cstdint>
#include <ltemimo/radio.hpp>
#include <ltemimo/scenario.hpp>

#include "core/lanes.hpp"

namespace ltemimo {

struct SampleClock {
  int period_ms;
  int offset_ms;  ///< Staggers users, so that every TTI brings the same work.
  int first_slot;
  int slots;

  [[nodiscard]] LTEMIMO_HOST_DEVICE bool on_demand() const { return period_ms == 1; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int sample_before(int tti) const { return (tti + offset_ms) / period_ms; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int tti_of(int sample) const { return sample * period_ms - offset_ms; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int slot_of(int sample) const { return first_slot + sample % slots; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int slot_after(int slot) const {
    return slot + 1 == first_slot + slots ? first_slot : slot + 1;
  }
};

/// One user's channel at one point of its grid.
struct Sample {
  int user;
  int number;
};

/// The input of a fading job has a list for each direction: this, and then `samples` of `Sample`.
struct FadingHeader {
  int samples;
};

[[nodiscard]] constexpr std::size_t fading_list_bytes(int max_samples) {
  return sizeof(FadingHeader) + sizeof(Sample) * max_samples;
}

[[nodiscard]] inline FadingHeader* fading_list(std::byte* input, int max_samples, Direction direction) {
  return reinterpret_cast<FadingHeader*>(input + (direction == Direction::uplink ? fading_list_bytes(max_samples) : 0));
}

class TimeGrid {
 public:
  /// `window` is the most TTIs in flight. Allocates nothing, and must not outlive the scenario.
  TimeGrid(const Scenario& scenario, int window);

  /// Samples are computed for this many TTIs at once, while the previous as many run.
  [[nodiscard]] int epoch_ms() const { return epoch_ms_; }
  [[nodiscard]] std::int64_t total_slots() const { return total_slots_; }
  [[nodiscard]] SampleClock clock(int user, int first_slot) const;

 private:
  [[nodiscard]] int period_ms(int user) const;
  [[nodiscard]] int slots(int period_ms) const;

  const Scenario& scenario_;
  int window_;
  bool changes_;
  int epoch_ms_ = 0;
  std::int64_t total_slots_ = 0;
};

}  // namespace ltemimo

#pragma once

#include <ltemimo/observation.hpp>

#include "mac/observed_columns.hpp"

namespace ltemimo {

class SimulatedDrop;

/// All zeros, for so many drops of that one's shape.
[[nodiscard]] Observation blank_observation(const SimulatedDrop& drop, int entries);

// Entries may be observed side by side.
/// What the host always knows.
void observe_network(const SimulatedDrop& drop, int entry, Observation& observation);
/// The rest, after that. The MACs' state must have been fetched.
void observe_macs(const SimulatedDrop& drop, int entry, Observation& observation);

/// Of an observation of either kind.
template <class AnObservation>
[[nodiscard]] MacColumns mac_columns(AnObservation& seen, Direction direction) {
  auto& users = direction == Direction::downlink ? seen.users.downlink : seen.users.uplink;
  auto& cells = direction == Direction::downlink ? seen.cells.downlink : seen.cells.uplink;
  return {static_cast<int>(users.rank.size() / seen.entries),
          static_cast<int>(cells.load.size() / seen.entries),
          users.queued_bits.data(),
          direction == Direction::downlink ? seen.users.cqi.data() : nullptr,
          users.delivered_bits.data(),
          users.rate_mbps.data(),
          users.bits_per_prb.data(),
          users.rank.data(),
          cells.load.data(),
          cells.delivered_bits.data()};
}

/// Gives each column of a new observation `make(the same column of the other)`.
template <class AnObservation, class Make>
[[nodiscard]] DeviceObservation device_observation(AnObservation& seen, const Make& make) {
  DeviceObservation made{seen.tti, seen.measured_ttis, seen.entries, {}, {}};
  for_each_column(made, [&]<class T>(std::string_view name, DeviceArray<T>& column, int /*width*/) {
    for_each_column(seen, [&]<class Other>(std::string_view other_name, Other& other, int /*width*/) {
      if constexpr (std::is_same_v<typename Other::value_type, T>) {
        if (other_name == name) column = make(other);
      }
    });
  });
  return made;
}

[[nodiscard]] DeviceObservation in_host_memory(Observation observation);

}  // namespace ltemimo

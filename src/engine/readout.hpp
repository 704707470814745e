#pragma once

#include <ltemimo/observation.hpp>

#include "engine/link_requests.hpp"

namespace ltemimo {

/// Reads the MACs and the channel out of a back end that has a memory of its own, without fetching them.
class Readout {
 public:
  virtual ~Readout() = default;

  /// Takes what `observe_network` has left, and adds the columns of the MACs that the jobs run. No job may be running.
  virtual void observe_macs(Observation& observation) = 0;
  /// A copy in its own memory, to which it does the same if it `adds_macs`.
  [[nodiscard]] virtual DeviceObservation observe(const Observation& of_host, bool adds_macs) = 0;

  /// Of scenes that it has.
  [[nodiscard]] virtual DeviceChannelMatrices channels(const LinkRequests& requests) = 0;
};

}  // namespace ltemimo

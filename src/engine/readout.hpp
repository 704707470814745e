#pragma once

#include <ltemimo/observation.hpp>

#include "engine/link_requests.hpp"

namespace ltemimo {

/// Reads the MACs and the channel out of a back end that has a memory of its own, without fetching them.
class Readout {
 public:
  virtual ~Readout() = default;

  // These two take what `observe_network` has left, and add the columns of the MACs that the jobs run. No job may be
  // running if there are any.
  virtual void observe_macs(Observation& observation) = 0;
  [[nodiscard]] virtual DeviceObservation observe(const Observation& of_host) = 0;

  /// Of scenes that it has.
  [[nodiscard]] virtual DeviceChannelMatrices channels(const LinkRequests& requests) = 0;
};

}  // namespace ltemimo

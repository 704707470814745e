#pragma once

#include <optional>

#include "engine/pipeline.hpp"

namespace ltemimo {

/// One carrier of a drop: its channel, and the pipeline of its jobs.
struct CarrierRadio {
  /// Takes a resolved scenario. A secondary carrier has the primary's `network`.
  CarrierRadio(const Scenario& whole, int drop, int carrier, int window, ThreadPool& threads, const Network* network)
      : scenario{on_carrier(whole, carrier)}, grid{scenario, window}, scene{scenario, drop,    grid,
                                                                            threads,  carrier, network} {}

  Scenario scenario;
  TimeGrid grid;
  Scene scene;
  std::optional<Pipeline> pipeline;
};

}  // namespace ltemimo

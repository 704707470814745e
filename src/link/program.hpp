#pragma once

#include "link/air_view.hpp"
#include "link/known_channel.hpp"

namespace ltemimo::chain {

/// One batch of the chain. Between encoding and decoding come subframes, passages, or neither.
struct Program {
  CodingView coding{};
  AirView air{};
  PassageView passages{};
};

}  // namespace ltemimo::chain

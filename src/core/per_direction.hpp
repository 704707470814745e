#pragma once

#include <array>
#include <ltemimo/radio.hpp>

#include "core/lanes.hpp"

namespace ltemimo {

inline constexpr std::array directions{Direction::downlink, Direction::uplink};

constexpr const char* name_of(Direction direction) { return direction == Direction::downlink ? "downlink" : "uplink"; }

template <class T>
struct PerDirection {
  T downlink;
  T uplink;

  bool operator==(const PerDirection&) const = default;

  LTEMIMO_HOST_DEVICE constexpr T& operator[](Direction d) { return d == Direction::downlink ? downlink : uplink; }
  LTEMIMO_HOST_DEVICE constexpr const T& operator[](Direction d) const {
    return d == Direction::downlink ? downlink : uplink;
  }
};

}  // namespace ltemimo

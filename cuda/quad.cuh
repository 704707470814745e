#pragma once

#include "core/portable_math.hpp"
#include "mac/scheduling/bid_table.hpp"

namespace ltemimo {

/// Four floats of one CUDA thread as a lane type, so that a warp takes all of a carrier's PRBs at once. It has those
/// functions of lanes.hpp that the MAC uses.
struct alignas(16) Quad {
  float at[4];

  Quad() = default;
  LTEMIMO_HOST_DEVICE Quad(float value) : at{value, value, value, value} {}

  /// Lane i has `value_of(i)`.
  template <class ValueOf>
  LTEMIMO_HOST_DEVICE static Quad of(const ValueOf& value_of) {
    Quad made;
    LTEMIMO_UNROLL
    for (int i = 0; i < 4; ++i) made.at[i] = value_of(i);
    return made;
  }
};

struct QuadMask {
  bool at[4];
};

template <>
struct Lanes<Quad> {
  static constexpr int count = 4;
  /// It must be aligned, as for `store`.
  LTEMIMO_HOST_DEVICE static Quad load(const float* from) { return *reinterpret_cast<const Quad*>(from); }
};

LTEMIMO_HOST_DEVICE void store(float* to, Quad value) { *reinterpret_cast<Quad*>(to) = value; }
LTEMIMO_HOST_DEVICE float lane_max(Quad value) {
  return fmaxf(fmaxf(value.at[0], value.at[1]), fmaxf(value.at[2], value.at[3]));
}

LTEMIMO_HOST_DEVICE Quad operator+(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.at[i] + b.at[i]; });
}
LTEMIMO_HOST_DEVICE Quad operator-(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.at[i] - b.at[i]; });
}
LTEMIMO_HOST_DEVICE Quad operator*(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.at[i] * b.at[i]; });
}
LTEMIMO_HOST_DEVICE Quad operator/(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.at[i] / b.at[i]; });
}
LTEMIMO_HOST_DEVICE Quad& operator+=(Quad& a, Quad b) { return a = a + b; }
LTEMIMO_HOST_DEVICE QuadMask operator>(Quad a, Quad b) {
  return {{a.at[0] > b.at[0], a.at[1] > b.at[1], a.at[2] > b.at[2], a.at[3] > b.at[3]}};
}

LTEMIMO_HOST_DEVICE Quad select(QuadMask condition, Quad if_true, Quad if_false) {
  return Quad::of([&](int i) { return condition.at[i] ? if_true.at[i] : if_false.at[i]; });
}
// One instruction each. They differ from the others only if the bound is not a number.
LTEMIMO_HOST_DEVICE Quad at_least(Quad value, Quad floor) {
  return Quad::of([&](int i) { return fmaxf(value.at[i], floor.at[i]); });
}
LTEMIMO_HOST_DEVICE Quad at_most(Quad value, Quad ceiling) {
  return Quad::of([&](int i) { return fminf(value.at[i], ceiling.at[i]); });
}

LTEMIMO_HOST_DEVICE Quad portable_log2(Quad value) {
  return Quad::of([&](int i) { return portable_log2(value.at[i]); });
}
LTEMIMO_HOST_DEVICE Quad tagged_bid(Quad bid, int prb) {
  return Quad::of([&](int i) { return tagged_bid(bid.at[i], prb + i); });
}

}  // namespace ltemimo

#pragma once

#include <cstdint>

#include "core/lanes.hpp"

namespace ltemimo {

/// How one UE's grant would be sent in one subframe.
struct Dci {
  std::uint8_t cces = 0;              ///< Its aggregation level. 0 if it needs no room.
  std::uint8_t cost = 0;              ///< Twice that if it takes twice the power, which other CCEs must then give up.
  std::uint16_t first_candidate = 0;  ///< Y_k, modulo the places that its level has.
  float miss_probability = 0;
};

/// The CCEs that one direction of a cell has in one subframe. Every member of a team keeps its own, and uses it alike.
class Pdcch {
 public:
  LTEMIMO_HOST_DEVICE explicit Pdcch(int cces = 0) : cces_{cces} {}

  /// Takes the first free candidate of the UE's search space, TS 36.213 §9.1.1. The first grant always has room, so
  /// that neither direction of a narrow carrier can shut the other out.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool claim(Dci dci) {
    if (dci.cces == 0) return true;
    const int tries = used_ > 0 && dci.cost > free_cces() ? 0 : dci.cces <= 2 ? 6 : 2;
    LTEMIMO_ROLLED
    for (int m = 0, first = dci.first_candidate * dci.cces; m < tries; ++m, first += dci.cces) {
      if (first + dci.cces > cces_) first = 0;
      // It starts at a multiple of its level, so it lies within one word.
      const std::uint64_t candidate = std::uint64_t{(1U << dci.cces) - 1} << (first & 63);
      if (((first < 64 ? low_taken_ : high_taken_) & candidate) != 0) continue;
      low_taken_ |= first < 64 ? candidate : 0;
      high_taken_ |= first < 64 ? 0 : candidate;
      used_ += dci.cost;
      ++grants_;
      return true;
    }
    ++blocked_;
    blocked_cces_ += dci.cost;
    return false;
  }

  /// Whether a scheduler should stop trying.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_exhausted() const {
    constexpr int most_blocked = 8;
    return used_ > 0 && (free_cces() <= 0 || blocked_ >= most_blocked);
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE int cces() const { return cces_; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int free_cces() const { return cces_ - used_; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int used_cces() const { return used_; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int wanted_cces() const { return used_ + blocked_cces_; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int grants() const { return grants_; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int blocked() const { return blocked_; }

 private:
  // A bit for each CCE. 100 PRBs have at most 88.
  std::uint64_t low_taken_ = 0;
  std::uint64_t high_taken_ = 0;
  int cces_;
  int used_ = 0;
  int grants_ = 0;
  int blocked_ = 0;
  int blocked_cces_ = 0;
};

}  // namespace ltemimo

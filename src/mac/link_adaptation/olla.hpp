#pragma once

#include "mac/params.hpp"

namespace ltemimo {

/// Outer-loop link adaptation. It corrects one user's predicted SINR until its first transmissions fail as often as the
/// target says.
class Olla {
 public:
  [[nodiscard]] LTEMIMO_HOST_DEVICE float offset_log2() const { return offset_db_ * log2_per_db; }

  /// What the fate of a first transmission calls for.
  [[nodiscard]] LTEMIMO_HOST_DEVICE static float step_db(const MacParams& settings, bool at_ceiling, bool decoded) {
    // A success at the top of the table says nothing of whether more would have worked.
    return decoded ? at_ceiling ? 0 : settings.olla_up_db : -settings.olla_down_db;
  }

  LTEMIMO_HOST_DEVICE void move(float step_db) {
    // Downwards it must span the whole table: a report can catch a strong interferer in a null that the data then
    // misses.
    constexpr float lowest_db = -30;
    constexpr float highest_db = 15;
    offset_db_ = at_most(at_least(offset_db_ + step_db, lowest_db), highest_db);
  }

  /// Forgets this share of what it has learnt.
  LTEMIMO_HOST_DEVICE void relax(float share) { offset_db_ -= share * offset_db_; }

 private:
  float offset_db_ = 0;
};

}  // namespace ltemimo

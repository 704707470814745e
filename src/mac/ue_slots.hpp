#pragma once

#include "core/id_array.hpp"
#include "phy/job_rows.hpp"

namespace ltemimo {

/// Each UE has one slot in the MAC's arrays, and keeps it in whichever cell it is. Slots are dealt out in the order of
/// the cells that the UEs start in, so that a cell's state lies together.
class UeSlots {
 public:
  explicit UeSlots(const JobRows& first) {
    for (const int row : first.row_of) slots_.add(UeSlot{row});
  }

  [[nodiscard]] int count() const { return slots_.size(); }
  [[nodiscard]] UeSlot of(UeId ue) const { return slots_[ue]; }

 private:
  IdArray<UeId, UeSlot> slots_;
};

}  // namespace ltemimo

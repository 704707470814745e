#pragma once

#include <ltemimo/network.hpp>
#include <span>
#include <vector>

namespace ltemimo {

/// Users in the order of their cells. Each keeps its seat until somebody changes cell, so cells can fill theirs side by
/// side.
struct Roster {
  /// The arrays stay where they are once they have been filled.
  void seat(const Network& network);

  [[nodiscard]] std::span<const int> users_of(int cell) const {
    return std::span{user_at}.subspan(first_seat[cell], first_seat[cell + 1] - first_seat[cell]);
  }

  std::vector<int> first_seat;  ///< [cell], and one more.
  std::vector<int> user_at;     ///< [seat], rising within a cell.
  std::vector<int> seat_of;     ///< [user]
};

}  // namespace ltemimo

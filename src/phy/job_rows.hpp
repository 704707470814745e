#pragma once

#include <ltemimo/network.hpp>
#include <span>
#include <vector>

namespace ltemimo {

/// Where each user stands in a job's arrays: cell by cell, so that a stage finds a cell's grants together, and cells
/// can fill theirs side by side. Rows last until somebody changes cell.
struct JobRows {
  /// The arrays stay where they are once they have been filled.
  void assign(const Network& network);

  [[nodiscard]] std::span<const int> users_of(int cell) const {
    return std::span{user_in}.subspan(first_row[cell], first_row[cell + 1] - first_row[cell]);
  }

  std::vector<int> first_row;  ///< [cell], and one more.
  std::vector<int> user_in;    ///< [row], rising within a cell.
  std::vector<int> row_of;     ///< [user]
};

}  // namespace ltemimo

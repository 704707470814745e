#pragma once

#include <cstring>
#include <limits>
#include <span>
#include <vector>

namespace ltemimo {

/// A short sorted list. Comparing a number with all of it, several at once, is quicker than a binary search.
class RisingNumbers {
 public:
  void insert(int place, int number) { numbers_.insert(numbers_.begin() + place, number); }
  void erase(int place) { numbers_.erase(numbers_.begin() + place); }

  /// With a few more at the end that exceed any other.
  [[nodiscard]] std::span<const int> padded() const { return numbers_; }

  [[nodiscard]] int count_below(int number) const {
    Four counts{};
    for (std::size_t i = 0; i + width < numbers_.size(); i += width) {
      Four four;
      std::memcpy(&four, &numbers_[i], sizeof four);
      counts -= four < number;  // True is -1.
    }
    return counts[0] + counts[1] + counts[2] + counts[3];
  }

 private:
  static constexpr int width = 4;
  using Four = int __attribute__((vector_size(width * sizeof(int))));

  std::vector<int> numbers_ = std::vector<int>(width, std::numeric_limits<int>::max());
};

}  // namespace ltemimo

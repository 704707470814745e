#pragma once

namespace ltemimo {

/// One of so many even shares of some items.
struct Slice {
  int index;
  int count;

  [[nodiscard]] constexpr int begin(int items) const { return items * index / count; }
  [[nodiscard]] constexpr int end(int items) const { return items * (index + 1) / count; }
};

}  // namespace ltemimo

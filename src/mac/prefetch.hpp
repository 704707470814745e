#pragma once

#include <cstddef>
#include <span>

#include "core/lanes.hpp"

namespace ltemimo {

/// A cell's data has left the caches by its next turn. Asked for together, its lines arrive side by side.
template <class T>
void prefetch_all(std::span<T> items) {
  constexpr std::size_t line_bytes = 64;
  const std::span bytes = std::as_bytes(items);
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) prefetch(bytes[at]);
  if (!bytes.empty()) prefetch(bytes.back());
}

}  // namespace ltemimo

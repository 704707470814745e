#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/lanes.hpp"

namespace ltemimo {

/// In a large network, a cell's data has left the caches by its next turn. It is fetched while the cell before works,
/// in these waves, since a core can wait for only some dozens of lines at once. Each follows the pointers of earlier
/// ones.
enum class Wave { objects, users, processes, channels, candidates };
inline constexpr std::array waves{Wave::objects, Wave::users, Wave::processes, Wave::channels, Wave::candidates};

template <class T>
void prefetch_all(std::span<T> items) {
  constexpr std::size_t line_bytes = 64;
  const std::span bytes = std::as_bytes(items);
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) prefetch(bytes[at]);
  if (!bytes.empty()) prefetch(bytes.back());
}

}  // namespace ltemimo

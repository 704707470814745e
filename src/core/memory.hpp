#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include "core/contracts.hpp"
#include "core/per_drop.hpp"

namespace ltemimo {

/// Where a back end keeps its data. What it hands out lasts as long as it does, and is aligned to 64 bytes or more.
class Memory {
 public:
  virtual ~Memory() = default;

  /// Uninitialised.
  virtual std::byte* allocate(std::size_t bytes) = 0;

  /// The same data where the stages can read it. It may be `data` itself, which must then stay.
  virtual const std::byte* share(std::span<const std::byte> data) = 0;
};

/// Memory for a simulation, whose data can change on either side, and must therefore be shared only once.
class SceneMemory : public Memory {
 public:
  using Parts = std::span<const std::span<const std::byte>>;

  /// As `share`, for a constant table that several parts may ask for.
  template <class T>
  const T* share_table(std::span<const T> table) {
    const std::byte*& shared = tables_[table.data()];
    if (shared == nullptr) shared = share(std::as_bytes(table));
    return reinterpret_cast<const T*>(shared);
  }
  /// As `share`, for the same array of each drop. Only a GPU takes several at once.
  virtual PerDrop<const std::byte> share_each(Parts arrays) {
    LTEMIMO_EXPECT(arrays.size() == 1);
    return share(arrays.front());
  }
  /// As `allocate`, with so many bytes for each drop.
  PerDrop<std::byte> allocate_each(std::size_t bytes, std::size_t drops) {
    if (drops == 1) return allocate(bytes);
    LTEMIMO_EXPECT(drop_stride(bytes) <= std::numeric_limits<std::uint32_t>::max());
    return {allocate(drop_stride(bytes) * drops), static_cast<std::uint32_t>(drop_stride(bytes))};
  }

  // No job may be running during these two. Within a loop of the back end's pool, each takes the number of its
  // `thread`. Several may then run at once, on different parts.
  /// Brings what was shared up to date with these parts of it. Some may be empty.
  virtual void refresh(Parts parts, std::optional<int> thread) = 0;
  /// The reverse, for what the stages write to.
  virtual void fetch(std::span<const std::span<std::byte>> parts, std::optional<int> thread) = 0;

 private:
  std::map<const void*, const std::byte*> tables_;
};

}  // namespace ltemimo

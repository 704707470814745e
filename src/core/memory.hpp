#pragma once

#include <cstddef>
#include <span>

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

/// Memory for a scene, whose data can change, and must therefore be shared only once.
class SceneMemory : public Memory {
 public:
  /// Brings what was shared up to date with these parts of it. Nothing may be reading it.
  virtual void refresh(std::span<const std::span<const std::byte>> parts) = 0;
};

}  // namespace ltemimo

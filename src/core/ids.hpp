#pragma once

#include <type_traits>

namespace ltemimo {

/// The number of one kind of thing. It reads as an `int`, but no `int` and no other kind of id is taken for it.
template <class Kind>
class Id {
 public:
  /// That of nothing.
  constexpr Id() = default;
  constexpr explicit Id(int number) : number_{number} {}
  template <class Other>
  Id(Id<Other>) = delete;

  constexpr operator int() const { return number_; }
  explicit operator bool() const = delete;
  [[nodiscard]] constexpr bool exists() const { return number_ >= 0; }

  template <class Other>
  requires(!std::is_same_v<Kind, Other>) bool operator==(Id<Other>) const = delete;

 private:
  int number_ = -1;
};

using SiteId = Id<struct SiteKind>;
using SectorId = Id<struct SectorKind>;
using CarrierId = Id<struct CarrierKind>;  ///< 0 is the primary one.
using CellId = Id<struct CellKind>;        ///< Among the cells of one carrier.
using UeId = Id<struct UeKind>;            ///< A user's number, as the public API has it.
using UeSlot = Id<struct SlotKind>;        ///< Where the MAC keeps its state: see `UeSlots`.

inline constexpr CarrierId primary_carrier{0};

/// The ids from 0 to before `count`, for a range-based loop.
template <class Key>
struct IdsBelow {
  struct Iterator {
    int number;

    constexpr Key operator*() const { return Key{number}; }
    constexpr void operator++() { ++number; }
    constexpr bool operator==(const Iterator&) const = default;
  };

  int count;

  [[nodiscard]] constexpr Iterator begin() const { return {0}; }
  [[nodiscard]] constexpr Iterator end() const { return {count}; }
};

}  // namespace ltemimo

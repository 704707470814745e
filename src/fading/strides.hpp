#pragma once

// What the fading stage reads of a changing channel. Each holds from one update to the next.

#include "fading/channel_view.hpp"

namespace ltemimo {

/// A user's clusters last for a segment of its way. While one takes over from another, both are live.
inline constexpr int live_segments = 2;

/// A user's way along one axis, in steps: see `steps_per_wavelength`. The count wraps as a phase does.
struct Steps {
  std::uint32_t start;
  float gained;

  [[nodiscard]] LTEMIMO_HOST_DEVICE std::uint32_t gained_in(float progress) const {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(gained * progress));
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE std::uint32_t at(float progress) const { return start + gained_in(progress); }
};

struct Stride {
  int first_tti;
  float progress_per_tti;
  PerDirection<Steps> east;
  PerDirection<Steps> north;
};

/// One segment's share of an explicit link.
struct LinkPart {
  int path;
  int rays;                   ///< Its index among the `LinkRays`.
  PerDirection<float> start;  ///< As `ExplicitLink::amplitude`, at this update and at the next.
  PerDirection<float> end;
};

struct LinkBlend {
  int count;
  LinkPart parts[live_segments];
};

struct FadingView {
  ChannelView channel;
  std::size_t uplink_rays;          ///< Where its own `link_rays` start, if it has any.
  PerDrop<const Stride> strides;    ///< [user]; null if the channel does not change, like the next.
  PerDrop<const LinkBlend> blends;  ///< [user][link]
};

}  // namespace ltemimo

#pragma once

#include "fading/changing_channel.hpp"

namespace ltemimo {

/// Any one link of a channel, as the only one of the only user. One that is not explicit gets the rays that it would
/// have if it were.
class LoneLink {
 public:
  /// `changing` is null if the channel does not change. All three must outlive it.
  LoneLink(const RadioEnvironment& environment, const CarrierChannel& channel, const ChangingChannel* changing,
           UeId user, CellId cell);

  /// For the fading stage, on demand, with room for one sample in `responses`. `settings` are the channel's.
  [[nodiscard]] FadingView view(ChannelView settings, std::byte* responses) const;

  /// Whether its rays are its own, and not the channel's.
  [[nodiscard]] bool has_drawn_rays() const { return drawn_ != nullptr; }

 private:
  void draw(const RadioEnvironment& environment, const ChangingChannel* changing, UeId user, CellId cell);

  const CarrierChannel* rays_;  // The channel, or the next.
  std::unique_ptr<CarrierChannel> drawn_;
  std::size_t index_ = 0;  // Of its `LinkRays`, if the channel does not change.
  SampleClock clock_{1, 0, 0, 1};
  ExplicitLink link_{};
  const Stride* stride_ = nullptr;
  LinkBlend blend_{};
};

}  // namespace ltemimo

#pragma once

#include "fading/carrier_channel.hpp"
#include "propagation/link_gains.hpp"

namespace ltemimo {

/// Chooses one user's explicit links, and draws their rays. It takes one user after another, and each thread has its
/// own.
class UserRays {
 public:
  /// The first two are as in `LinkGains`. `links` is how many are explicit.
  UserRays(const GainSolver& solver, int thread, int links);

  // These three go in this order.
  const LinkGains& find_gains(const Terminal& terminal, std::span<const SiteId> keep = {});
  void choose_links(CellId serving);
  /// A user that moves has other rays in each segment.
  void draw_rays(std::int64_t segment = 0);

  [[nodiscard]] const LinkGains& heard() const { return heard_; }
  /// The explicit links: the serving cell, and then by falling strength.
  [[nodiscard]] std::span<const CellId> cells() const { return std::span{ranked_}.first(links_); }
  /// Null without fading, and for a site that has none of those.
  [[nodiscard]] const Multipath* rays(SiteId site) const {
    return fading_ && drawn_index_[site] >= 0 ? &drawn_[drawn_index_[site]] : nullptr;
  }

  /// Fills `ray_copies` of them.
  void write_path(SiteId site, PathRays* paths) const;
  /// The same for a channel that changes. The user has come this `way` from where its steps count from.
  void write_path_for_any_way(SiteId site, Point way, PathRays* paths) const;
  /// The result is the mean gain that the rays carry by themselves.
  PerDirection<double> write_link(CellId cell, CarrierChannel& channel, std::size_t index) const;

  /// Whether the rays are a driver's paths, and so hold their whole loss and their true phases.
  [[nodiscard]] bool has_own_paths() const { return clusters_ && environment_.drop().own_channel.paths; }

 private:
  void draw(const SitePath& path, DropSeed seed, Multipath& rays) const;

  const RadioEnvironment& environment_;
  const Scenario& scenario_;
  int links_;
  bool fading_;
  bool clusters_;
  LinkGains heard_;
  std::vector<CellId> ranked_;
  IdArray<SiteId, int> drawn_index_;  // Into the next; -1 if it has no rays.
  std::vector<Multipath> drawn_;
};

}  // namespace ltemimo

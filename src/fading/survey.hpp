#pragma once

#include "fading/carrier_channel.hpp"

namespace ltemimo {

/// Works out the paths, rays and gains of one user after another. Each thread has its own.
/// In a network with districts it looks only as far as a horizon. Beyond that, the gains of a sample of sites stand for
/// all, and the others' are 0.
class Survey {
 public:
  /// `links` is how many are explicit.
  Survey(const RadioEnvironment& environment, int links);

  /// The user takes the cell `serving`, or chooses its own.
  void take(const Terminal& terminal, std::optional<int> serving);
  /// Draws the rays of the explicit links. A user that moves has others in each segment.
  void trace_rays(std::int64_t segment = 0);

  /// The explicit links: the serving cell, and then by falling strength.
  [[nodiscard]] std::span<const int> cells() const { return std::span{candidates_}.first(links_); }
  [[nodiscard]] std::span<const int> sites() const { return sites_; }          ///< Within the horizon, rising.
  [[nodiscard]] const std::vector<SitePath>& paths() const { return paths_; }  ///< [site], for those.
  [[nodiscard]] const std::vector<CellGain>& gains() const { return gains_; }  ///< [cell]

  // The rest need the rays.

  /// Of the site of one of `cells`; null without fading.
  [[nodiscard]] const Multipath* rays(int site) const { return fading_ ? &traced_[traced_index_[site]] : nullptr; }

  /// Fills `ray_copies` of them.
  void write_path(int site, PathRays* paths) const;
  /// The result is the mean gain that the rays carry by themselves.
  PerDirection<double> write_link(int cell, CarrierChannel& channel, std::size_t index) const;

 private:
  void look_to_horizon(int serving_site);
  void trace(const SitePath& path, DropSeed seed, Multipath& rays) const;
  [[nodiscard]] int choose_cell() const;
  /// For what belongs to the user and to the site or cell of this key.
  [[nodiscard]] DropSeed seed_with(std::uint64_t key) const { return environment_.seed().of(terminal_.key).of(key); }

  const RadioEnvironment& environment_;
  const Scenario& scenario_;
  int links_;
  bool fading_;
  bool clusters_;
  Terminal terminal_;
  std::vector<SitePath> paths_;
  std::vector<int> sites_;
  std::vector<std::pair<double, int>> by_distance_;  // Every site; empty if there is no horizon.
  std::vector<int> traced_index_;                    // [site], into the next; -1 if it has no rays.
  std::vector<Multipath> traced_;
  std::vector<CellGain> gains_;
  std::vector<int> candidates_;
};

}  // namespace ltemimo

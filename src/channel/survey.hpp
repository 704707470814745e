#pragma once

#include "channel/drop.hpp"

namespace ltemimo {

/// A user at one place, and which draw of its clusters holds there.
struct Standpoint {
  int user = 0;
  Terminal terminal{};
  std::int64_t segment = 0;
  double travelled_m = 0;
};

/// Works out the paths, rays and gains of one user after another. Each thread has its own.
/// In a network with districts it looks only as far as a horizon. Beyond that, the gains of a sample of sites stand for
/// all, and the others' are 0.
class Survey {
 public:
  /// `links` is how many are explicit.
  Survey(const Surroundings& world, int links);

  /// The user takes the cell `serving`, or chooses its own.
  void take(const Standpoint& where, std::optional<int> serving);

  /// The explicit links: the serving cell, and then by falling strength.
  [[nodiscard]] std::span<const int> cells() const { return std::span{candidates_}.first(links_); }
  [[nodiscard]] std::span<const int> sites() const { return sites_; }          ///< Within the horizon, rising.
  [[nodiscard]] const std::vector<SitePath>& paths() const { return paths_; }  ///< [site], for those.
  [[nodiscard]] const std::vector<CellGain>& gains() const { return gains_; }  ///< [cell], like the next.
  [[nodiscard]] const std::vector<std::optional<PolarisedGain>>& ray_gains() const { return ray_gains_; }

  /// Of the site of one of `cells`; null without fading.
  [[nodiscard]] const Multipath* rays(int site) const { return fading_ ? &traced_[traced_index_[site]] : nullptr; }

  /// Fills `ray_copies` of them.
  void write_path(int site, PathRays* paths) const;
  void write_link(int cell, Drop& drop, std::size_t index) const;

 private:
  void look_to_horizon(int serving_site);
  void trace_sites(int serving_site);
  void trace(const SitePath& path, Multipath& rays) const;
  void measure_cells();
  [[nodiscard]] int choose_cell() const;

  LinkRays discarded_{};
  const Surroundings& world_;
  const Scenario& scenario_;
  int links_;
  bool fading_;
  bool clusters_;
  Standpoint where_;
  std::vector<SitePath> paths_;
  std::vector<int> sites_;
  std::vector<std::pair<double, int>> by_distance_;  // Every site; empty if there is no horizon.
  std::vector<int> site_order_;
  std::vector<int> traced_index_;  // [site], into the next; -1 if it has no rays.
  std::vector<Multipath> traced_;
  std::vector<CellGain> gains_;
  std::vector<std::optional<PolarisedGain>> ray_gains_;
  std::vector<int> candidates_;
};

}  // namespace ltemimo

#pragma once

#include <array>
#include <vector>

#include <span>
#include "channel/site_fields.hpp"
#include "channel/user_drop.hpp"
#include "core/per_direction.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo {

/// What lies between one site and one user, apart from antennas and clusters: TR 38.901 §7.5, steps 1 to 3.
struct SitePath {
  int site = 0;
  Point offset{};  ///< From the site's nearest image to the user.
  LinkGeometry geometry{};
  double los_share = 0;  ///< Of the downlink's power: what the state in line of sight brings. The other has the rest.
  bool outdoor_los = false;  ///< The nearer state, like the next. The rays are that one's.
  Condition condition = Condition::nlos;
  double path_loss_db = 0;      ///< Of the downlink.
  double shadowing_db = 0;      ///< Positive means more power.
  PerDirection<double> gain{};  ///< Path loss, penetration, shadowing and the feeder. Linear.
  PerDirection<double> penetration_db{};
  double environment_m = 1;

  /// With `outdoor_los` and `condition` as they are in that state.
  [[nodiscard]] SitePath in_state(bool los) const {
    SitePath path = *this;
    path.outdoor_los = los;
    if (condition != Condition::indoor) path.condition = los ? Condition::los : Condition::nlos;
    return path;
  }

  /// The direct path, at the site.
  [[nodiscard]] double azimuth_deg() const { return offset.angle_deg(); }
  [[nodiscard]] double zenith_deg() const {
    return to_deg(std::atan2(geometry.distance_m, geometry.user_height_m - geometry.site_height_m));
  }
};

/// The large-scale parameters that shape a path's clusters: step 4.
struct Spreads {
  float rice_db = 0;  ///< Used in `Condition::los` only.
  float delay_s = 0;
  float asd_deg = 0;
  float asa_deg = 0;
  float zsd_deg = 0;
  float zsa_deg = 0;
  float cluster_zsd_deg = 0;
  float zod_offset_deg = 0;
};

/// One drop's large-scale state, which is correlated in space round each site.
class LargeScale {
 public:
  static constexpr std::size_t bytes_per_site = sizeof(SiteFields);

  /// For the sites that are `small`, or for the others. The scenario and the deployment must outlive it.
  LargeScale(const Scenario& scenario, const Deployment& deployment, DropSeed seed, ThreadPool& threads,
             bool small = false);

  [[nodiscard]] const ModelTable& model() const { return table_; }

  /// To the site's nearest image. It depends on the user only through its place, height and shelter.
  [[nodiscard]] SitePath path(int site, const Terminal& terminal) const;
  /// To the image that the user lies `offset` from.
  [[nodiscard]] SitePath path(int site, const Terminal& terminal, Point offset) const;
  /// With the mean of its gain over line of sight and shadowing.
  [[nodiscard]] SitePath mean_path(int site, const Terminal& terminal) const;
  [[nodiscard]] Spreads spreads(const SitePath& path) const;
  /// The delay spread within a cluster.
  [[nodiscard]] double cluster_delay_s(Condition condition) const;

  // What maps make their tables from.
  [[nodiscard]] double los_chance(const LinkGeometry& geometry) const;
  [[nodiscard]] double shadowing_deviation_db(Condition condition, const LinkGeometry& geometry) const;
  [[nodiscard]] DepartureZenith zenith(const SitePath& path) const;
  [[nodiscard]] const ConditionLaw& law(Condition condition) const { return laws_[static_cast<int>(condition)]; }
  /// [site]. Those of the other kind of site are blank.
  [[nodiscard]] std::span<const SiteFields> fields() const { return fields_; }
  /// All sites share it, over the ground.
  [[nodiscard]] const GaussianField& common_shadowing() const { return common_shadowing_; }

 private:
  [[nodiscard]] ConditionLaw make_law(Condition condition) const;
  [[nodiscard]] SiteFields make_fields(DropSeed seed, const GroundFrame& axes) const;
  [[nodiscard]] PerDirection<double> losses_db(const SitePath& path) const;
  [[nodiscard]] PerDirection<double> gains(const SitePath& path, PerDirection<double> loss_db,
                                           double shadowing_db) const;
  [[nodiscard]] double shadowing_db(const SitePath& path, Point place) const;

  const Scenario& scenario_;
  const Deployment& deployment_;
  ChannelModel model_;
  const ModelTable& table_;
  double feeder_loss_db_;
  double table_frequency_ghz_;
  std::array<ConditionLaw, condition_count> laws_{};
  std::vector<SiteFields> fields_;
  GaussianField common_shadowing_;
};

[[nodiscard]] inline PerDirection<double> frequencies_ghz(const Scenario& scenario) {
  return {scenario.carrier.frequency_ghz, scenario.carrier.uplink_frequency_ghz.value()};
}

}  // namespace ltemimo

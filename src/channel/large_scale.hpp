#pragma once

#include <array>
#include <vector>

#include "channel/gaussian_field.hpp"
#include "channel/model_tables.hpp"
#include "channel/user_drop.hpp"
#include "core/per_direction.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo {

/// What lies between one site and one user, apart from antennas and clusters: TR 38.901 §7.5, steps 1 to 3.
struct SitePath {
  int site = 0;
  Point offset{};  ///< From the site's nearest image to the user.
  LinkGeometry geometry{};
  bool outdoor_los = false;
  Condition condition = Condition::nlos;
  double shadowing_db = 0;      ///< Positive means more power.
  PerDirection<double> gain{};  ///< Path loss, penetration, shadowing and the feeder. Linear.
  PerDirection<double> penetration_db{};
  double environment_m = 1;

  /// The direct path, at the site.
  [[nodiscard]] double azimuth_deg() const { return offset.angle_deg(); }
  [[nodiscard]] double zenith_deg() const {
    return to_deg(std::atan2(geometry.distance_m, geometry.user_height_m - geometry.site_height_m));
  }
};

/// The large-scale parameters that shape a path's clusters: step 4.
struct Spreads {
  double rice_db = 0;  ///< Used in `Condition::los` only.
  double delay_s = 0;
  double asd_deg = 0;
  double asa_deg = 0;
  double zsd_deg = 0;
  double zsa_deg = 0;
  double cluster_delay_s = 0;
  double cluster_zsd_deg = 0;
  double zod_offset_deg = 0;
};

/// An outdoor path in dB, as a mean over its line-of-sight state.
struct OutdoorMean {
  double loss_db = 0;           ///< Of the path and the feeder.
  double los_shadowing_db = 0;  ///< Each state's deviation times its probability.
  double nlos_shadowing_db = 0;
};

/// One drop's large-scale state, which is correlated in space round each site.
class LargeScale {
 public:
  static constexpr std::size_t bytes_per_site = sizeof(GaussianField) * lsp::count * condition_count;

  /// For the sites that are `small`, or for the others. The scenario and the deployment must outlive it.
  LargeScale(const Scenario& scenario, const Deployment& deployment, DropSeed seed, ThreadPool& threads,
             bool small = false);

  [[nodiscard]] const ModelTable& model() const { return table_; }

  /// `travelled_m` is how far the user has come since the drop.
  [[nodiscard]] SitePath path(int site, int user, const Terminal& terminal, double travelled_m = 0) const;

  /// The same with the mean of its gain over line of sight and shadowing.
  [[nodiscard]] SitePath mean_path(int site, int user, const Terminal& terminal) const;

  /// The path once its user has gone `step` further, to `place`, in the same state and to the same image of the site.
  [[nodiscard]] SitePath moved(SitePath path, Point step, Point place) const;

  [[nodiscard]] Spreads spreads(const SitePath& path) const;

  /// Of the downlink, in an environment 1 m high.
  [[nodiscard]] OutdoorMean outdoor_mean(const LinkGeometry& geometry) const;

  /// The site's own field, over the offset from it, and the one that all sites share, over the ground.
  [[nodiscard]] const GaussianField& shadowing(int site, Condition condition) const {
    return fields_[site][static_cast<int>(condition)][lsp::sf];
  }
  [[nodiscard]] const GaussianField& common_shadowing() const { return common_shadowing_; }

 private:
  using Fields = std::array<GaussianField, lsp::count>;

  /// A condition's table at the carrier frequency.
  struct Statistics {
    std::array<double, lsp::count> mean;
    std::array<double, lsp::count> sigma;
    std::array<std::array<double, lsp::count>, lsp::count> correlation_root;  ///< Lower triangular.
  };

  [[nodiscard]] double los_chance(const LinkGeometry& geometry) const;
  [[nodiscard]] PerDirection<double> gain_of(const SitePath& path) const;
  [[nodiscard]] double shadowing_deviation_db(Condition condition, const LinkGeometry& geometry) const;
  [[nodiscard]] double shadowing_db(const SitePath& path, Point place) const;
  [[nodiscard]] const Fields& fields(const SitePath& path) const {
    return fields_[path.site][static_cast<int>(path.condition)];
  }

  const Scenario& scenario_;
  const Deployment& deployment_;
  ChannelModel model_;
  const ModelTable& table_;
  double feeder_loss_db_;
  DropSeed seed_;
  double table_frequency_ghz_;
  std::array<Statistics, condition_count> statistics_{};
  std::vector<std::array<Fields, condition_count>> fields_;
  GaussianField common_shadowing_;
};

[[nodiscard]] inline PerDirection<double> frequencies_ghz(const Scenario& scenario) {
  return {scenario.carrier.frequency_ghz, scenario.carrier.uplink_frequency_ghz.value()};
}

}  // namespace ltemimo

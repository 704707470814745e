#pragma once

#include <array>
#include <cmath>
#include <ltemimo/scenario.hpp>
#include "propagation/models/model_laws.hpp"

namespace ltemimo {

/// Which column of the parameter table a link takes. A user behind a wall takes `indoor`, whatever it is outside.
enum class Condition { los, nlos, indoor };
inline constexpr int condition_count = 3;

/// The large-scale parameters, in the order of their correlation matrix.
namespace lsp {
inline constexpr int sf = 0;
inline constexpr int k = 1;
inline constexpr int ds = 2;
inline constexpr int asd = 3;
inline constexpr int asa = 4;
inline constexpr int zsd = 5;
inline constexpr int zsa = 6;
inline constexpr int count = 7;
}  // namespace lsp

/// constant + slope log10(shift + fc / 1 GHz)
struct FrequencyLaw {
  double constant = 0;
  double slope = 0;
  double shift = 0;

  [[nodiscard]] double at(double frequency_ghz) const { return constant + slope * std::log10(shift + frequency_ghz); }
};

struct ClusterTable {
  int count;
  double delay_scaling;  ///< r_tau
  double shadowing_db;   ///< zeta
  double asd_deg;        ///< The spreads within one cluster.
  double asa_deg;
  double zsa_deg;
  double azimuth_scaling;  ///< C_phi for `count` clusters
  double zenith_scaling;   ///< C_theta
  double xpr_mean_db;
  double xpr_sigma_db;
};

/// SF and K are in dB; the spreads are log10 of seconds or degrees. ZSD depends on the geometry, and is 0 here.
struct ConditionTable {
  std::array<FrequencyLaw, lsp::count> mean;
  std::array<FrequencyLaw, lsp::count> sigma;
  std::array<double, lsp::count> correlation_distance_m;                  ///< 0 where the parameter does not exist.
  std::array<double, lsp::count*(lsp::count - 1) / 2> cross_correlation;  ///< Below the diagonal, row by row.
  FrequencyLaw cluster_delay_spread_ns;
  ClusterTable clusters;
};

struct Interval {
  double low;
  double high;
};

/// What a model was measured for.
struct ModelRange {
  Interval distance_m;
  Interval site_m;
  Interval user_m;  ///< The laws hold a user's height within this.
  Interval ghz;
};

/// TR 38.901 Table 7.6.3.1-2. The older models have none, and take those of the same environment.
struct CorrelationDistances {
  double line_of_sight = 50;
  std::array<double, condition_count> clusters{40, 50, 15};
};

struct ModelTable {
  const char* name;
  ModelRange range;
  PathLossLaw path_loss;
  LosLaw line_of_sight = LosLaw::never;
  ZenithLaw zenith = ZenithLaw::planar;
  std::array<ConditionTable, condition_count> conditions;
  double lowest_frequency_ghz = 0;  ///< The laws of `conditions` and the ZoD offset stop here.
  double nearest_m = 10;            ///< The path loss stops here.
  bool high_environment = false;    ///< hE may be above 1 m.
  bool laplacian_azimuths = false;  ///< In place of Gaussian ones.
  double far_los_shadowing_db = 0;  ///< Its deviation beyond the rural breakpoint; 0 if it does not change.
  double site_correlation = 0;      ///< Of a user's shadowing towards any two sites.
  CorrelationDistances correlation_m{};

  /// Rays have no zenith: they take the direct path's vertical gain, and users attach by the direct path.
  [[nodiscard]] bool planar() const { return zenith == ZenithLaw::planar; }
  /// A bare distance law. Its clusters are another model's, so they only fade the direct path's antenna gain.
  [[nodiscard]] bool borrows_clusters() const { return line_of_sight == LosLaw::never; }
  [[nodiscard]] ModelLaws laws() const {
    const auto single = [](double m) { return static_cast<float>(m); };
    return {path_loss,         line_of_sight,   zenith, single(range.user_m.low), single(range.user_m.high),
            single(nearest_m), high_environment};
  }
  [[nodiscard]] const ConditionTable& operator[](Condition c) const { return conditions[static_cast<int>(c)]; }
};

[[nodiscard]] const ModelTable& model_table(ChannelModel model);

}  // namespace ltemimo

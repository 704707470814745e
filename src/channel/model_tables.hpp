#pragma once

#include <array>
#include <cmath>
#include <ltemimo/scenario.hpp>

namespace ltemimo {

/// Which column of the parameter table a link takes. An indoor user's is `indoor` whatever it is outside.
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

struct ModelTable {
  const char* name;
  double site_height_m;         ///< What the model was measured at.
  double lowest_frequency_ghz;  ///< The laws of `conditions` and the ZoD offset stop here.
  std::array<ConditionTable, condition_count> conditions;

  [[nodiscard]] const ConditionTable& operator[](Condition c) const { return conditions[static_cast<int>(c)]; }
};

[[nodiscard]] const ModelTable& model_table(ChannelModel model);

}  // namespace ltemimo

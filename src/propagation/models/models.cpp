// Each channel model, as data.

#include "propagation/models/parameters.hpp"

namespace ltemimo {
namespace {

using namespace parameters;

constexpr ModelRange urban_3d(double site_m, Interval ghz, double far_m = 5000) {
  return {{10, far_m}, {site_m, site_m}, {1.5, 22.5}, ghz};
}

constexpr Interval any_ghz{0.4, 100};
constexpr Interval tr38901_ghz{0.5, 100};
constexpr Interval tr36873_ghz{2, 6};
constexpr Interval street_level_m{1.5, 10};
constexpr CorrelationDistances street_m{50, {12, 15, 15}};
constexpr CorrelationDistances rural_m{60, {50, 60, 15}};
constexpr CorrelationDistances office_m{10, {10, 10, 10}};

constexpr ModelTable office(const char* name, LosLaw los) {
  return {.name = name,
          .range = {{0, 150}, {3, 3}, {1, 1.5}, tr38901_ghz},
          .path_loss = PathLossLaw::inh,
          .line_of_sight = los,
          .zenith = ZenithLaw::inh,
          .conditions = {inh_los, inh_nlos},
          .lowest_frequency_ghz = 6,
          .nearest_m = 0,
          .correlation_m = office_m};
}

/// A distance law with Case 1's shadowing and wall. It has no clusters of its own, and borrows those of M.2135.
constexpr ModelTable planning(const char* name, ModelRange range, PathLossLaw law, ConditionTable clusters) {
  clusters.sigma[lsp::sf] = {8};
  clusters.correlation_distance_m[lsp::sf] = 50;
  return {.name = name,
          .range = range,
          .path_loss = law,
          .conditions = {clusters, clusters, clusters},
          .site_correlation = 0.5};
}

constexpr ModelRange case_range{{35, 1e5}, {32, 32}, {1.5, 1.5}, {0.9, 2}};
constexpr ModelRange hata_range{{1000, 20'000}, {30, 200}, {1, 10}, {0.15, 1.5}};
constexpr ModelRange cost231_range{{1000, 20'000}, {30, 200}, {1, 10}, {1.5, 2}};

/// In the order of `ChannelModel`.
constexpr ModelTable models[]{
    {.name = "TR 38.901 UMa",
     .range = urban_3d(25, tr38901_ghz),
     .path_loss = PathLossLaw::uma,
     .line_of_sight = LosLaw::uma,
     .zenith = ZenithLaw::uma,
     .conditions = {uma_los, uma_nlos, uma_indoor},
     .lowest_frequency_ghz = 6,
     .high_environment = true},
    {.name = "TR 38.901 UMi",
     .range = urban_3d(10, tr38901_ghz),
     .path_loss = PathLossLaw::umi,
     .line_of_sight = LosLaw::umi,
     .zenith = ZenithLaw::umi,
     .conditions = {umi_los, umi_nlos, umi_indoor},
     .lowest_frequency_ghz = 2,
     .correlation_m = street_m},
    {.name = "TR 38.901 RMa",
     .range = {{10, 5000}, {10, 150}, {1, 10}, tr38901_ghz},
     .path_loss = PathLossLaw::rma,
     .line_of_sight = LosLaw::rma,
     .zenith = ZenithLaw::rma,
     .conditions = {rma_los, rma_nlos, rma_indoor},
     .far_los_shadowing_db = 6,
     .correlation_m = rural_m},
    office("TR 38.901 InH, open office", LosLaw::open_office),
    office("TR 38.901 InH, mixed office", LosLaw::mixed_office),
    {.name = "TR 36.873 3D-UMa",
     .range = urban_3d(25, tr36873_ghz),
     .path_loss = PathLossLaw::tr36873_uma,
     .line_of_sight = LosLaw::uma,
     .zenith = ZenithLaw::tr36873_uma,
     .conditions = {tr36873_uma_los, tr36873_uma_nlos, tr36873_uma_indoor},
     .high_environment = true},
    {.name = "TR 36.873 3D-UMi",
     .range = urban_3d(10, tr36873_ghz, 2000),
     .path_loss = PathLossLaw::tr36873_umi,
     .line_of_sight = LosLaw::umi,
     .zenith = ZenithLaw::tr36873_umi,
     .conditions = {tr36873_umi_los, tr36873_umi_nlos, tr36873_umi_indoor},
     .correlation_m = street_m},
    {.name = "M.2135 InH",
     .range = {{3, 150}, {6, 6}, {1.5, 1.5}, any_ghz},
     .path_loss = PathLossLaw::m2135_inh,
     .line_of_sight = LosLaw::m2135_inh,
     .conditions = {m2135_inh_los, m2135_inh_nlos},
     .nearest_m = 3,
     .laplacian_azimuths = true,
     .correlation_m = office_m},
    {.name = "M.2135 UMi",
     .range = {{10, 2000}, {10, 10}, street_level_m, any_ghz},
     .path_loss = PathLossLaw::m2135_umi,
     .line_of_sight = LosLaw::umi,
     .conditions = {m2135_umi_los, m2135_umi_nlos, m2135_umi_indoor},
     .correlation_m = street_m},
    {.name = "M.2135 UMa",
     .range = {{10, 5000}, {10, 150}, street_level_m, any_ghz},
     .path_loss = PathLossLaw::m2135_uma,
     .line_of_sight = LosLaw::uma,
     .conditions = {m2135_uma_los, m2135_uma_nlos}},
    {.name = "M.2135 RMa",
     .range = {{10, 5000}, {10, 150}, {1, 10}, any_ghz},
     .path_loss = PathLossLaw::m2135_rma,
     .line_of_sight = LosLaw::rma,
     .conditions = {m2135_rma_los, m2135_rma_nlos},
     .far_los_shadowing_db = 6,
     .correlation_m = rural_m},
    planning("TR 36.814 Case 1", case_range, PathLossLaw::macro_case, m2135_uma_nlos),
    planning("TR 36.814 Case 3", case_range, PathLossLaw::macro_case, m2135_uma_nlos),
    planning("Hata's urban law", hata_range, PathLossLaw::hata_urban, m2135_uma_nlos),
    planning("Hata's law for large cities", hata_range, PathLossLaw::hata_large_city, m2135_uma_nlos),
    planning("Hata's suburban law", hata_range, PathLossLaw::hata_suburban, m2135_sma_nlos),
    planning("Hata's law for open areas", hata_range, PathLossLaw::hata_open, m2135_rma_nlos),
    planning("COST-231", cost231_range, PathLossLaw::cost231, m2135_uma_nlos),
    planning("COST-231 for metropolitan centres", cost231_range, PathLossLaw::cost231_metropolitan, m2135_uma_nlos),
};
static_assert(std::size(models) == static_cast<std::size_t>(ChannelModel::cost231_metropolitan) + 1);

}  // namespace

const ModelTable& model_table(ChannelModel model) { return models[static_cast<int>(model)]; }

}  // namespace ltemimo

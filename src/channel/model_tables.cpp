// TR 38.901 V16.1 Tables 7.5-2, 7.5-4 and 7.5-6.

#include "channel/model_tables.hpp"

namespace ltemimo {
namespace {

constexpr ConditionTable uma_los{.mean = {{{}, {9}, {-6.955, -0.0963}, {1.06, 0.1114}, {1.81}, {}, {0.95}}},
                                 .sigma = {{{4}, {3.5}, {0.66}, {0.28}, {0.2}, {}, {0.16}}},
                                 .correlation_distance_m = {37, 12, 30, 18, 15, 15, 15},
                                 .cross_correlation = {0, -0.4, -0.4, -0.5, 0,    0.4, -0.5, -0.2, 0.8, 0, 0,
                                                       0, -0.2, 0.5,  -0.3, -0.8, 0,   0,    0,    0.4, 0},
                                 .cluster_delay_spread_ns = {6.5622, -3.4084},
                                 .clusters = {.count = 12,
                                              .delay_scaling = 2.5,
                                              .shadowing_db = 3,
                                              .asd_deg = 5,
                                              .asa_deg = 11,
                                              .zsa_deg = 7,
                                              .azimuth_scaling = 1.146,
                                              .zenith_scaling = 1.104,
                                              .xpr_mean_db = 8,
                                              .xpr_sigma_db = 4}};

constexpr ConditionTable uma_nlos{
    .mean = {{{}, {}, {-6.28, -0.204}, {1.5, -0.1144}, {2.08, -0.27}, {}, {1.512, -0.3236}}},
    .sigma = {{{6}, {}, {0.39}, {0.28}, {0.11}, {}, {0.16}}},
    .correlation_distance_m = {50, 0, 40, 50, 50, 50, 50},
    .cross_correlation = {0, -0.4, 0, -0.6, 0, 0.4, 0, 0, 0.6, 0.4, 0, 0, -0.5, 0.5, 0, -0.4, 0, 0, -0.1, 0, 0},
    .cluster_delay_spread_ns = {6.5622, -3.4084},
    .clusters = {.count = 20,
                 .delay_scaling = 2.3,
                 .shadowing_db = 3,
                 .asd_deg = 2,
                 .asa_deg = 15,
                 .zsa_deg = 7,
                 .azimuth_scaling = 1.289,
                 .zenith_scaling = 1.178,
                 .xpr_mean_db = 7,
                 .xpr_sigma_db = 3}};

constexpr ConditionTable uma_indoor{
    .mean = {{{}, {}, {-6.62}, {1.25}, {1.76}, {}, {1.01}}},
    .sigma = {{{7}, {}, {0.32}, {0.42}, {0.16}, {}, {0.43}}},
    .correlation_distance_m = {7, 0, 10, 11, 17, 25, 25},
    .cross_correlation = {0, -0.5, 0, 0.2, 0, 0.4, 0, 0, 0.4, 0, 0, 0, -0.6, -0.2, 0, 0, 0, -0.2, 0, 0.5, 0.5},
    .cluster_delay_spread_ns = {11},
    .clusters = {.count = 12,
                 .delay_scaling = 2.2,
                 .shadowing_db = 4,
                 .asd_deg = 5,
                 .asa_deg = 8,
                 .zsa_deg = 3,
                 .azimuth_scaling = 1.146,
                 .zenith_scaling = 1.104,
                 .xpr_mean_db = 9,
                 .xpr_sigma_db = 5}};

constexpr ConditionTable umi_los{
    .mean = {{{}, {9}, {-7.14, -0.24, 1}, {1.21, -0.05, 1}, {1.73, -0.08, 1}, {}, {0.73, -0.1, 1}}},
    .sigma = {{{4}, {5}, {0.38}, {0.41}, {0.28, 0.014, 1}, {}, {0.34, -0.04, 1}}},
    .correlation_distance_m = {10, 15, 7, 8, 8, 12, 12},
    .cross_correlation = {0.5, -0.4, -0.7, -0.5, -0.2, 0.5, -0.4, -0.3, 0.8, 0.4, 0,
                          0,   0,    0.5,  0,    0,    0,   0.2,  0.3,  0,   0},
    .cluster_delay_spread_ns = {5},
    .clusters = {.count = 12,
                 .delay_scaling = 3,
                 .shadowing_db = 3,
                 .asd_deg = 3,
                 .asa_deg = 17,
                 .zsa_deg = 7,
                 .azimuth_scaling = 1.146,
                 .zenith_scaling = 1.104,
                 .xpr_mean_db = 9,
                 .xpr_sigma_db = 3}};

constexpr ConditionTable umi_nlos{
    .mean = {{{}, {}, {-6.83, -0.24, 1}, {1.53, -0.23, 1}, {1.81, -0.08, 1}, {}, {0.92, -0.04, 1}}},
    .sigma = {{{7.82}, {}, {0.28, 0.16, 1}, {0.33, 0.11, 1}, {0.3, 0.05, 1}, {}, {0.41, -0.07, 1}}},
    .correlation_distance_m = {13, 0, 10, 10, 9, 10, 10},
    .cross_correlation = {0, -0.7, 0, 0, 0, 0, -0.4, 0, 0.4, 0, 0, 0, -0.5, 0.5, 0, 0, 0, 0, 0.5, 0.2, 0},
    .cluster_delay_spread_ns = {11},
    .clusters = {.count = 19,
                 .delay_scaling = 2.1,
                 .shadowing_db = 3,
                 .asd_deg = 10,
                 .asa_deg = 22,
                 .zsa_deg = 7,
                 .azimuth_scaling = 1.273,
                 .zenith_scaling = 1.184,
                 .xpr_mean_db = 8,
                 .xpr_sigma_db = 3}};

constexpr ConditionTable umi_indoor{
    .mean = {{{}, {}, {-6.62}, {1.25}, {1.76}, {}, {1.01}}},
    .sigma = {{{7}, {}, {0.32}, {0.42}, {0.16}, {}, {0.43}}},
    .correlation_distance_m = {7, 0, 10, 11, 17, 25, 25},
    .cross_correlation = {0, -0.5, 0, 0.2, 0, 0.4, 0, 0, 0.4, 0, 0, 0, -0.6, -0.2, 0, 0, 0, -0.2, 0, 0.5, 0.5},
    .cluster_delay_spread_ns = {11},
    .clusters = {.count = 12,
                 .delay_scaling = 2.2,
                 .shadowing_db = 4,
                 .asd_deg = 5,
                 .asa_deg = 8,
                 .zsa_deg = 3,
                 .azimuth_scaling = 1.146,
                 .zenith_scaling = 1.104,
                 .xpr_mean_db = 9,
                 .xpr_sigma_db = 5}};

constexpr ModelTable uma{"TR 38.901 UMa", 25, 6, {uma_los, uma_nlos, uma_indoor}};
constexpr ModelTable umi{"TR 38.901 UMi", 10, 2, {umi_los, umi_nlos, umi_indoor}};

}  // namespace

const ModelTable& model_table(ChannelModel model) { return model == ChannelModel::uma ? uma : umi; }

}  // namespace ltemimo

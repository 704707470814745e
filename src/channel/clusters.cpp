#include "channel/clusters.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace ltemimo {
namespace {

constexpr int max_clusters = 20;
using PerCluster = std::array<double, max_clusters>;

/// Table 7.5-3, put in the order of the sub-clusters of Table 7.5-5.
constexpr std::array<double, rays_per_tap> ray_offsets{0.0447,  -0.0447, 0.1413,  -0.1413, 0.2492,  -0.2492, 0.3715,
                                                       -0.3715, 2.1551,  -2.1551, 0.5129,  -0.5129, 0.6797,  -0.6797,
                                                       1.5195,  -1.5195, 0.8844,  -0.8844, 1.1481,  -1.1481};

struct RayGroup {
  int first;
  int count;
  double delay_in_spreads;
};
constexpr RayGroup whole_cluster{0, rays_per_tap, 0};
constexpr std::array<RayGroup, 3> sub_clusters{{{0, 10, 0}, {10, 6, 1.28}, {16, 4, 2.56}}};

/// The cubics in K that correct for the LOS ray. Far in K's tails they would reach zero.
double rice_correction(double rice_db, std::array<double, 4> c) {
  return std::max(c[0] + rice_db * (c[1] + rice_db * (c[2] + rice_db * c[3])), 0.05);
}

float azimuth_turns(double deg) { return static_cast<float>(deg / 360); }
float zenith_turns(double deg) { return static_cast<float>(std::abs(deg / 360 - std::rint(deg / 360))); }

class ClusterDraw {
 public:
  ClusterDraw(const SitePath& path, const Spreads& spreads, const ModelTable& model, RandomStream random)
      : path_{path},
        spreads_{spreads},
        model_{model},
        table_{model[path.condition].clusters},
        random_{random},
        los_{path.condition == Condition::los},
        los_share_{los_ ? 1 / (1 + to_linear(-spreads.rice_db)) : 0} {
    draw_delays_and_powers();
    const double aod_deg = path.azimuth_deg();
    const double zod_deg = path.zenith_deg();
    aod_deg_ = draw_azimuths(aod_deg, spreads.asd_deg);
    aoa_deg_ = draw_azimuths(aod_deg + 180, spreads.asa_deg);
    if (model.planar()) return;
    zod_deg_ = draw_zeniths(zod_deg + spreads.zod_offset_deg, spreads.zsd_deg);
    zoa_deg_ = draw_zeniths(path.condition == Condition::indoor ? 90 : 180 - zod_deg, spreads.zsa_deg);
  }

  void write(PerDirection<double> frequency_ghz, Multipath& rays) {
    rays = {};
    if (los_) add_los_ray(frequency_ghz, rays);
    PerCluster ranked = power_;
    std::partial_sort(ranked.begin(), ranked.begin() + 2, ranked.end(), std::greater{});
    int split = 0;
    for (int n = 0; n < table_.count; ++n) {
      if (power_[n] < ranked[0] * to_linear(-25)) continue;
      if (power_[n] >= ranked[1] && split++ < 2) {
        for (const RayGroup& group : sub_clusters) add_tap(n, group, rays);
      } else {
        add_tap(n, whole_cluster, rays);
      }
    }
    if (model_.planar()) flatten(rays);
  }

 private:
  /// Steps 5 and 6.
  void draw_delays_and_powers() {
    const std::span delays{delay_s_.data(), static_cast<std::size_t>(table_.count)};
    const double mean_s = table_.delay_scaling * spreads_.delay_s;
    for (double& delay : delays) delay = -mean_s * std::log(random_.uniform());
    std::sort(delays.begin(), delays.end());
    const double first_s = delays.front();
    const double los_scaling = los_ ? rice_correction(spreads_.rice_db, {0.7705, -0.0433, 0.0002, 0.000017}) : 1;
    for (int n = 0; n < table_.count; ++n) {
      const double delay = delays[n] - first_s;
      power_[n] =
          std::exp(-delay * (table_.delay_scaling - 1) / mean_s) * to_linear(-table_.shadowing_db * random_.normal());
      delays[n] = delay / los_scaling;
    }
    const double total = std::accumulate(power_.begin(), power_.end(), 0.0);
    for (double& power : power_) power *= (1 - los_share_) / total;

    // Angles, and they alone, take the LOS ray as part of the first cluster.
    PerCluster with_los = power_;
    with_los[0] += los_share_;
    const double strongest = *std::ranges::max_element(with_los);
    for (int n = 0; n < table_.count; ++n) weakness_[n] = std::log(strongest / with_los[n]);
  }

  /// Step 7: `distance(n)` to either side of the centre, and some scatter.
  template <class Distance>
  PerCluster draw_angles(double centre_deg, double spread_deg, const Distance& distance) {
    PerCluster deg{};
    for (int n = 0; n < table_.count; ++n) {
      const double side = random_.below(2) == 0 ? -1 : 1;
      deg[n] = spread_deg * (side * distance(n) + random_.normal() / 7);
    }
    const double shift_deg = centre_deg - (los_ ? deg[0] : 0);
    for (double& angle : deg) angle += shift_deg;
    return deg;
  }

  PerCluster draw_azimuths(double centre_deg, double spread_deg) {
    if (model_.laplacian_azimuths)
      return draw_laplacian(centre_deg, spread_deg, table_.azimuth_scaling, {0.9275, 0.0439, -0.0071, 0.0002});
    const double scaling =
        table_.azimuth_scaling * (los_ ? rice_correction(spreads_.rice_db, {1.1035, -0.028, -0.002, 0.0001}) : 1);
    return draw_angles(centre_deg, spread_deg, [&](int n) { return 2 / 1.4 * std::sqrt(weakness_[n]) / scaling; });
  }

  PerCluster draw_zeniths(double centre_deg, double spread_deg) {
    return draw_laplacian(centre_deg, spread_deg, table_.zenith_scaling, {1.3086, 0.0339, -0.0077, 0.0002});
  }

  PerCluster draw_laplacian(double centre_deg, double spread_deg, double scaling, std::array<double, 4> los_cubic) {
    if (los_) scaling *= rice_correction(spreads_.rice_db, los_cubic);
    return draw_angles(centre_deg, spread_deg, [&](int n) { return weakness_[n] / scaling; });
  }

  std::array<double, rays_per_tap> shuffled_offsets(const RayGroup& group) {
    std::array<double, rays_per_tap> offsets{};
    for (int ray = 0; ray < group.count; ++ray) {
      const int other = random_.below(ray + 1);
      offsets[ray] = offsets[other];
      offsets[other] = ray_offsets[group.first + ray];
    }
    return offsets;
  }

  /// Steps 8 to 10.
  void add_tap(int cluster, const RayGroup& group, Multipath& rays) {
    const int tap = rays.taps++;
    rays.delay_s[tap] = static_cast<float>(delay_s_[cluster] + group.delay_in_spreads * spreads_.cluster_delay_s);
    const auto amplitude = static_cast<float>(std::sqrt(power_[cluster] / rays_per_tap));
    const auto aod_offsets = shuffled_offsets(group);
    const auto zod_offsets = shuffled_offsets(group);
    const auto zoa_offsets = shuffled_offsets(group);
    for (int ray = 0; ray < group.count; ++ray) {
      const int i = ray_index(tap, ray);
      rays.amplitude[i] = amplitude;
      rays.aoa_turns[i] = azimuth_turns(aoa_deg_[cluster] + table_.asa_deg * ray_offsets[group.first + ray]);
      rays.aod_turns[i] = azimuth_turns(aod_deg_[cluster] + table_.asd_deg * aod_offsets[ray]);
      rays.zod_turns[i] = zenith_turns(zod_deg_[cluster] + spreads_.cluster_zsd_deg * zod_offsets[ray]);
      rays.zoa_turns[i] = zenith_turns(zoa_deg_[cluster] + table_.zsa_deg * zoa_offsets[ray]);
      const double xpr_db = table_.xpr_mean_db + table_.xpr_sigma_db * random_.normal();
      rays.cross_amplitude[i] = std::exp(static_cast<float>(-xpr_db * std::numbers::ln10 / 20));
      for (const Direction direction : directions) rays.phases[direction][i] = random_.word();
    }
  }

  /// Equation 7.5-29: the polarisation matrix is diag(1, -1) exp(-j 2 pi d3 / lambda).
  void add_los_ray(PerDirection<double> frequency_ghz, Multipath& rays) const {
    const int i = ray_index(rays.taps++, 0);
    rays.amplitude[i] = static_cast<float>(std::sqrt(los_share_));
    rays.aod_turns[i] = azimuth_turns(path_.azimuth_deg());
    rays.aoa_turns[i] = azimuth_turns(path_.azimuth_deg() + 180);
    rays.zod_turns[i] = zenith_turns(path_.zenith_deg());
    rays.zoa_turns[i] = zenith_turns(180 - path_.zenith_deg());
    const LinkGeometry& geometry = path_.geometry;
    const double d3_m = std::hypot(geometry.distance_m, geometry.site_height_m - geometry.user_height_m);
    for (const Direction direction : directions) {
      const auto phase = static_cast<std::uint32_t>(std::llround(-256 * d3_m / wavelength_m(frequency_ghz[direction])));
      rays.phases[direction][i] = phase << 24 | ((phase + 128) & 0xFFU);
    }
  }

  /// Every ray leaves at the direct path's zenith, and arrives level. The LOS ray's phases are random.
  void flatten(Multipath& rays) {
    std::ranges::fill(rays.zod_turns, zenith_turns(path_.zenith_deg()));
    std::ranges::fill(rays.zoa_turns, zenith_turns(90));
    if (!los_) return;
    for (const Direction direction : directions) rays.phases[direction][ray_index(0, 0)] = random_.word();
  }

  const SitePath& path_;
  const Spreads& spreads_;
  const ModelTable& model_;
  const ClusterTable& table_;
  RandomStream random_;
  bool los_;
  double los_share_;  // k / (k + 1)
  PerCluster delay_s_{};
  PerCluster power_{};
  PerCluster weakness_{};  // -ln(P / max P)
  PerCluster aod_deg_{};
  PerCluster aoa_deg_{};
  PerCluster zod_deg_{};
  PerCluster zoa_deg_{};
};

}  // namespace

void draw_multipath(const SitePath& path, const Spreads& spreads, const ModelTable& model,
                    PerDirection<double> frequency_ghz, RandomStream random, Multipath& rays) {
  ClusterDraw{path, spreads, model, random}.write(frequency_ghz, rays);
}

}  // namespace ltemimo

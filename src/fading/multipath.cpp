#include "fading/multipath.hpp"

#include <algorithm>

namespace ltemimo {
namespace {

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

float azimuth_turns(double deg) { return static_cast<float>(deg / 360); }
float zenith_turns(double deg) { return static_cast<float>(std::abs(deg / 360 - std::rint(deg / 360))); }

class RayDraw {
  using Row = UserClusters::R;

 public:
  RayDraw(const LargeScale& layer, const SitePath& path, RandomStream random)
      : clusters_{find_clusters(layer.stage(), path)},
        path_{path},
        model_{layer.model()},
        table_{model_[path.condition()].clusters},
        cluster_delay_s_{layer.cluster_delay_s(path.condition())},
        random_{random},
        los_{path.condition() == Condition::los} {}

  void write(PerDirection<double> frequency_ghz, Multipath& rays) {
    rays = {};
    if (los_) add_los_ray(frequency_ghz, rays);
    std::array<float, max_clusters> power{};
    for (int n = 0; n < table_.count; ++n) power[n] = Row::entry(clusters_.power, n);
    auto ranked = power;
    std::partial_sort(ranked.begin(), ranked.begin() + 2, ranked.end(), std::greater{});
    int split = 0;
    for (int n = 0; n < table_.count; ++n) {
      if (power[n] < ranked[0] * to_linear(-25)) continue;
      if (power[n] >= ranked[1] && split++ < 2) {
        for (const RayGroup& group : sub_clusters) add_tap(n, group, rays);
      } else {
        add_tap(n, whole_cluster, rays);
      }
    }
    if (model_.planar()) flatten(rays);
  }

 private:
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
    rays.delay_s[tap] =
        static_cast<float>(Row::entry(clusters_.delay_s, cluster) + group.delay_in_spreads * cluster_delay_s_);
    const auto amplitude = std::sqrt(Row::entry(clusters_.power, cluster) / rays_per_tap);
    const auto aod_offsets = shuffled_offsets(group);
    const auto zod_offsets = shuffled_offsets(group);
    const auto zoa_offsets = shuffled_offsets(group);
    for (int ray = 0; ray < group.count; ++ray) {
      const int i = ray_index(tap, ray);
      rays.amplitude[i] = amplitude;
      rays.aoa_turns[i] = azimuth_turns(360 * Row::entry(clusters_.aoa_turns, cluster) +
                                        table_.asa_deg * ray_offsets[group.first + ray]);
      rays.aod_turns[i] =
          azimuth_turns(360 * Row::entry(clusters_.aod_turns, cluster) + table_.asd_deg * aod_offsets[ray]);
      rays.zod_turns[i] =
          zenith_turns(360 * Row::entry(clusters_.zod_turns, cluster) + clusters_.cluster_zsd_deg * zod_offsets[ray]);
      rays.zoa_turns[i] =
          zenith_turns(360 * Row::entry(clusters_.zoa_turns, cluster) + table_.zsa_deg * zoa_offsets[ray]);
      const double xpr_db = table_.xpr_mean_db + table_.xpr_sigma_db * random_.normal();
      rays.cross_amplitude[i] = std::exp(static_cast<float>(-xpr_db * std::numbers::ln10 / 20));
      for (const Direction direction : directions) rays.phases[direction][i] = random_.word();
    }
  }

  /// Equation 7.5-29: the polarisation matrix is diag(1, -1) exp(-j 2 pi d3 / lambda).
  void add_los_ray(PerDirection<double> frequency_ghz, Multipath& rays) const {
    const int i = ray_index(rays.taps++, 0);
    rays.amplitude[i] = std::sqrt(clusters_.direct_share);
    rays.aod_turns[i] = azimuth_turns(path_.azimuth_deg());
    rays.aoa_turns[i] = azimuth_turns(path_.azimuth_deg() + 180);
    rays.zod_turns[i] = zenith_turns(path_.zenith_deg());
    rays.zoa_turns[i] = zenith_turns(180 - path_.zenith_deg());
    const LinkGeometry<float>& geometry = path_.geometry;
    const double d3_m = std::hypot(path_.offset.length(), geometry.site_height_m - geometry.user_height_m);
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

  UserClusters clusters_;
  const SitePath& path_;
  const ModelTable& model_;
  const ClusterTable& table_;
  double cluster_delay_s_;
  RandomStream random_;
  bool los_;
};

}  // namespace

UserClusters find_clusters(const Propagation& stage, const SitePath& path) {
  UserClusters clusters{};
  vectorised([&] {
    clusters.aim(stage, path, path.outdoor_los());
    clusters.find(stage, path);
  });
  return clusters;
}

void draw_multipath(const LargeScale& layer, const SitePath& path, PerDirection<double> frequency_ghz,
                    RandomStream random, Multipath& rays) {
  RayDraw{layer, path, random}.write(frequency_ghz, rays);
}

}  // namespace ltemimo

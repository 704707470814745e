#include "channel/delay_line.hpp"

#include <span>

namespace ltemimo {
namespace {

struct Tap {
  double delay_ns;
  double power_db;
};

// TS 36.101 Tables B.2.1-2 to B.2.1-4
constexpr Tap epa[]{{0, 0}, {30, -1}, {70, -2}, {90, -3}, {110, -8}, {190, -17.2}, {410, -20.8}};
constexpr Tap eva[]{{0, 0},      {30, -1.5}, {150, -1.4}, {310, -3.6},  {370, -0.6},
                    {710, -9.1}, {1090, -7}, {1730, -12}, {2510, -16.9}};
constexpr Tap etu[]{{0, -1}, {50, -1}, {120, -1}, {200, 0}, {230, 0}, {500, 0}, {1600, -3}, {2300, -5}, {5000, -7}};

/// Each of the standard's taps takes this many of ours, since more rays bring a link closer to the ensemble.
constexpr int copies_per_tap = 2;

// The correlation of the outermost antennas, for each `Correlation`. The uplink has no medium A, and takes medium.
constexpr PerDirection<std::array<double, 4>> cell_correlation{{0, 0.3, 0.3, 0.9}, {0, 0.9, 0.9, 0.9}};
constexpr PerDirection<std::array<double, 4>> user_correlation{{0, 0.9, 0.3874, 0.9}, {0, 0.3, 0.3, 0.9}};

float draw_step_turns(double correlation, int antennas, RandomStream& random) {
  if (correlation == 0 || antennas == 1) return static_cast<float>(random.uniform());
  return static_cast<float>(std::sqrt(-2 * std::log(correlation)) / (antennas - 1) * random.normal() / two_pi);
}

}  // namespace

void draw_delay_line(Fading fading, RandomStream random, Multipath& rays) {
  using Taps = std::span<const Tap>;
  const Taps taps = fading == Fading::epa ? Taps{epa} : fading == Fading::eva ? Taps{eva} : Taps{etu};
  double total = 0;
  for (const Tap& tap : taps) total += to_linear(tap.power_db);
  rays = {};
  rays.taps = copies_per_tap * static_cast<int>(taps.size());
  constexpr int count = copies_per_tap * rays_per_tap;
  for (int tap = 0; tap < rays.taps; ++tap) {
    const Tap& profile = taps[tap / copies_per_tap];
    rays.delay_s[tap] = static_cast<float>(1e-9 * profile.delay_ns);
    for (int ray = 0; ray < rays_per_tap; ++ray) {
      const int i = ray_index(tap, ray);
      rays.amplitude[i] = static_cast<float>(std::sqrt(to_linear(profile.power_db) / total / count));
      rays.aoa_turns[i] = static_cast<float>((tap % copies_per_tap * rays_per_tap + ray + random.uniform()) / count);
      rays.zoa_turns[i] = 0.25F;
      for (const Direction direction : directions) rays.phases[direction][i] = random.word();
    }
  }
}

void correlate_at_user(Correlation level, Direction direction, int antennas, RandomStream random, PathRays& path) {
  for (int i = 0; i < used_rays(path.taps); ++i)
    path.user_step_turns[i] = draw_step_turns(user_correlation[direction][static_cast<int>(level)], antennas, random);
}

void correlate_at_cell(const Multipath& rays, Correlation level, Direction direction, int antennas, RandomStream random,
                       LinkRays& link) {
  for (int i = 0; i < used_rays(rays.taps); ++i) {
    // A site's cells share the rays' phases, and random signs part them.
    link.theta[i] = random.below(2) == 0 ? rays.amplitude[i] : -rays.amplitude[i];
    link.phi[i] = 0;
    link.column_step_turns[i] = draw_step_turns(cell_correlation[direction][static_cast<int>(level)], antennas, random);
  }
}

}  // namespace ltemimo

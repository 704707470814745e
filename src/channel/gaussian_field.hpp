#pragma once

#include "core/complex.hpp"
#include "core/random.hpp"
#include "scenario/geography.hpp"

namespace ltemimo {

/// A random field over the plane with mean 0, variance 1 and autocorrelation exp(-distance / correlation distance).
/// It is a sum of plane waves, so it has a value everywhere and needs no map.
class GaussianField {
 public:
  GaussianField() = default;
  /// It is fixed to the ground, and read in the layout's plane, which lies there as `frame` says.
  GaussianField(double correlation_distance_m, RandomStream random, const GroundFrame& frame = {});
  /// With the autocorrelation exp(-(distance / correlation distance)^2), for a field that decides between two states.
  /// The other kind is rough at every scale, and would cross a level again and again within a metre.
  [[nodiscard]] static GaussianField smooth(double correlation_distance_m, RandomStream random,
                                            const GroundFrame& frame = {});

  [[nodiscard]] double at(Point place) const;
  /// The same as a number that is uniform from 0 to 1.
  [[nodiscard]] double uniform_at(Point place) const { return std::erfc(-at(place) / std::numbers::sqrt2) / 2; }

  /// The same with a place in each lane, given as `fold` gives it.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real at(Real x_m, Real y_m) const {
    Real sum{0};
    for (int i = 0; i < waves; ++i) sum += wave<Real>(turns_per_m_x_[i], turns_per_m_y_[i], phase_turns_[i], x_m, y_m);
    return sum * square_root(2.0F / waves);
  }

  /// The field repeats, which keeps the phases within single precision.
  [[nodiscard]] static float fold(double coordinate_m) { return static_cast<float>(std::fmod(coordinate_m, 65536)); }

 private:
  static constexpr int waves = 64;

  /// The spectrum has the share `above` of its power beyond the wave number `wave_number(above)` / correlation
  /// distance.
  GaussianField(double correlation_distance_m, RandomStream random, const GroundFrame& frame,
                double (*wave_number)(double above));

  template <class Real>
  LTEMIMO_HOST_DEVICE static Real wave(Real turns_per_m_x, Real turns_per_m_y, Real phase_turns, Real x_m, Real y_m) {
    return phasor(turns_per_m_x * x_m + turns_per_m_y * y_m + phase_turns).re;
  }

  float turns_per_m_x_[waves]{};
  float turns_per_m_y_[waves]{};
  float phase_turns_[waves]{};
};

/// The level that a field lies below on this share of the ground. No field reaches those of 0 and 1.
[[nodiscard]] double level_of_share(double share);

}  // namespace ltemimo

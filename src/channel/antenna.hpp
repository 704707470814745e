#pragma once

#include <ltemimo/network.hpp>
#include <ltemimo/scenario.hpp>

#include "core/complex.hpp"
#include "core/units.hpp"

namespace ltemimo {

/// How a cell's port 0 radiates in one direction.
template <class Real>
struct PortResponse {
  Real theta;  ///< The field in global coordinates. The squares sum to the linear gain.
  Real phi;
  Real column_step_turns;  ///< What the next column adds to the phase.
};

/// A cell's array: TR 38.901 §7.1 and §7.3, with polarisation model 2.
class CellAntenna {
 public:
  CellAntenna(const AntennaSettings& settings, const Cell& cell)
      : bearing_turns_{turns(90 - std::remainder(cell.azimuth_deg.value_or(90), 360))},
        downtilt_{phasor(turns(cell.mechanical_tilt_deg))},
        slant_{phasor(turns(settings.polarisation == Polarisation::cross ? 45 : 0))},
        steering_{phasor(turns(cell.tilt_deg)).im},
        gain_dbi_{static_cast<float>(settings.gain_dbi)},
        floor_db_{static_cast<float>(settings.front_to_back_db)},
        horizontal_db_per_rad2_{cell.azimuth_deg ? curvature(settings.horizontal_beamwidth_deg) : 0},
        vertical_db_per_rad2_{curvature(settings.vertical_beamwidth_deg)},
        elements_{static_cast<float>(settings.elements_per_port)},
        element_spacing_{static_cast<float>(settings.element_spacing_wavelengths)},
        column_spacing_{static_cast<float>(settings.column_spacing_wavelengths)} {}

  /// The azimuth runs anticlockwise from east, and the zenith down from straight up.
  template <class Real>
  [[nodiscard]] PortResponse<Real> respond(Real azimuth_turns, Real zenith_turns) const {
    const Complex<Real> azimuth = phasor(azimuth_turns - bearing_turns_);
    const Complex<Real> zenith = phasor(zenith_turns);
    // The direction in the array's own axes: x along the boresight, z up the columns.
    const Real x = zenith.im * azimuth.re * downtilt_.re - zenith.re * downtilt_.im;
    const Real y = zenith.im * azimuth.im;
    const Real z = zenith.re * downtilt_.re + zenith.im * azimuth.re * downtilt_.im;

    // Equation 7.1-15: a downtilt turns the polarisation by psi. The offset settles it on the array's axis.
    const Complex<Real> psi{zenith.im * downtilt_.re - zenith.re * azimuth.re * downtilt_.im + 1e-10F,
                            azimuth.im * downtilt_.im};
    const Real amplitude =
        element_amplitude(x, y, z) * array_factor(z) / square_root(at_least(abs_squared(psi), Real{1e-30F}));
    const Complex<Real> field = psi * broadcast<Real>(slant_) * amplitude;
    return {field.re, field.im, y * column_spacing_};
  }

 private:
  static float turns(double deg) { return static_cast<float>(deg / 360); }
  static float curvature(double beamwidth_deg) { return static_cast<float>(12 / std::pow(to_rad(beamwidth_deg), 2)); }

  /// Table 7.3-1. Each cut has the same floor as their sum, so the sum's is the only one that acts.
  template <class Real>
  [[nodiscard]] Real element_amplitude(Real x, Real y, Real z) const {
    const Real sideways = angle_rad(y, x);
    const Real upwards = angle_rad(z, square_root(x * x + y * y));
    const Real loss_db = at_most(
        sideways * sideways * horizontal_db_per_rad2_ + upwards * upwards * vertical_db_per_rad2_, Real{floor_db_});
    return binary_exp((Real{gain_dbi_} - loss_db) * (std::numbers::ln10_v<float> / std::numbers::ln2_v<float> / 20));
  }

  /// sin(K a) / (sqrt(K) sin a) for K elements that are steered to the electrical tilt, with the phase of their centre.
  template <class Real>
  [[nodiscard]] Real array_factor(Real z) const {
    const Real half_step_turns = (z + steering_) * (element_spacing_ / 2);
    const Complex<Real> one = phasor(half_step_turns);
    const Complex<Real> all = phasor(half_step_turns * elements_);
    // At a peak both sines vanish, and the ratio is that of their slopes.
    const auto at_peak = one.im * one.im < Real{1e-6F};
    return select(at_peak, all.re * elements_, all.im) / (select(at_peak, one.re, one.im) * square_root(elements_));
  }

  float bearing_turns_;
  Complex<float> downtilt_;
  Complex<float> slant_;
  float steering_;  // sin(electrical tilt)
  float gain_dbi_;
  float floor_db_;
  float horizontal_db_per_rad2_;
  float vertical_db_per_rad2_;
  float elements_;
  float element_spacing_;  // In wavelengths, like the next.
  float column_spacing_;
};

}  // namespace ltemimo

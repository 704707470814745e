#pragma once

// Linear receivers for y = H x + n, where x has unit power on each layer and n has covariance R.
// IRC knows all of R. MRC and MMSE know only its diagonal D, the power at each antenna.

#include <ltemimo/scenario.hpp>

#include "core/matrix.hpp"

namespace ltemimo {

/// What is left of a channel after the matched filter H^H M^-1, where M is what the receiver knows of R.
/// Any precoder can be applied to this, so a search over precoders needs only one inversion of M.
template <class Real, int N>
struct Matched {
  Hermitian<Real, N> signal;  ///< H^H M^-1 H
  Hermitian<Real, N> noise;   ///< H^H M^-1 R M^-1 H. Unset for IRC, where it equals `signal`.
};

/// R must be at least I, as it is in units of the thermal noise.
template <class Real, int Rx, int Tx>
LTEMIMO_HOST_DEVICE Matched<Real, Tx> match(Receiver receiver, const Matrix<Real, Rx, Tx>& h,
                                            const Hermitian<Real, Rx>& r) {
  if (receiver == Receiver::mmse_irc) return {outer(adjoint(whiten(r, h))), {}};
  const auto filter =
      make_matrix<Real, Tx, Rx>([&](int tx, int rx) { return conj(h.at[rx][tx]) * (Real{1.0F} / r.diagonal(rx)); });
  return {hermitian_product(filter, adjoint(h)), sandwich(filter, r)};
}

/// The same for the channel H W.
template <class Real, int Tx, int Layers>
LTEMIMO_HOST_DEVICE Matched<Real, Layers> precode(Receiver receiver, const Matched<Real, Tx>& m,
                                                  const Matrix<Real, Tx, Layers>& w) {
  Matched<Real, Layers> precoded{sandwich(adjoint(w), m.signal), {}};
  if (receiver != Receiver::mmse_irc) precoded.noise = sandwich(adjoint(w), m.noise);
  return precoded;
}

template <class Real, int Layers>
struct LayerSinrs {
  Real linear[Layers];
};

/// A layer that is not sent has an SINR of 0, and does not disturb the others.
template <class Real, int Layers>
LTEMIMO_HOST_DEVICE LayerSinrs<Real, Layers> layer_sinrs(Receiver receiver, const Matched<Real, Layers>& m) {
  LayerSinrs<Real, Layers> sinr;
  if (receiver == Receiver::mmse_irc) {
    // 1 / [(I + G)^-1]_ll - 1, which for one layer is G itself.
    const Hermitian<Real, Layers> error = regularised_inverse(m.signal);
    LTEMIMO_UNROLL
    for (int l = 0; l < Layers; ++l) {
      sinr.linear[l] = at_least(Layers == 1 ? m.signal.diagonal(0) : Real{1.0F} / error.diagonal(l) - 1.0F, Real{0.0F});
    }
    return sinr;
  }

  // MMSE follows the matched filter with (I + G)^-1, which for one layer is only a scale.
  Matched<Real, Layers> output = m;
  if (Layers > 1 && receiver == Receiver::mmse) {
    const Matrix<Real, Layers, Layers> equaliser = unpack(regularised_inverse(m.signal));
    output.noise = sandwich(equaliser, m.noise);
    // (I + G)^-1 G = I - (I + G)^-1. Only magnitudes matter below.
    LTEMIMO_UNROLL
    for (int i = 0; i < Layers * Layers; ++i) {
      const int row = i / Layers;
      const int col = i % Layers;
      if (row >= col)
        output.signal.set(row, col, broadcast<Real>({row == col ? 1.0F : 0.0F, 0}) - equaliser.at[row][col]);
    }
  }
  LTEMIMO_UNROLL
  for (int l = 0; l < Layers; ++l) {
    Real impairment = at_least(output.noise.diagonal(l), Real{1e-30F});
    LTEMIMO_UNROLL
    for (int other = 0; other < Layers; ++other) {
      if (other != l) impairment += abs_squared(output.signal.get(l, other));
    }
    sinr.linear[l] = output.signal.diagonal(l) / impairment * output.signal.diagonal(l);
  }
  return sinr;
}

/// SC-FDMA's despreading gives every symbol the SINR 1 / mean(1 / (1 + s)) - 1, where s is that of each subcarrier.
/// As a ratio of two sums it keeps its precision at both ends.
struct DespreadSums {
  float recovered;  ///< Of s / (1 + s).
  float error;      ///< Of 1 / (1 + s).

  LTEMIMO_HOST_DEVICE static DespreadSums of(float sinr) {
    const float error = 1 / (1 + sinr);
    return {sinr * error, error};
  }
  LTEMIMO_HOST_DEVICE DespreadSums& operator+=(DespreadSums other) {
    return *this = {recovered + other.recovered, error + other.error};
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE float sinr() const { return recovered / error; }
};

}  // namespace ltemimo

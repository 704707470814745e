#pragma once

// Linear receivers for y = H x + n, where x has unit power on each layer and n has covariance R.
// IRC and SIC know all of R. MRC, MMSE and ZF know only its diagonal D, the power at each antenna.

#include "core/matrix.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

/// What is left of a channel after the matched filter H^H M^-1, where M is what the receiver knows of R.

template <class Real, int N>
struct Matched {
  Hermitian<Real, N> signal;  ///< H^H M^-1 H
  Hermitian<Real, N> noise;   ///< H^H M^-1 R M^-1 H. Unset for IRC, where it equals `signal`.

  /// Combines two copies of the same symbols whose noises are independent.
  LTEMIMO_HOST_DEVICE Matched& operator+=(const Matched& other) {
    signal += other.signal;
    noise += other.noise;
    return *this;
  }
};

/// R must be at least I, as it is in units of the thermal noise.
template <class Real, int Rx, int Tx>
LTEMIMO_HOST_DEVICE Matched<Real, Tx> match(Receiver receiver, const Matrix<Real, Rx, Tx>& h,
                                            const Hermitian<Real, Rx>& r) {
  if (rejects_interference(receiver))
    return {out_of_line<Real, (Rx * Tx > 16)>([&] { return outer(adjoint(whiten(r, h))); }), {}};
  return out_of_line<Real>([=] {
    const auto filter =
        make_matrix<Real, Tx, Rx>([&](int tx, int rx) { return conj(h.at[rx][tx]) * (Real{1.0F} / r.diagonal(rx)); });
    return Matched<Real, Tx>{hermitian_product(filter, adjoint(h)), sandwich(filter, r)};
  });
}

/// A channel behind M^-1/2. Any precoder can be applied to this, so a search over them needs only one inversion of M.
template <class Real, int Rx, int Tx>
struct Whitened {
  Matrix<Real, Rx, Tx> channel;
  Hermitian<Real, Rx> noise;  ///< M^-1/2 R M^-1/2. Unset for IRC, where it is I.

  LTEMIMO_HOST_DEVICE void set(Receiver receiver, const Matrix<Real, Rx, Tx>& h, const Hermitian<Real, Rx>& r) {
    if (rejects_interference(receiver)) {
      channel = out_of_line<Real, (Rx * Tx > 16)>([&] { return whiten(r, h); });
      return;
    }
    Real scale[Rx];
    loop<1>(0, Rx, [&](int rx) { scale[rx] = Real{1.0F} / square_root(r.diagonal(rx)); });
    channel = make_matrix<Real, Rx, Tx>([&](int rx, int tx) { return h.at[rx][tx] * scale[rx]; });
    loop<Rx * Rx * Tx>(0, Rx * Rx, [&](int i) {
      noise.parts[i / Rx][i % Rx] = r.parts[i / Rx][i % Rx] * scale[i / Rx] * scale[i % Rx];
    });
  }

  /// `match` for the channel H W.
  template <int Layers>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Matched<Real, Layers> precoded(Receiver receiver,
                                                                   const Matrix<Real, Tx, Layers>& w) const {
    const auto filter = out_of_line<Real, (Rx * Tx * Layers > 64)>([&] { return adjoint(channel * w); });
    Matched<Real, Layers> matched{out_of_line<Real, (Layers * Layers * Rx > 64)>([&] { return outer(filter); }), {}};
    if (!rejects_interference(receiver))
      matched.noise = out_of_line<Real>([this, filter] { return sandwich(filter, noise); });
    return matched;
  }
};

template <class Real, int Layers>
struct LayerSinrs {
  Real linear[Layers];
};

template <class Real, int Layers>
LTEMIMO_HOST_DEVICE LayerSinrs<Real, Layers> sinrs_with_rejection(const Hermitian<Real, Layers>& g) {
  // 1 / [(I + G)^-1]_ll - 1. For two layers that is G_ll - |G_01|^2 / (1 + G_mm), where m is the other.
  LayerSinrs<Real, Layers> sinr;
  if constexpr (Layers > 2) {
    const Hermitian<Real, Layers> error = regularised_inverse(g);
    loop<1>(0, Layers, [&](int l) { sinr.linear[l] = Real{1.0F} / error.diagonal(l) - 1.0F; });
  } else {
    loop<1>(0, Layers, [&](int l) {
      sinr.linear[l] = g.diagonal(l);
      if constexpr (Layers == 2)
        sinr.linear[l] -= abs_squared(g.get(1, 0)) / (at_least(g.diagonal(1 - l), Real{0.0F}) + 1.0F);
    });
  }
  loop<1>(0, Layers, [&](int l) { sinr.linear[l] = at_least(sinr.linear[l], Real{0.0F}); });
  return sinr;
}

template <class Real, int Layers>
LTEMIMO_HOST_DEVICE LayerSinrs<Real, Layers> sinrs_without_rejection(Receiver receiver,
                                                                     const Matched<Real, Layers>& m) {
  // MMSE follows the matched filter with (I + G)^-1, which for one layer is only a scale.
  constexpr int cubed = Layers * Layers * Layers;
  Matched<Real, Layers> output = m;
  if (Layers > 1 && receiver != Receiver::mrc) {
    if (receiver == Receiver::zf) {
      // Zero forcing is MMSE's limit at no noise. Stopping at 60 dB keeps it defined where G is singular.
      const Real boost = at_least(Real{1e6F} / at_least(m.signal.trace(), Real{1e-9F}), Real{1.0F});
      output.signal *= boost;
      // There the filter amplifies the rounding of the noise too, which must not come out as less noise.
      output.noise.add_to_diagonal(m.noise.trace() * 0x1p-22F);
      output.noise *= boost * boost;
    }
    const Matrix<Real, Layers, Layers> equaliser = unpack(regularised_inverse(output.signal));
    output.noise = sandwich(equaliser, output.noise);
    // (I + G)^-1 G = I - (I + G)^-1. Only magnitudes matter below.
    loop<cubed>(0, Layers, [&](int row) {
      loop<cubed>(0, row + 1, [&](int col) {
        output.signal.set(row, col, broadcast<Real>({row == col ? 1.0F : 0.0F, 0}) - equaliser.at[row][col]);
      });
    });
  }
  LayerSinrs<Real, Layers> sinr;
  loop<cubed>(0, Layers, [&](int l) {
    Real impairment = at_least(output.noise.diagonal(l), Real{1e-30F});
    LTEMIMO_UNROLL
    for (int other = 0; other < Layers; ++other) {
      if (other != l) impairment += abs_squared(output.signal.get(l, other));
    }
    sinr.linear[l] = output.signal.diagonal(l) / impairment * output.signal.diagonal(l);
  });
  return sinr;
}

/// A layer that is not sent has an SINR of 0, and does not disturb the others.
template <class Real, int Layers>
LTEMIMO_HOST_DEVICE LayerSinrs<Real, Layers> layer_sinrs(Receiver receiver, const Matched<Real, Layers>& m) {
  if (rejects_interference(receiver))
    return out_of_line<Real, (Layers > 4)>([&] { return sinrs_with_rejection(m.signal); });
  return out_of_line<Real, (Layers > 1)>([=] { return sinrs_without_rejection(receiver, m); });
}

/// How much a receiver has to go on. 0 stands for perfect knowledge.
struct Estimation {
  float pilots;
  float covariance_samples;

  [[nodiscard]] LTEMIMO_HOST_DEVICE bool ideal() const { return pilots == 0 && covariance_samples == 0; }

  /// The factor on the power of H that costs as much as the errors do, for `antennas` rows and `layers` columns in use.
  template <class Real, int Rx, int Layers>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real efficiency(const Matrix<Real, Rx, Layers>& h, const Hermitian<Real, Rx>& r,
                                                    int antennas, int layers) const {
    // Of a filter from K samples of R on N antennas: (K - N + 2) / (K + 1). Reed, Mallett and Brennan, 1974.
    const float adaptive = covariance_samples == 0
                               ? 1
                               : (covariance_samples + static_cast<float>(2 - antennas)) / (covariance_samples + 1);
    if (pilots == 0) return Real{adaptive};
    // Of an MMSE estimate from n pilots at the SINR s of one layer at one antenna, with its error taken as noise:
    // n s / (1 + (n + L) s). Hassibi and Hochwald, 2003.
    Real sinr{0.0F};
    loop<Rx * Layers>(0, Rx * Layers,
                      [&](int i) { sinr += abs_squared(h.at[i / Layers][i % Layers]) / r.diagonal(i / Layers); });
    sinr *= Real{1 / static_cast<float>(antennas * layers)};
    return sinr * (adaptive * pilots) / (sinr * (pilots + static_cast<float>(layers)) + 1.0F);
  }
};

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

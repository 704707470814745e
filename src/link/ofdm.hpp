#pragma once

// A subframe's samples, TS 36.211 §6.12 and §5.6.

#include "core/complex.hpp"
#include "lte/carrier.hpp"

namespace ltemimo::chain {

inline constexpr double subcarrier_hz = 15e3;

struct Ofdm {
  int subcarriers;
  int fft;
  bool uplink;

  /// TS 36.104 Table E.5.1-1.
  [[nodiscard]] static Ofdm of(Direction direction, const Carrier& carrier) {
    const int prbs = carrier.prbs;
    return {prbs * subcarriers_per_prb,
            prbs == 6    ? 128
            : prbs == 15 ? 256
                         : prbs / 25 * 512,
            direction == Direction::uplink};
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE int samples() const { return 15 * fft; }
  [[nodiscard]] LTEMIMO_HOST_DEVICE int prefix(int symbol) const { return (symbol % 7 == 0 ? 10 : 9) * fft / 128; }
  /// Where a symbol starts, after its prefix.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int body(int symbol) const {
    return symbol * fft + (9 * (symbol + 1) + symbol / 7 + 1) * fft / 128;
  }

  /// The downlink leaves out the carrier's own frequency.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int bin(int subcarrier) const {
    const int offset = subcarrier - subcarriers / 2;
    return offset < 0 ? offset + fft : offset + (uplink ? 0 : 1);
  }
  /// From the carrier's, in subcarriers. The uplink straddles it.
  [[nodiscard]] double frequency(int subcarrier) const {
    const int offset = subcarrier - subcarriers / 2;
    return offset + (uplink ? 0.5 : offset < 0 ? 0 : 1);
  }
  /// What gives the uplink that half subcarrier, at sample `n` of a symbol's body.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> shift(const Real& n) const {
    return uplink ? phasor(n * (0.5F / static_cast<float>(fft))) : Complex<Real>{Real{1.0F}, Real{0.0F}};
  }

  /// Sample `n` of a symbol, from its inverse transform. The prefix has negative `n`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float> sample(const Complex<float>* transformed, int n) const {
    const Complex<float> value = transformed[n < 0 ? n + fft : n] * (1 / square_root(static_cast<float>(fft)));
    return uplink ? value * shift(static_cast<float>(n)) : value;
  }

  /// The reverse, for the forward transform: what is heard at sample `n` of a symbol's body.
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> prepared(const Complex<Real>& heard, const Real& n) const {
    return heard * conj(shift(n)) * Real{1 / square_root(static_cast<float>(fft))};
  }
};

/// In place, without scaling: `each` transforms for each of `*count` subframes.
struct Transform {
  Complex<float>* data;
  int length;
  int each;
  const int* count;
  int capacity;  ///< The most that `*count` can be. A GPU transforms so many.
  bool inverse;
};

}  // namespace ltemimo::chain

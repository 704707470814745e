#pragma once

#include "core/lanes.hpp"

namespace ltemimo {

/// A complex number in each lane. `Complex{}` is zero; without the braces it is uninitialised, as shared memory needs.
template <class Real>
struct alignas(2 * sizeof(float) > alignof(Real) ? 2 * sizeof(float) : alignof(Real)) Complex {
  Real re;
  Real im;

  friend LTEMIMO_HOST_DEVICE Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend LTEMIMO_HOST_DEVICE Complex operator-(const Complex& a, const Complex& b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend LTEMIMO_HOST_DEVICE Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend LTEMIMO_HOST_DEVICE Complex operator*(const Complex& a, const Real& b) { return {a.re * b, a.im * b}; }
};

template <class Real>
LTEMIMO_HOST_DEVICE Complex<Real> conj(const Complex<Real>& z) {
  return {z.re, -z.im};
}

template <class Real>
LTEMIMO_HOST_DEVICE Real abs_squared(const Complex<Real>& z) {
  return z.re * z.re + z.im * z.im;
}

/// sum += a b, in the order that makes four fused multiply-adds.
template <class Real>
LTEMIMO_HOST_DEVICE void add_product(Complex<Real>& sum, const Complex<Real>& a, const Complex<Real>& b) {
  sum.re = sum.re + a.re * b.re - a.im * b.im;
  sum.im = sum.im + a.re * b.im + a.im * b.re;
}

/// GCC copies a whole `Complex` of packs in halves of a register, which the next load then waits for.
template <class Real>
LTEMIMO_HOST_DEVICE void assign(Complex<Real>& to, const Complex<Real>& from) {
  to.re = from.re;
  to.im = from.im;
}

/// exp(j 2 pi turns)
template <class Real>
LTEMIMO_HOST_DEVICE Complex<Real> phasor(const Real& turns) {
  Complex<Real> z;
  sin_cos_turns(turns - nearest_integer(turns), z.im, z.re);
  return z;
}

/// The same of a fixed-point phase, which has no whole turns to take off.
template <class Words>
LTEMIMO_HOST_DEVICE auto fixed_phasor(const Words& phase) {
  Complex<decltype(to_turns(phase))> z;
#ifdef __CUDA_ARCH__
  __sincosf(to_signed(phase) * (two_pi * 0x1p-32F), &z.im, &z.re);  // The same, with one product for two.
#else
  sin_cos_turns(to_turns(phase), z.im, z.re);
#endif
  return z;
}

template <class Real>
LTEMIMO_HOST_DEVICE Complex<Real> broadcast(const Complex<float>& z) {
  return {Real{z.re}, Real{z.im}};
}

}  // namespace ltemimo

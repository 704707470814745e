#pragma once

// Small complex matrices, one in each lane, sized at compile time so that they live in registers.

#include <cstddef>

#include <type_traits>
#include "core/complex.hpp"

namespace ltemimo {

/// Whole matrices of floats are read and written 16 bytes at a time.
template <class Real>
constexpr std::size_t matrix_alignment(int reals) {
  if (sizeof(Real) != sizeof(float)) return alignof(Real);
  return sizeof(float) * (reals % 4 == 0 ? 4 : reals % 2 == 0 ? 2 : 1);
}

template <class Real, int Rows, int Cols>
struct alignas(matrix_alignment<Real>(2 * Rows * Cols)) Matrix {
  Complex<Real> at[Rows][Cols];
};

/// A Hermitian matrix in N^2 reals: the real parts on and below the diagonal, the imaginary parts mirrored above it.
template <class Real, int N>
struct alignas(matrix_alignment<Real>(N* N)) Hermitian {
  Real parts[N][N];

  [[nodiscard]] LTEMIMO_HOST_DEVICE const Real& diagonal(int i) const { return parts[i][i]; }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<Real> get(int row, int col) const {
    if (row == col) return {parts[row][row], Real{0.0F}};
    if (row > col) return {parts[row][col], parts[col][row]};
    return {parts[col][row], -parts[row][col]};
  }

  /// For `row` >= `col`.
  LTEMIMO_HOST_DEVICE void set(int row, int col, const Complex<Real>& value) {
    parts[col][row] = value.im;
    parts[row][col] = value.re;
  }

  LTEMIMO_HOST_DEVICE void add_to_diagonal(const Real& value) {
    LTEMIMO_UNROLL
    for (int i = 0; i < N; ++i) parts[i][i] += value;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real trace() const {
    Real sum = diagonal(0);
    LTEMIMO_UNROLL
    for (int i = 1; i < N; ++i) sum += diagonal(i);
    return sum;
  }

  LTEMIMO_HOST_DEVICE Hermitian& operator*=(const Real& factor) {
    LTEMIMO_UNROLL
    for (int i = 0; i < N * N; ++i) parts[i / N][i % N] *= factor;
    return *this;
  }

  LTEMIMO_HOST_DEVICE Hermitian& operator+=(const Hermitian& other) {
    LTEMIMO_UNROLL
    for (int i = 0; i < N * N; ++i) parts[i / N][i % N] += other.parts[i / N][i % N];
    return *this;
  }
};

/// How to hold a matrix that lies in memory. A CUDA thread loads a copy 16 bytes at a time, and would load the entries
/// of a reference one by one. A CPU would write a copy to its stack.
template <class Real, class Stored>
using Loaded = std::conditional_t<Lanes<Real>::count == 1, const Stored, const Stored&>;

inline constexpr int never_unrolled = 65;

/// `body(i)` for `begin` <= i < `end`, in an operation of about `Products` complex products. It unrolls up to those of
/// two 4 x 4 matrices. Larger ones would not fit the registers, and take minutes to compile.
template <int Products, class Body>
LTEMIMO_HOST_DEVICE void loop(int begin, int end, const Body& body) {
  if constexpr (Products < never_unrolled) {  // NOLINT(bugprone-branch-clone): the pragmas differ.
    LTEMIMO_UNROLL
    for (int i = begin; i < end; ++i) body(i);
  } else {
    LTEMIMO_ROLLED
    for (int i = begin; i < end; ++i) body(i);
  }
}

/// The matrix whose entries are `entry(row, col)`, which takes `Products` complex products.
template <class Real, int Rows, int Cols, int Products = 1, class Entry>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> make_matrix(const Entry& entry) {
  Matrix<Real, Rows, Cols> m;
  loop<Rows * Cols*(Rows * Cols > 32 ? 2 : 1) * Products>(0, Rows, [&](int row) {
    loop<Cols * Products * 2>(0, Cols, [&](int col) { m.at[row][col] = entry(row, col); });
  });
  return m;
}

template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> broadcast(const Matrix<float, Rows, Cols>& a) {
  return make_matrix<Real, Rows, Cols>([&](int row, int col) { return broadcast<Real>(a.at[row][col]); });
}

/// The sum over k < N of `left(k) right(k)`.
template <int N, class Left, class Right>
LTEMIMO_HOST_DEVICE auto dot(const Left& left, const Right& right) {
  auto sum = left(0) * right(0);
  LTEMIMO_UNROLL
  for (int k = 1; k < N; ++k) add_product(sum, left(k), right(k));
  return sum;
}

template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Cols, Rows> adjoint(const Matrix<Real, Rows, Cols>& a) {
  return make_matrix<Real, Cols, Rows>([&](int row, int col) { return conj(a.at[col][row]); });
}

template <class Real, int N>
LTEMIMO_HOST_DEVICE Matrix<Real, N, N> unpack(const Hermitian<Real, N>& h) {
  return make_matrix<Real, N, N>([&](int row, int col) { return h.get(row, col); });
}

template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> operator+(const Matrix<Real, Rows, Cols>& a,
                                                       const Matrix<Real, Rows, Cols>& b) {
  return make_matrix<Real, Rows, Cols>([&](int row, int col) { return a.at[row][col] + b.at[row][col]; });
}

template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> operator-(const Matrix<Real, Rows, Cols>& a,
                                                       const Matrix<Real, Rows, Cols>& b) {
  return make_matrix<Real, Rows, Cols>([&](int row, int col) { return a.at[row][col] - b.at[row][col]; });
}

template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> operator*(const Matrix<Real, Rows, Cols>& a, const Real& factor) {
  return make_matrix<Real, Rows, Cols>([&](int row, int col) { return a.at[row][col] * factor; });
}

template <class Real, int Rows, int Inner, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols> operator*(const Matrix<Real, Rows, Inner>& a,
                                                       const Matrix<Real, Inner, Cols>& b) {
  return make_matrix<Real, Rows, Cols, Inner>([&](int row, int col) {
    return dot<Inner>([&](int k) { return a.at[row][k]; }, [&](int k) { return b.at[k][col]; });
  });
}

/// For `loop`. Only half of the entries are computed, which lets eight ports with two layers unroll.
LTEMIMO_HOST_DEVICE constexpr int hermitian_products(int rows, int cols) {
  return rows * rows * cols / (cols <= 2 ? 2 : 1);
}

/// A B^H, where the caller knows it to be Hermitian.
template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Hermitian<Real, Rows> hermitian_product(const Matrix<Real, Rows, Cols>& a,
                                                            const Matrix<Real, Rows, Cols>& b) {
  Hermitian<Real, Rows> h;
  constexpr int products = hermitian_products(Rows, Cols);
  loop<products>(0, Rows, [&](int row) {
    loop<products>(0, row + 1, [&](int col) {
      h.set(row, col, dot<Cols>([&](int k) { return a.at[row][k]; }, [&](int k) { return conj(b.at[col][k]); }));
    });
  });
  return h;
}

/// A A^H
template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE Hermitian<Real, Rows> outer(const Matrix<Real, Rows, Cols>& a) {
  return hermitian_product(a, a);
}

/// A M A^H
template <class Real, int Rows, int N>
LTEMIMO_HOST_DEVICE Hermitian<Real, Rows> sandwich(const Matrix<Real, Rows, N>& a, const Hermitian<Real, N>& m) {
  return hermitian_product(a * unpack(m), a);
}

/// sum += A B^H, where the caller knows it to be Hermitian.
template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE void add_hermitian_product(Hermitian<Real, Rows>& sum, const Matrix<Real, Rows, Cols>& a,
                                               const Matrix<Real, Rows, Cols>& b) {
  constexpr int products = hermitian_products(Rows, Cols);
  loop<products>(0, Rows, [&](int row) {
    loop<products>(0, row + 1, [&](int col) {
      Complex<Real> entry = sum.get(row, col);
      LTEMIMO_UNROLL
      for (int k = 0; k < Cols; ++k) add_product(entry, a.at[row][k], conj(b.at[col][k]));
      sum.set(row, col, entry);
    });
  });
}

/// sum += weight A A^H
template <class Real, int Rows, int Cols>
LTEMIMO_HOST_DEVICE void add_outer(Hermitian<Real, Rows>& sum, const Matrix<Real, Rows, Cols>& a, const Real& weight) {
  const Hermitian<Real, Rows> product = outer(a);
  LTEMIMO_UNROLL
  for (int i = 0; i < Rows * Rows; ++i) sum.parts[i / Rows][i % Rows] += product.parts[i / Rows][i % Rows] * weight;
}

/// sum += A M A^H
template <class Real, int Rows, int N>
LTEMIMO_HOST_DEVICE void add_sandwich(Hermitian<Real, Rows>& sum, const Matrix<Real, Rows, N>& a,
                                      const Hermitian<Real, N>& m) {
  if constexpr (N == 1) {
    add_hermitian_product(sum, a * m.diagonal(0), a);
  } else {
    // M is U + U^H for a triangular U, which takes half the products: A M A^H = T A^H + A T^H, where T = A U.
    constexpr int products = Rows * Rows * N;
    Hermitian<Real, Rows> own{};
    loop<products>(0, N, [&](int k) {
      Complex<Real> t[Rows];
      const Real half = m.diagonal(k) * 0.5F;
      LTEMIMO_UNROLL
      for (int row = 0; row < Rows; ++row) t[row] = a.at[row][k] * half;
      loop<products>(0, k, [&](int l) {
        LTEMIMO_UNROLL
        for (int row = 0; row < Rows; ++row) add_product(t[row], a.at[row][l], m.get(l, k));
      });
      loop<products>(0, Rows, [&](int row) {
        own.parts[row][row] = own.parts[row][row] + t[row].re * a.at[row][k].re + t[row].im * a.at[row][k].im;
        loop<products>(0, row, [&](int col) {
          Complex<Real> entry = sum.get(row, col);
          Complex<Real> other = own.get(row, col);
          add_product(entry, t[row], conj(a.at[col][k]));
          add_product(other, a.at[row][k], conj(t[col]));
          sum.set(row, col, entry);
          own.set(row, col, other);
        });
      });
    });
    LTEMIMO_UNROLL
    for (int i = 0; i < Rows * Rows; ++i)
      sum.parts[i / Rows][i % Rows] += own.parts[i / Rows][i % Rows] * (i / Rows == i % Rows ? 2.0F : 1.0F);
  }
}

/// L^-1 A, where M = L L^H is the Cholesky factorisation, for M - I positive semidefinite.
/// Every pivot of such a matrix is at least 1. Holding it there keeps the result finite when rounding would not.
template <class Real, int N, int Cols>
LTEMIMO_HOST_DEVICE Matrix<Real, N, Cols> whiten(Hermitian<Real, N> m, Matrix<Real, N, Cols> a) {
  constexpr int products = N * N * Cols;
  loop<products>(0, N, [&](int k) {
    const Real inverse_pivot = Real{1.0F} / at_least(m.diagonal(k), Real{1.0F});
    loop<products>(k + 1, N, [&](int row) {
      const Complex<Real> factor = m.get(row, k) * -inverse_pivot;
      loop<products>(k + 1, row + 1, [&](int col) { m.set(row, col, m.get(row, col) + factor * m.get(k, col)); });
      LTEMIMO_UNROLL
      for (int col = 0; col < Cols; ++col) add_product(a.at[row][col], factor, a.at[k][col]);
    });
    const Real scale = square_root(inverse_pivot);
    LTEMIMO_UNROLL
    for (int col = 0; col < Cols; ++col) a.at[k][col] = a.at[k][col] * scale;
  });
  return a;
}

/// (I + G)^-1, for G positive semidefinite.
template <class Real, int N>
LTEMIMO_HOST_DEVICE Hermitian<Real, N> regularised_inverse(Hermitian<Real, N> g) {
  g.add_to_diagonal(Real{1.0F});
  const auto identity = make_matrix<Real, N, N>([](int row, int col) {
    return Complex<Real>{Real{row == col ? 1.0F : 0.0F}, Real{0.0F}};
  });
  return outer(adjoint(whiten(g, identity)));
}

}  // namespace ltemimo

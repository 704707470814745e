#pragma once

#include "core/portable_math.hpp"
#include "phy/job.hpp"

// GCC 12 fuses the products of complex numbers even under -ffp-contract=off, and would then round otherwise than a GPU.
// Out of line they are not built for AVX2, and have no such instruction.
#ifdef __CUDACC__
#define LTEMIMO_UNFUSED LTEMIMO_HOST_DEVICE
#else
#define LTEMIMO_UNFUSED __attribute__((noinline))
#endif

namespace ltemimo {

/// Regularised zero forcing for the users of one subband, from the precoders V that they have reported and the SINRs s
/// that each has alone: W = V (V^H V + a I)^-1, with a = K / mean(s) for K users (Peel, Hochwald and Swindlehurst,
/// 2005). Each column then gets 1 / K of the power.
class ZeroForcing {
 public:
  /// `direction_of(k)` is a column of unit length that outlives this, and `sinr_of(k)` is linear.
  template <class DirectionOf, class SinrOf>
  LTEMIMO_UNFUSED ZeroForcing(int users, int ports, const DirectionOf& direction_of, const SinrOf& sinr_of)
      : users_{users} {
    float sum = 0;
    LTEMIMO_UNROLL
    for (int k = 0; k < most; ++k) {
      sum += alone_[k] = k < users ? sinr_of(k) : 0;
      directions_[k] = k < users ? &direction_of(k) : nullptr;
    }
    const float inverse_a = sum / static_cast<float>(users * users);
    // Port by port, so that a GPU has the loads of all users under way at once.
    LTEMIMO_ROLLED
    for (int port = 0; port < ports; ++port) {
      const auto weights = weights_at(port);
      LTEMIMO_UNROLL
      for (int k = 0; k < most; ++k) {
        LTEMIMO_UNROLL
        for (int j = 0; j < k; ++j) {
          if (k < users) e_[k][j] = e_[k][j] + conj(weights[k]) * weights[j];
        }
      }
    }
    LTEMIMO_UNROLL
    for (int k = 0; k < most; ++k) {
      e_[k][k] = {1 + (k < users ? inverse_a : 0), 0};
      LTEMIMO_UNROLL
      for (int j = 0; j < k; ++j) {
        e_[k][j] = e_[k][j] * inverse_a;
        e_[j][k] = conj(e_[k][j]);
      }
    }
    invert();
    // With E = (I + V^H V / a)^-1, W is V E / a, V^H W is I - E, and W^H W is (E - E^2) / a.
    LTEMIMO_UNROLL
    for (int j = 0; j < most; ++j) {
      float squared = e_[j][j].re;
      LTEMIMO_UNROLL
      for (const auto& row : e_) squared -= abs_squared(row[j]);
      power_[j] = j < users ? 1 / (at_least(squared * inverse_a, 1e-12F) * static_cast<float>(users)) : 0;
    }
    inverse_a_ = inverse_a;
  }

  /// Calls `use(k, sinr)` with what each can expect. Its true channel lies beside its precoder, and so hears
  /// `unseen_leak` of the power that goes to the others.
  template <class Use>
  LTEMIMO_HOST_DEVICE void for_each_sinr(const Use& use) const {
    // What 8 beams lose on four half-spaced ports, (4^2 - 1) / 12 x (pi / 8)^2 / 3, for a user between two of them.
    constexpr float unseen_leak = 0.064F;
    LTEMIMO_UNROLL
    for (int k = 0; k < most; ++k) {
      float leak = unseen_leak * static_cast<float>(users_ - 1) / static_cast<float>(users_);
      LTEMIMO_UNROLL
      for (int j = 0; j < most; ++j) leak += j == k ? 0 : abs_squared(e_[k][j]) * power_[j];
      const float gain = 1 - e_[k][k].re;
      if (k < users_) use(k, alone_[k] * gain * gain * power_[k] / (1 + alone_[k] * leak));
    }
  }

  LTEMIMO_UNFUSED void write_precoders(PrecoderColumn* precoders) const {
    LTEMIMO_ROLLED
    for (int port = 0; port < max_ports; ++port) {
      const auto weights = weights_at(port);
      LTEMIMO_UNROLL
      for (int j = 0; j < most; ++j) {
        Complex<float> weight{0, 0};
        LTEMIMO_UNROLL
        for (int k = 0; k < most; ++k) {
          if (k < users_) weight = weight + weights[k] * e_[k][j];
        }
        precoders[j].at[port] = weight * (inverse_a_ * square_root(power_[j]));
      }
    }
  }

 private:
  static constexpr int most = max_group_users;

  [[nodiscard]] LTEMIMO_HOST_DEVICE std::array<Complex<float>, most> weights_at(int port) const {
    std::array<Complex<float>, most> weights{};
    LTEMIMO_UNROLL
    for (int k = 0; k < most; ++k) {
      if (k < users_) weights[k] = directions_[k]->at[port];
    }
    return weights;
  }

  /// By Gauss and Jordan, in place. It is positive definite, so it needs no pivots.
  LTEMIMO_HOST_DEVICE void invert() {
    LTEMIMO_UNROLL
    for (int pivot = 0; pivot < most; ++pivot) {
      if (pivot >= users_) continue;
      const float scale = 1 / e_[pivot][pivot].re;
      e_[pivot][pivot] = {1, 0};
      LTEMIMO_UNROLL
      for (Complex<float>& entry : e_[pivot]) entry = entry * scale;
      LTEMIMO_UNROLL
      for (int row = 0; row < most; ++row) {
        if (row == pivot) continue;
        const Complex<float> factor = e_[row][pivot];
        e_[row][pivot] = {0, 0};
        LTEMIMO_UNROLL
        for (int column = 0; column < most; ++column) e_[row][column] = e_[row][column] - factor * e_[pivot][column];
      }
    }
  }

  int users_;
  const PrecoderColumn* directions_[most]{};
  float inverse_a_ = 0;
  float alone_[most]{};
  float power_[most]{};  // The square of the factor that gives each column of W its share.
  Complex<float> e_[most][most]{};
};

}  // namespace ltemimo

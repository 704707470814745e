#pragma once

// From mutual information to block errors. docs/models.md derives the model.

#include <array>

#include "lte/block_rules.hpp"

namespace ltemimo {

/// A transport block as it is sent in one TTI.
struct BlockFormat {
  int bits = 0;
  int bits_per_symbol = 2;
  int coded_bits = 0;
  int soft_bits = unlimited_bits;  ///< That the receiver can store.
};

/// For one codeword of `layers` layers, on `prbs` PRBs that hold `elements` resource elements.
[[nodiscard]] BlockFormat block_format(const BlockRules& rules, int mcs, int layers, int prbs, int elements);

/// What a receiver has gathered of one transport block, by incremental redundancy.
class SoftBuffer {
 public:
  /// `information` is the mean for each coded bit of this transmission.
  void combine(const BlockFormat& format, float information) {
    format_ = {format.bits, format.bits_per_symbol, format_.coded_bits + format.coded_bits, format.soft_bits};
    information_bits_ += information * static_cast<float>(format.coded_bits);
  }

  /// That at least one of its code blocks fails.
  [[nodiscard]] double error_probability() const;

 private:
  BlockFormat format_;
  float information_bits_ = 0;
};

/// Of a first transmission.
[[nodiscard]] double error_probability(const BlockFormat& format, float information);

/// The information for each coded bit at which a first transmission fails with probability `target`.
/// It is above 1 if nothing is enough.
[[nodiscard]] float required_information(const BlockFormat& format, double target);

/// [CQI]: the least information for each coded bit at which it is reported.
[[nodiscard]] std::array<float, max_cqi + 1> cqi_thresholds(const CqiTable& table);

}  // namespace ltemimo

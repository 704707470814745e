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

[[nodiscard]] constexpr int coded_bits(const Mcs& mcs, int layers, int elements) {
  return elements * layers * mcs.bits_per_symbol;
}

/// For one codeword of `layers` layers, on `prbs` PRBs that hold `elements` resource elements.
[[nodiscard]] BlockFormat block_format(const BlockRules& rules, int mcs, int layers, int prbs, int elements);

/// How the errors of one format fall with the information for each coded bit.
class BlerCurve {
 public:
  explicit BlerCurve(const BlockFormat& format);

  /// That at least one of its code blocks fails.
  [[nodiscard]] double error_probability(float information) const;

  /// Whether `error_probability(information) < bound`, which a table nearly always tells at less cost.
  [[nodiscard]] bool errs_less_than(double bound, float information) const;

  /// From this information on it never fails; above 1 if none is enough. It may be 0.001 more than the least.
  [[nodiscard]] float sure_information() const;

 private:
  /// One code block fails with probability Q(score).
  [[nodiscard]] float score(float information) const;
  [[nodiscard]] double error_probability_at(float score) const;

  int code_blocks_ = 0;  // 0 if the code rate is too high to try.
  float rate_ = 0;
  float mother_rate_ = 0;
  float root_bits_ = 0;
  float gap_ = 0;
  float spread_ = 0;
};

/// The sums over a block's transmissions.
struct Received {
  int coded_bits = 0;
  float information_bits = 0;

  /// `information` is the mean for each coded bit of this transmission.
  void add(int more_coded_bits, float information) {
    coded_bits += more_coded_bits;
    information_bits += information * static_cast<float>(more_coded_bits);
  }

  /// The mean for each coded bit.
  [[nodiscard]] float information() const { return information_bits / static_cast<float>(coded_bits); }

  /// The transmissions as one.
  [[nodiscard]] BlockFormat joined(BlockFormat format) const {
    format.coded_bits = coded_bits;
    return format;
  }
};

/// What a receiver has gathered of one transport block, by incremental redundancy.
class SoftBuffer {
 public:
  /// `information` is the mean for each coded bit of this transmission.
  void combine(const BlockFormat& format, float information) {
    format_ = format;
    received_.add(format.coded_bits, information);
  }

  /// That at least one of its code blocks fails.
  [[nodiscard]] double error_probability() const {
    return BlerCurve{received_.joined(format_)}.error_probability(received_.information());
  }

 private:
  BlockFormat format_;
  Received received_;
};

/// Of a first transmission.
[[nodiscard]] double error_probability(const BlockFormat& format, float information);

/// The information for each coded bit at which a first transmission fails with probability `target`.
/// It is above 1 if nothing is enough.
[[nodiscard]] float required_information(const BlockFormat& format, double target);

/// [CQI]: the least information for each coded bit at which it is reported.
[[nodiscard]] std::array<float, max_cqi + 1> cqi_thresholds(const CqiTable& table);

}  // namespace ltemimo

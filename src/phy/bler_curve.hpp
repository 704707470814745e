#pragma once

// From mutual information to block errors, on either back end. docs/models.md derives the model.

#include <algorithm>
#include <limits>

#include "core/portable_math.hpp"
#include "core/units.hpp"
#include "lte/block_rules.hpp"
#include "lte/transport_block.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {

/// A transport block as it is sent in one TTI.
struct BlockFormat {
  int bits = 0;
  int bits_per_symbol = 2;
  int coded_bits = 0;
  int soft_bits = unlimited_bits;  ///< That the receiver can store.
};

/// A code block of K bits fails with probability Q((margin - gap) sqrt(K) / spread).
struct DecoderFit {
  float gap;
  float spread;

  [[nodiscard]] constexpr DecoderFit towards(const DecoderFit& other, float weight) const {
    return {gap + weight * (other.gap - gap), spread + weight * (other.spread - spread)};
  }
};

/// The curves that `ltemimo curves` measures with the bit-true chain, and the tables that go with them.
struct BlerTables {
  /// Below the turbo code's own rate, bits are repeated.
  static constexpr float turbo_rate = 1.0F / 3;
  /// Beyond this score, the tail is below the resolution of a draw.
  static constexpr int sure_score = 7;
  static constexpr int steps_per_score = 8;
  static constexpr int middle_step = sure_score * steps_per_score;

  /// Rising values, between which the curves are interpolated.
  struct Axis {
    static constexpr int capacity = 16;
    alignas(16) float values[capacity];
    int size;

    struct Place {
      int below;
      float weight;
    };
    [[nodiscard]] LTEMIMO_HOST_DEVICE Place locate(float value) const {
      int below = 0;
      LTEMIMO_UNROLL
      for (int i = 1; i < capacity - 1; ++i)
        below += static_cast<int>(i < size - 1) & static_cast<int>(values[i] < value);
      return {below, at_most(at_least((value - values[below]) / (values[below + 1] - values[below]), 0), 1)};
    }
  };

  InformationTable information;
  Axis rates;
  Axis lengths;
  DecoderFit fits[modulation_count * Axis::capacity * Axis::capacity];  ///< [modulation][length][rate]
  float least_gap;                                                      ///< Of those.
  // The standard normal distribution at even steps.
  double tails[2 * middle_step + 2];
  double densities[2 * middle_step + 2];

  /// A short block's loss goes with 1 / sqrt(K). This rises with K.
  [[nodiscard]] static constexpr float length_scale(float root_bits) { return -1 / root_bits; }

  /// How far the information exceeds the code rate, as a difference of logits.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float margin(float per_bit, float rate, float mother_rate = turbo_rate) const {
    // The SNRs of repeated bits add.
    if (rate < mother_rate) {
      per_bit = information.at_log2(information.log2_sinr_for(0, per_bit) + portable_log2(mother_rate / rate)).of[0];
      rate = mother_rate;
    }
    per_bit = at_most(at_least(per_bit, 1e-9F), 1 - 1e-7F);
    return ln_2 * portable_log2(per_bit * (1 - rate) / ((1 - per_bit) * rate));
  }

  /// Interpolated between the curves, and held beyond them.
  [[nodiscard]] LTEMIMO_HOST_DEVICE DecoderFit fit(int bits_per_symbol, float root_bits, float rate) const {
    const Axis::Place by_rate = rates.locate(rate);
    const Axis::Place by_length = lengths.locate(length_scale(root_bits));
    const DecoderFit* shorter =
        &fits[(modulation_index(bits_per_symbol) * lengths.size + by_length.below) * rates.size + by_rate.below];
    const DecoderFit* longer = shorter + rates.size;
    return shorter[0]
        .towards(shorter[1], by_rate.weight)
        .towards(longer[0].towards(longer[1], by_rate.weight), by_length.weight);
  }

  /// For a score within `sure_score`, like the next.
  [[nodiscard]] static constexpr int step_below(float score) {
    return static_cast<int>(static_cast<double>(score) * steps_per_score + middle_step);
  }

  /// Q(x + h) = Q(x) + phi(x) times the sum of He_n(x) (-h)^(n + 1) / (n + 1)!, over the Hermite polynomials.
  [[nodiscard]] LTEMIMO_HOST_DEVICE double tail(float score) const {
    const int step = step_below(score);
    const double x = static_cast<double>(step - middle_step) / steps_per_score;
    double sum = 0;
    double power = 1;
    double hermite = 1;
    double earlier = 0;
    LTEMIMO_UNROLL
    for (int n = 0; n < 12; ++n) {
      power *= (x - score) * (1.0 / (n + 1));
      sum += hermite * power;
      const double next = x * hermite - n * earlier;
      earlier = hermite;
      hermite = next;
    }
    return tails[step] + densities[step] * sum;
  }
};

/// How the errors of one format fall with the information for each coded bit.
class BlerCurve {
 public:
  LTEMIMO_HOST_DEVICE BlerCurve(const BlerTables& tables, const BlockFormat& format) {
    const Segmentation code = segment(format.bits);
    if (code.total_bits > max_code_rate * format.coded_bits || code.total_bits >= format.soft_bits) return;
    const auto total_bits = static_cast<float>(code.total_bits);
    // What the soft buffer cannot hold is as good as repeated.
    const float stored_rate = total_bits / static_cast<float>(format.soft_bits);
    code_blocks_ = code.blocks;
    rate_ = total_bits / static_cast<float>(format.coded_bits);
    mother_rate_ = at_least(stored_rate, BlerTables::turbo_rate);
    root_bits_ = square_root(total_bits / static_cast<float>(code.blocks));
    fit_ = tables.fit(format.bits_per_symbol, root_bits_, at_least(rate_, stored_rate));
  }

  /// One code block fails with probability Q(score).
  [[nodiscard]] LTEMIMO_HOST_DEVICE float score(const BlerTables& tables, float information) const {
    if (code_blocks_ == 0) return -std::numeric_limits<float>::infinity();
    return (tables.margin(information, rate_, mother_rate_) - fit_.gap) * root_bits_ / fit_.spread;
  }

  /// That at least one of its code blocks fails.
  [[nodiscard]] LTEMIMO_HOST_DEVICE double error_probability(const BlerTables& tables, float information) const {
    return error_probability_at(tables, score(tables, information));
  }

  /// Whether `error_probability(information) < bound`, which a table nearly always tells at less cost.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool errs_less_than(const BlerTables& tables, double bound,
                                                        float information) const {
    const float z = score(tables, information);
    if (z >= -BlerTables::sure_score) {
      // Of n code blocks that each fail with probability q, one does with at most n q and at least n q / (1 + n q).
      const int step = BlerTables::step_below(at_most(z, BlerTables::sure_score));
      if (code_blocks_ * tables.tails[step] < bound) return true;
      const double least = tables.tails[step + 1];
      const double odds = code_blocks_ * least;
      if (z <= BlerTables::sure_score && (least >= bound || odds >= bound * (1 + odds))) return false;
    }
    return error_probability_at(tables, z) < bound;
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE double error_probability_at(const BlerTables& tables, float score) const {
    if (magnitude(score) > BlerTables::sure_score) return score > 0 ? 0 : 1;
    const double one_fails = tables.tail(score);
    double any_fails = 0;
    for (int block = 0; block < code_blocks_; ++block) any_fails += (1 - any_fails) * one_fails;
    return any_fails;
  }

  int code_blocks_ = 0;  // 0 if the code rate is too high to try.
  float rate_ = 0;
  float mother_rate_ = 0;
  float root_bits_ = 0;
  DecoderFit fit_{};
};

}  // namespace ltemimo

#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "lte/block_rules.hpp"
#include "phy/error_model.hpp"

namespace ltemimo {

/// Picks the largest transport block that is expected to meet the BLER target. It is a view of `McsTables`.
class McsSelector {
 public:
  /// Up to `ceiling`; MCS 0 if none is expected to.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int select(int layers, int prbs, int elements, const PerModulation& information,
                                               int ceiling) const {
    const auto highest = [](McsSet set) { return static_cast<int>(std::bit_width(set | 1U)) - 1; };
    // Where the modulation changes, two schemes carry the same block, and the lower one is safer.
    const auto safer_twin = [&](McsSet set) { return (twins_ & set << 1) >> highest(set) & 1U; };
    McsSet set = within_reach(layers, prbs, information) & ((2U << ceiling) - 1);
    if (elements == prbs * elements_per_prb_) return highest(set) - static_cast<int>(safer_twin(set));
    // Fewer elements can only put schemes out of reach.
    const auto meets_target = [&](int mcs) {
      const Mcs& scheme = rules_.mcs[mcs];
      const int coded = coded_bits(scheme, layers, elements);
      const float available = information.at(modulation_index(scheme.bits_per_symbol));
      return !is_hopeless(block_bits(mcs, layers, prbs), coded, available) &&
             errs_less_than(target_, mcs, layers, prbs, coded, available);
    };
    while (highest(set) > 0 && !meets_target(highest(set))) set ^= 1U << highest(set);
    return safer_twin(set) != 0 && meets_target(highest(set) - 1) ? highest(set) - 1 : highest(set);
  }

  /// The size of the block that `select` would give in an ordinary subframe. Below MCS 0 it falls with the information.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float expected_bits(int layers, int prbs, const PerModulation& information) const {
    const int mcs = select(layers, prbs, prbs * elements_per_prb_, information, max_mcs_);
    const float lowest = required(layers, prbs)->of[0];
    return static_cast<float>(block_bits(mcs, layers, prbs)) * at_most(information.of[0] / lowest, 1);
  }

  /// The highest MCS that the settings allow and, under a category, that has a legal code rate and at most `most_bits`.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int ceiling(int layers, int prbs, int elements, int most_bits) const {
    if (rules_.bits_per_tti == unlimited_bits) return max_mcs_;
    const auto allowed = [&](int mcs) {
      return block_bits(mcs, layers, prbs) <= most_bits &&
             errs_less_than(1, mcs, layers, prbs, coded_bits(rules_.mcs[mcs], layers, elements), 1);
    };
    int mcs = max_mcs_;
    while (mcs > 0 && !allowed(mcs)) --mcs;
    return mcs;
  }

  /// The size that `block_format` gives.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int block_bits(int mcs, int layers, int prbs) const {
    return schemes_[row(layers, prbs) * mcs_count + mcs].bits;
  }

  /// Whether a block of this MCS and size decodes from what has been received: whether `draw()`, from 0 to 1, exceeds
  /// its error probability. Most blocks are sure to, and need no draw.
  template <class Draw>
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool decodes(int mcs, int layers, int prbs, Received received,
                                                 const Draw& draw) const {
    const int found = find(mcs, layers, prbs, received.coded_bits);
    const float information = received.information();
    return (found >= 0 && information >= schemes_[found].sure_information) ||
           errs_less_than(draw(), mcs, layers, prbs, received.coded_bits, information);
  }

 private:
  friend class McsTables;

  /// One MCS on some layers and PRBs.
  struct Scheme {
    int bits;
    int coded_bits;
    float sure_information;  // From this on, it never fails.
  };
  /// Bit n stands for MCS n.
  using McsSet = std::uint32_t;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int row(int layers, int prbs) const {
    return (prbs - 1) * max_layers_ + layers - 1;
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE const PerModulation* required(int layers, int prbs) const {
    return required_ + std::ptrdiff_t{row(layers, prbs)} * rungs_;
  }

  /// Those that meet the target in an ordinary subframe. Trying them all costs less than a search's mispredictions.
  [[nodiscard]] LTEMIMO_HOST_DEVICE McsSet within_reach(int layers, int prbs, const PerModulation& information) const {
    const PerModulation* rungs = required(layers, prbs);
    McsSet reached[modulation_count]{};
    for (int first = 0; first < rungs_; first += rungs_at_once) {
      LTEMIMO_UNROLL
      for (int rung = 0; rung < rungs_at_once; ++rung) {
        const PerModulation least = rungs[first + rung];
        LTEMIMO_UNROLL
        for (int m = 0; m < modulation_count; ++m)
          reached[m] |= information.of[m] >= least.of[m] ? 1U << rung << first : 0;
      }
    }
    return reached[0] | reached[1] << first_mcs_[1] | reached[2] << first_mcs_[2] | reached[3] << first_mcs_[3];
  }

  /// Whether its margin is below every decoder's gap, so that it fails more often than not. That is quick to tell.
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_hopeless(int bits, int coded_bits, float information) const {
    const auto carried = static_cast<float>(bits);
    const auto spare = static_cast<float>(coded_bits - bits);
    return spare < 2 * carried && rules_.soft_bits >= coded_bits &&
           information * spare < hopeless_odds_ * (1 - information) * carried;
  }

  /// Its index in the tables, or -1 if they do not have this format.
  [[nodiscard]] LTEMIMO_HOST_DEVICE int find(int mcs, int layers, int prbs, int coded_bits) const {
    int found = -1;
    LTEMIMO_UNROLL
    for (int page = most_pages - 1; page >= 0; --page) {
      const int i = std::min(page, pages_ - 1) * page_size_ + row(layers, prbs) * mcs_count + mcs;
      found = coded_bits == schemes_[i].coded_bits ? i : found;
    }
    return found;
  }

  [[nodiscard]] LTEMIMO_NEVER_INLINE bool errs_less_than(double bound, int mcs, int layers, int prbs, int coded_bits,
                                                         float information) const {
    const int found = find(mcs, layers, prbs, coded_bits);
    const BlerCurve curve =
        found >= 0
            ? curves_[found]
            : BlerCurve{*bler_,
                        {block_bits(mcs, layers, prbs), rules_.mcs[mcs].bits_per_symbol, coded_bits, rules_.soft_bits}};
    return curve.errs_less_than(*bler_, bound, information);
  }

  BlockRules rules_{Direction::downlink};
  int max_mcs_ = 0;
  double target_ = 0;
  float hopeless_odds_ = 0;  // exp(the least gap); 0 if even that would meet the target.
  int elements_per_prb_ = 0;
  int max_layers_ = 0;
  McsSet twins_ = 0;  // Those that carry the same block as the one below.
  // Rung n has the nth scheme of each modulation, so that one comparison tries all four.
  static constexpr int rungs_at_once = 12;
  int rungs_ = 0;  // A multiple of that.
  std::array<int, modulation_count> first_mcs_{};
  // The pages are an ordinary subframe, two of them combined, and in the uplink one with a sounding.
  static constexpr int most_pages = 3;
  int pages_ = 0;
  int page_size_ = 0;

  const BlerTables* bler_ = nullptr;
  const Scheme* schemes_ = nullptr;          // [page][row][MCS]
  const BlerCurve* curves_ = nullptr;        // Beside those.
  const PerModulation* required_ = nullptr;  // [row][rung]: the information that meets the target.
};

}  // namespace ltemimo

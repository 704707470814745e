#pragma once

#include <ltemimo/scenario.hpp>
#include <vector>

#include "lte/carrier.hpp"
#include "phy/error_model.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo {

/// Picks the largest transport block that is expected to meet the BLER target.
class McsSelector {
 public:
  /// No grant has more than `elements_per_prb` resource elements in a PRB, and no codeword more than `max_layers`.
  McsSelector(Direction direction, const BlockRules& rules, const DirectionSettings& settings, int carrier_prbs,
              int elements_per_prb, int max_layers);

  /// Up to `ceiling`; MCS 0 if none is expected to.
  [[nodiscard]] int select(int layers, int prbs, int elements, const PerModulation& information, int ceiling) const;

  /// The size of the block that `select` would give in an ordinary subframe. Below MCS 0 it falls with the information.
  [[nodiscard]] float expected_bits(int layers, int prbs, const PerModulation& information) const;

  /// The highest MCS that the settings allow and, under a category, that has a legal code rate and at most `most_bits`.
  [[nodiscard]] int ceiling(int layers, int prbs, int elements, int most_bits) const;

  /// The size that `block_format` gives.
  [[nodiscard]] int block_bits(int mcs, int layers, int prbs) const {
    return schemes_[row(layers, prbs) * mcs_count + mcs].bits;
  }

  /// Whether a block of this MCS and size decodes from what has been received: whether `draw()`, from 0 to 1, exceeds
  /// its error probability. Most blocks are sure to, and need no draw.
  template <class Draw>
  [[nodiscard]] bool decodes(int mcs, int layers, int prbs, Received received, const Draw& draw) const {
    return errs_less_than(draw, mcs, layers, prbs, received.coded_bits, received.information());
  }

 private:
  /// One MCS on some layers and PRBs.
  struct Scheme {
    int bits;
    int coded_bits;
    float sure_information;  // From this on, it never fails.
  };

  /// Bit n stands for MCS n.
  using McsSet = std::uint32_t;

  [[nodiscard]] int row(int layers, int prbs) const { return (prbs - 1) * max_layers_ + layers - 1; }
  [[nodiscard]] McsSet within_reach(int layers, int prbs, const PerModulation& information) const;
  void add_page(int carrier_prbs, int elements_per_prb);

  /// As `BlerCurve::errs_less_than(bound(), information)`, from the tables if they have this format.
  template <class Bound>
  [[nodiscard]] bool errs_less_than(const Bound& bound, int mcs, int layers, int prbs, int coded_bits,
                                    float information) const {
    for (int i = row(layers, prbs) * mcs_count + mcs; i < std::ssize(schemes_); i += page_size_) {
      if (coded_bits == schemes_[i].coded_bits)
        return information >= schemes_[i].sure_information || bler_curves_[i].errs_less_than(bound(), information);
    }
    BlockFormat format = block_format(rules_, mcs, layers, prbs, 0);
    format.coded_bits = coded_bits;
    return BlerCurve{format}.errs_less_than(bound(), information);
  }

  BlockRules rules_;
  int max_mcs_;
  double target_;
  int elements_per_prb_;
  int max_layers_;
  McsSet twins_ = 0;  // Those that carry the same block as the one below.
  // [page][row][MCS]. The pages are an ordinary subframe, two of them combined, and in the uplink one with a sounding.
  std::vector<Scheme> schemes_;
  std::vector<BlerCurve> bler_curves_;  // Beside those.
  int page_size_;
  // Rung n has the nth scheme of each modulation, so that one comparison tries all four.
  std::vector<std::array<McsSet, modulation_count>> rungs_;
  std::vector<PerModulation> required_;  // [row][rung]: the information that meets the target.
};

}  // namespace ltemimo

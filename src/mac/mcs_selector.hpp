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
  McsSelector(const BlockRules& rules, const DirectionSettings& settings, int carrier_prbs, int elements_per_prb,
              int max_layers);

  /// Up to `ceiling`; MCS 0 if none is expected to.
  [[nodiscard]] int select(int layers, int prbs, int elements, const PerModulation& information, int ceiling) const;

  /// The size of the block that `select` would give in an ordinary subframe. Below MCS 0 it falls with the information.
  [[nodiscard]] float expected_bits(int layers, int prbs, const PerModulation& information) const;

  /// The highest MCS that the settings allow and, under a category, that has a legal code rate and at most `most_bits`.
  [[nodiscard]] int ceiling(int layers, int prbs, int elements, int most_bits) const;

 private:
  BlockRules rules_;
  int max_mcs_;
  double target_;
  int elements_per_prb_;
  int max_layers_;
  std::vector<std::array<float, mcs_count>> required_;  // [PRBs - 1][layers - 1], at `elements_per_prb_`.
};

/// Corrects one user's predicted SINR until its first transmissions fail as often as the target says.
class OuterLoop {
 public:
  [[nodiscard]] float offset_log2() const {
    return offset_db_ * (std::numbers::ln10_v<float> / std::numbers::ln2_v<float> / 10);
  }

  void update(const DirectionSettings& settings, bool at_ceiling, bool decoded);

  /// Forgets this share of what it has learnt.
  void relax(float share) { offset_db_ -= share * offset_db_; }

 private:
  float offset_db_ = 0;
};

}  // namespace ltemimo

#include "mac/mcs_selector.hpp"

#include <algorithm>

#include "lte/transport_block.hpp"

namespace ltemimo {

McsSelector::McsSelector(const BlockRules& rules, const DirectionSettings& settings, int carrier_prbs,
                         int elements_per_prb, int max_layers)
    : rules_{rules},
      max_mcs_{std::min(settings.max_mcs, rules.top_mcs)},
      target_{settings.bler_target},
      elements_per_prb_{elements_per_prb},
      max_layers_{max_layers} {
  for (int prbs = 1; prbs <= carrier_prbs; ++prbs) {
    for (int layers = 1; layers <= max_layers_; ++layers) {
      auto& row = required_.emplace_back();
      for (int mcs = 0; mcs <= max_mcs_; ++mcs) {
        row[mcs] = required_information(block_format(rules, mcs, layers, prbs, prbs * elements_per_prb), target_);
      }
    }
  }
}

int McsSelector::select(int layers, int prbs, int elements, const PerModulation& information, int ceiling) const {
  const auto& required = required_[(prbs - 1) * max_layers_ + layers - 1];
  const auto& table = rules_.mcs;
  const auto meets_target = [&](int mcs) {
    const float available = information.of[modulation_index(table[mcs].bits_per_symbol)];
    if (available < required[mcs]) return false;
    return elements == prbs * elements_per_prb_ ||
           error_probability(block_format(rules_, mcs, layers, prbs, elements), available) <= target_;
  };
  int mcs = ceiling;
  while (mcs > 0 && !meets_target(mcs)) --mcs;
  // Where the modulation changes, two schemes carry the same block, and the lower one is safer.
  return mcs > 0 && table[mcs - 1].tbs_index == table[mcs].tbs_index && meets_target(mcs - 1) ? mcs - 1 : mcs;
}

float McsSelector::expected_bits(int layers, int prbs, const PerModulation& information) const {
  const int mcs = select(layers, prbs, prbs * elements_per_prb_, information, max_mcs_);
  const float lowest = required_[(prbs - 1) * max_layers_ + layers - 1][0];
  return static_cast<float>(transport_block_bits(rules_.mcs[mcs].tbs_index, prbs, layers)) *
         std::min(information.of[0] / lowest, 1.0F);
}

int McsSelector::ceiling(int layers, int prbs, int elements, int most_bits) const {
  if (rules_.bits_per_tti == unlimited_bits) return max_mcs_;
  const auto allowed = [&](const BlockFormat& format) {
    return format.bits <= most_bits && error_probability(format, 1) < 1;
  };
  int mcs = max_mcs_;
  while (mcs > 0 && !allowed(block_format(rules_, mcs, layers, prbs, elements))) --mcs;
  return mcs;
}

void OuterLoop::update(const DirectionSettings& settings, bool at_ceiling, bool decoded) {
  // A success at the top of the table says nothing of whether more would have worked.
  if (decoded && at_ceiling) return;
  // The steps up and down cancel exactly at the target.
  const double steps = decoded ? settings.bler_target / (1 - settings.bler_target) : -1;
  // Downwards it must span the whole table: a report can catch a strong interferer in a null that the data then misses.
  constexpr float lowest_db = -30;
  constexpr float highest_db = 15;
  offset_db_ = std::clamp(offset_db_ + static_cast<float>(steps * settings.outer_loop_step_db), lowest_db, highest_db);
}

}  // namespace ltemimo

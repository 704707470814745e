#include "mac/link_adaptation/mcs_selector.hpp"

#include <algorithm>
#include <bit>

namespace ltemimo {

McsSelector::McsSelector(Direction direction, const BlockRules& rules, const DirectionSettings& settings,
                         int carrier_prbs, int elements_per_prb, int max_layers)
    : rules_{rules},
      max_mcs_{std::min(settings.max_mcs, rules.top_mcs)},
      target_{settings.bler_target},
      elements_per_prb_{elements_per_prb},
      max_layers_{max_layers},
      page_size_{carrier_prbs * max_layers * mcs_count} {
  std::array<int, mcs_count> rung_of{};
  const auto modulation_of = [&](int mcs) { return modulation_index(rules.mcs[mcs].bits_per_symbol); };
  for (int mcs = 0; mcs <= max_mcs_; ++mcs) {
    if (mcs > 0 && modulation_of(mcs) == modulation_of(mcs - 1)) rung_of[mcs] = rung_of[mcs - 1] + 1;
    if (rung_of[mcs] == std::ssize(rungs_)) rungs_.emplace_back();
    rungs_[rung_of[mcs]][modulation_of(mcs)] = 1U << mcs;
    if (mcs > 0 && rules.mcs[mcs].tbs_index == rules.mcs[mcs - 1].tbs_index) twins_ |= 1U << mcs;
  }
  required_.resize(rungs_.size() * carrier_prbs * max_layers);
  for (int prbs = 1; prbs <= carrier_prbs; ++prbs) {
    for (int layers = 1; layers <= max_layers_; ++layers) {
      PerModulation* required = &required_[row(layers, prbs) * rungs_.size()];
      for (int mcs = 0; mcs <= max_mcs_; ++mcs) {
        required[rung_of[mcs]].of[modulation_of(mcs)] =
            required_information(block_format(rules, mcs, layers, prbs, prbs * elements_per_prb), target_);
      }
    }
  }
  add_page(carrier_prbs, elements_per_prb);
  add_page(carrier_prbs, 2 * elements_per_prb);
  if (direction == Direction::uplink) add_page(carrier_prbs, pusch_elements_per_prb(true));
}

void McsSelector::add_page(int carrier_prbs, int elements_per_prb) {
  for (int prbs = 1; prbs <= carrier_prbs; ++prbs) {
    for (int layers = 1; layers <= max_layers_; ++layers) {
      for (int mcs = 0; mcs < mcs_count; ++mcs) {
        const BlockFormat format = block_format(rules_, mcs, layers, prbs, prbs * elements_per_prb);
        schemes_.push_back({format.bits, format.coded_bits, bler_curves_.emplace_back(format).sure_information()});
      }
    }
  }
}

/// Those that meet the target in an ordinary subframe. Trying them all costs less than a search's mispredictions.
McsSelector::McsSet McsSelector::within_reach(int layers, int prbs, const PerModulation& information) const {
  using Floats = float __attribute__((vector_size(sizeof(PerModulation))));
  using Sets = std::int32_t __attribute__((vector_size(sizeof(PerModulation))));
  const PerModulation* required = &required_[row(layers, prbs) * rungs_.size()];
  Sets reached{};
  for (const auto& rung : rungs_)
    reached |= (std::bit_cast<Floats>(information) >= std::bit_cast<Floats>(*required++)) & std::bit_cast<Sets>(rung);
  return reached[0] | reached[1] | reached[2] | reached[3];
}

int McsSelector::select(int layers, int prbs, int elements, const PerModulation& information, int ceiling) const {
  const auto highest = [](McsSet set) { return static_cast<int>(std::bit_width(set | 1U)) - 1; };
  // Where the modulation changes, two schemes carry the same block, and the lower one is safer.
  const auto safer_twin = [&](McsSet set) { return (twins_ & set << 1) >> highest(set) & 1U; };
  McsSet set = within_reach(layers, prbs, information) & ((2U << ceiling) - 1);
  if (elements == prbs * elements_per_prb_) return highest(set) - static_cast<int>(safer_twin(set));

  // Fewer elements can only put schemes out of reach.
  const auto meets_target = [&](int mcs) {
    const Mcs& scheme = rules_.mcs[mcs];
    return errs_less_than([&] { return target_; }, mcs, layers, prbs, coded_bits(scheme, layers, elements),
                          information.of[modulation_index(scheme.bits_per_symbol)]);
  };
  while (highest(set) > 0 && !meets_target(highest(set))) set ^= 1U << highest(set);
  return safer_twin(set) != 0 && meets_target(highest(set) - 1) ? highest(set) - 1 : highest(set);
}

float McsSelector::expected_bits(int layers, int prbs, const PerModulation& information) const {
  const int elements = prbs * elements_per_prb_;
  const int mcs = select(layers, prbs, elements, information, max_mcs_);
  const float lowest = required_[row(layers, prbs) * rungs_.size()].of[0];
  return static_cast<float>(block_bits(mcs, layers, prbs)) * std::min(information.of[0] / lowest, 1.0F);
}

int McsSelector::ceiling(int layers, int prbs, int elements, int most_bits) const {
  if (rules_.bits_per_tti == unlimited_bits) return max_mcs_;
  const auto allowed = [&](const BlockFormat& sent) {
    return sent.bits <= most_bits && error_probability(sent, 1) < 1;
  };
  int mcs = max_mcs_;
  while (mcs > 0 && !allowed(block_format(rules_, mcs, layers, prbs, elements))) --mcs;
  return mcs;
}

}  // namespace ltemimo

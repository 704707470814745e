#include "mac/link_adaptation/mcs_tables.hpp"

#include <algorithm>
#include <mutex>

#include "lte/carrier.hpp"

namespace ltemimo {

McsTables::McsTables(const Purpose& purpose) : purpose_{purpose} {
  const BlockRules& rules = purpose.rules;
  McsSelector& made = selector_;
  made.rules_ = rules;
  made.max_mcs_ = std::min(purpose.max_mcs, rules.top_mcs);
  made.target_ = purpose.bler_target;
  made.hopeless_odds_ = purpose.bler_target < 0.5 ? std::exp(bler_tables().least_gap) : 0;
  made.elements_per_prb_ = purpose.elements_per_prb;
  made.max_layers_ = purpose.max_layers;
  made.page_size_ = purpose.carrier_prbs * purpose.max_layers * mcs_count;
  const auto modulation_of = [&](int mcs) { return modulation_index(rules.mcs[mcs].bits_per_symbol); };
  const auto rung_of = [&](int mcs) { return mcs - made.first_mcs_[modulation_of(mcs)]; };
  for (int mcs = 0; mcs <= made.max_mcs_; ++mcs) {
    if (mcs > 0 && modulation_of(mcs) != modulation_of(mcs - 1)) made.first_mcs_[modulation_of(mcs)] = mcs;
    if (mcs > 0 && rules.mcs[mcs].tbs_index == rules.mcs[mcs - 1].tbs_index) made.twins_ |= 1U << mcs;
    if (rung_of(mcs) == made.rungs_) made.rungs_ += McsSelector::rungs_at_once;
  }

  constexpr float never = 2;
  required_.resize(std::size_t{1} * made.rungs_ * purpose.carrier_prbs * purpose.max_layers,
                   {{never, never, never, never}});
  for (int prbs = 1; prbs <= purpose.carrier_prbs; ++prbs) {
    for (int layers = 1; layers <= purpose.max_layers; ++layers) {
      for (int mcs = 0; mcs <= made.max_mcs_; ++mcs) {
        required_[made.row(layers, prbs) * made.rungs_ + rung_of(mcs)].of[modulation_of(mcs)] = required_information(
            block_format(rules, mcs, layers, prbs, prbs * purpose.elements_per_prb), purpose.bler_target);
      }
    }
  }
  add_page(purpose.elements_per_prb);
  add_page(2 * purpose.elements_per_prb);
  if (purpose.direction == Direction::uplink) add_page(pusch_elements_per_prb(true));
}

void McsTables::add_page(int elements_per_prb) {
  ++selector_.pages_;
  for (int prbs = 1; prbs <= purpose_.carrier_prbs; ++prbs) {
    for (int layers = 1; layers <= purpose_.max_layers; ++layers) {
      for (int mcs = 0; mcs < mcs_count; ++mcs) {
        const BlockFormat format = block_format(purpose_.rules, mcs, layers, prbs, prbs * elements_per_prb);
        schemes_.push_back({format.bits, format.coded_bits, sure_information(format)});
        curves_.emplace_back(bler_tables(), format);
      }
    }
  }
}

std::shared_ptr<const McsTables> McsTables::shared(const Purpose& purpose) {
  static std::mutex lock;
  static std::vector<std::weak_ptr<const McsTables>> made;
  const std::scoped_lock held{lock};
  std::erase_if(made, [](const auto& each) { return each.expired(); });
  for (const auto& each : made) {
    if (auto tables = each.lock(); tables && tables->purpose_ == purpose) return tables;
  }
  auto tables = std::make_shared<const McsTables>(purpose);
  made.push_back(tables);
  return tables;
}

McsSelector McsTables::selector(SceneMemory* memory) const {
  McsSelector placed = selector_;
  placed.bler_ = table_in(memory, std::span{&bler_tables(), 1});
  placed.schemes_ = table_in(memory, std::span{schemes_});
  placed.curves_ = table_in(memory, std::span{curves_});
  placed.required_ = table_in(memory, std::span{required_});
  return placed;
}

}  // namespace ltemimo

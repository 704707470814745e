#pragma once

#include <memory>
#include <vector>

#include "core/memory.hpp"
#include "mac/link_adaptation/mcs_selector.hpp"

namespace ltemimo {

/// What an `McsSelector` looks up. They take milliseconds to make, so drops share them.
class McsTables {
 public:
  struct Purpose {
    Direction direction;
    BlockRules rules;
    int max_mcs;
    double bler_target;
    int carrier_prbs;
    int elements_per_prb;  ///< No grant has more.
    int max_layers;        ///< Of a codeword.

    bool operator==(const Purpose&) const = default;
  };

  explicit McsTables(const Purpose& purpose);
  /// Those that are in use for the same purpose, or else new ones. Any thread may call it.
  [[nodiscard]] static std::shared_ptr<const McsTables> shared(const Purpose& purpose);

  /// It reads the tables in `memory`, or if that is null in place.
  [[nodiscard]] McsSelector selector(SceneMemory* memory = nullptr) const;

 private:
  void add_page(int elements_per_prb);

  Purpose purpose_;
  McsSelector selector_;  // Without its pointers.
  std::vector<McsSelector::Scheme> schemes_;
  std::vector<BlerCurve> curves_;
  std::vector<PerModulation> required_;
};

/// Where the MAC reads a constant table: in `memory`, or if that is null in place.
template <class T>
[[nodiscard]] const T* table_in(SceneMemory* memory, std::span<const T> table) {
  return memory == nullptr ? table.data() : memory->share_table(table);
}

}  // namespace ltemimo

#pragma once

#include "link/air_view.hpp"
#include "link/coding_batch.hpp"
#include "link/link_format.hpp"
#include "link/link_tally.hpp"
#include "link/scrambling.hpp"

namespace ltemimo::chain {

/// One HARQ process over 20 round trips of a channel of its own, and then until its blocks are settled. Episodes are
/// independent, so a batch takes one subframe of each of many, and a slow fade is sampled as well as a fast one.
class Episode {
 public:
  Episode(const LinkFormat& format, int index);

  [[nodiscard]] int index() const { return index_; }
  /// With data, before any that settle its last blocks.
  [[nodiscard]] int planned_subframes() const;
  [[nodiscard]] bool done() const;
  [[nodiscard]] const EpisodeTally& tally() const { return tally_; }

  /// Its next subframe. Its codewords' soft buffers lie `soft_bytes` apart from `soft_at`.
  [[nodiscard]] Subframe send(BlockWriter& writer, const Scrambling& scrambling, int soft_at, int soft_bytes);

  /// Takes that subframe's report and its blocks' results, and gives how many results that was.
  int receive(const SubbandPmis& report, const BlockResult* results);

 private:
  struct Block {
    int bits = 0;
    int first_tti = 0;
    int transmissions = 0;  // 0 once it is settled.
    bool counts = false;
  };

  [[nodiscard]] int tti_of(int turn) const;
  [[nodiscard]] bool must_listen() const;
  void skip_empty_subframes();

  const LinkFormat* format_;
  int index_;
  int turn_ = 0;
  int reported_tti_ = -1;
  SubbandPmis pmi_{};
  std::array<Block, max_codewords> blocks_{};
  EpisodeTally tally_;
};

}  // namespace ltemimo::chain

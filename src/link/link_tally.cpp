#include "link/link_tally.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace ltemimo::chain {

Proportion wilson_interval(double value, double trials, double score) {
  if (trials <= 0) return {value, 0, 1};
  const double p = std::clamp(value, 0.0, 1.0);
  const double k = score * score / trials;
  const double reach = std::sqrt(k * p * (1 - p) + k * k / 4);
  return {value, p == 0 ? 0 : (p + k / 2 - reach) / (1 + k), std::max((p + k / 2 + reach) / (1 + k), value)};
}

void PointTally::Moments::add(const Count& count) {
  sum.add(count.hits, count.trials);
  squares.add(count.hits * count.hits, count.trials * count.trials);
  products += count.hits * count.trials;
}

void PointTally::add(const EpisodeTally& episode) {
  if (episode.subframes == 0) return;
  ++episodes_;
  subframes_ += episode.subframes;
  block_errors_.add(episode.block_errors);
  bit_errors_.add(episode.bit_errors);
  uncoded_errors_.add(episode.uncoded_errors);
  lost_blocks_.add(episode.lost_blocks);
  delivered_bits_.add(episode.delivered_bits);
  iterations_.add(episode.iterations.hits, episode.iterations.trials);
}

/// Wilson's interval for as many independent trials as would give the variance that the episodes show.
Proportion PointTally::proportion(const Moments& of) const {
  if (of.sum.trials == 0) return {0, 0, 1};
  const double p = of.sum.hits / of.sum.trials;
  const double scatter = of.squares.hits - 2 * p * of.products + p * p * of.squares.trials;
  // With no scatter to go by, only what is surely independent counts.
  if (episodes_ < 2 || scatter <= 1e-12 * of.squares.hits || p >= 1)
    return wilson_interval(p, fades_ ? episodes_ : block_errors_.sum.trials);
  const double variance = scatter * episodes_ / (episodes_ - 1) / (of.sum.trials * of.sum.trials);
  constexpr int as_good_as_normal = 200;
  return wilson_interval(p, std::min(p * (1 - p) / variance, of.sum.trials),
                         student_t(0.025, std::min(episodes_ - 1, as_good_as_normal)));
}

LinkPoint PointTally::summary(double snr_db) const {
  return {snr_db,
          subframes_,
          std::llround(block_errors_.sum.trials),
          std::llround(block_errors()),
          bler(),
          proportion(bit_errors_),
          proportion(uncoded_errors_),
          proportion(lost_blocks_),
          proportion(delivered_bits_),
          iterations_.hits / std::max(iterations_.trials, 1.0)};
}

}  // namespace ltemimo::chain

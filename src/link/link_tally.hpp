#pragma once

#include <ltemimo/link.hpp>

namespace ltemimo::chain {

/// Wilson's 95% interval. `score` is the normal or Student's quantile.
[[nodiscard]] Proportion wilson_interval(double value, double trials, double score = 1.96);

struct Count {
  double hits = 0;
  double trials = 0;

  void add(double more_hits, double more_trials) { *this = {hits + more_hits, trials + more_trials}; }
};

struct EpisodeTally {
  int subframes = 0;
  Count block_errors;
  Count bit_errors;
  Count uncoded_errors;
  Count lost_blocks;
  Count delivered_bits;  ///< Of those that its subframes could have carried.
  Count iterations;
};

/// Pools episodes, which are independent of each other although their subframes are not.
class PointTally {
 public:
  explicit PointTally(bool fades) : fades_{fades} {}

  void add(const EpisodeTally& episode);
  [[nodiscard]] std::int64_t subframes() const { return subframes_; }
  [[nodiscard]] double block_errors() const { return block_errors_.sum.hits; }
  [[nodiscard]] Proportion bler() const { return proportion(block_errors_); }
  [[nodiscard]] LinkPoint summary(double snr_db) const;

 private:
  struct Moments {
    Count sum;
    Count squares;
    double products = 0;

    void add(const Count& count);
  };

  [[nodiscard]] Proportion proportion(const Moments& of) const;

  bool fades_;
  int episodes_ = 0;
  std::int64_t subframes_ = 0;
  Moments block_errors_;
  Moments bit_errors_;
  Moments uncoded_errors_;
  Moments lost_blocks_;
  Moments delivered_bits_;
  Count iterations_;
};

}  // namespace ltemimo::chain

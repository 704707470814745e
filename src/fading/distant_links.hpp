#pragma once

// Links that are not explicit: the power that a receiver hears on a PRB is their mean gains times the powers sent.
// A job works that out in one array of rows, each a power on every PRB. docs/models.md describes the districts.

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

struct RowRange {
  int first = 0;
  int count = 0;

  [[nodiscard]] int end() const { return first + count; }
};

/// The rows of one direction. The transmitters' own come first. Each district of users multiplies its share of
/// `sources` by its gains, into its share of `products`. The other ranges are weighted sums of earlier rows.
/// With one district, the sources are the transmitters and the products are what is received.
struct DistantRows {
  DistantRows(const Dimensions& size, Direction direction);

  [[nodiscard]] std::size_t gains(const Dimensions& size) const {
    return std::size_t{1} * products.count * (sources.count / size.districts);
  }

  RowRange districts;  ///< Of cells: what they send, before the sources; or what they hear, after the products.
  RowRange sources;
  RowRange products;
  RowRange received;  ///< [receiver]. They come last.
};

struct RowTerm {
  int row;
  float weight;
};

/// One direction.
struct DistantLinks {
  /// [district][product][source], over the noise on one PRB in mW. Empty if there is none, or the direction is off.
  Buffer<float> gain;
  std::vector<RowTerm> terms;   ///< Of the sums. Empty with one district, like the next.
  std::vector<int> first_term;  ///< [row], and one more.

  void transfer(auto& archive) { archive(gain, terms, first_term); }
};

/// [receiver]: what a job finds on one PRB; empty if there are no such links. `mw` has what each transmitter sends, and
/// gets the other rows after that.
[[nodiscard]] std::span<const double> distant_interference(const DistantLinks& links, const Dimensions& size,
                                                           Direction direction, std::vector<double>& mw,
                                                           ThreadPool& threads);

}  // namespace ltemimo

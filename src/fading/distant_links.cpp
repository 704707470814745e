#include "fading/distant_links.hpp"

#include <numeric>
#include <utility>

namespace ltemimo {

DistantRows::DistantRows(const Dimensions& size, Direction direction) {
  int next = 0;
  const auto take = [&](int count) { return RowRange{std::exchange(next, next + count), count}; };
  sources = take(size.transmitters(direction));
  if (size.districts == 1) {
    received = products = take(size.has_distant_links() ? size.receivers(direction) : 0);
    return;
  }
  const int at_users = size.districts * size.district_users();
  const int at_cells = size.districts * size.distant_columns();
  const bool downlink = direction == Direction::downlink;
  if (downlink) districts = take(size.districts);
  sources = take(downlink ? at_cells : at_users);
  products = take(downlink ? at_users : at_cells);
  if (!downlink) districts = take(size.districts);
  received = take(size.receivers(direction));
}

std::span<const double> distant_interference(const DistantLinks& links, const Dimensions& size, Direction direction,
                                             std::vector<double>& mw, ThreadPool& threads) {
  if (links.gain.size() == 0) return {};
  const DistantRows rows{size, direction};
  const int inner = rows.sources.count / size.districts;
  mw.resize(rows.received.end());
  const auto sum_terms = [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (int i = links.first_term[row]; i < links.first_term[row + 1]; ++i)
        mw[row] += links.terms[i].weight * mw[links.terms[i].row];
    }
  };
  sum_terms(size.transmitters(direction), rows.products.first);
  threads.for_ranges(rows.products.count, [&](int begin, int end) {
    for (int product = begin; product < end; ++product) {
      const double* sources = &mw[rows.sources.first + product / (rows.products.count / size.districts) * inner];
      mw[rows.products.first + product] =
          std::transform_reduce(sources, sources + inner, &links.gain[std::size_t{1} * product * inner], 0.0);
    }
  });
  sum_terms(rows.products.end(), rows.received.end());
  return std::span{mw}.subspan(rows.received.first);
}

}  // namespace ltemimo

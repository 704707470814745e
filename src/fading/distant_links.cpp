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

std::vector<double> distant_interference(const DistantLinks& links, const Dimensions& size, Direction direction,
                                         std::span<const double> sent_mw) {
  if (links.gain.size() == 0) return std::vector<double>(size.receivers(direction));
  const DistantRows rows{size, direction};
  const int inner = rows.sources.count / size.districts;
  std::vector<double> mw{sent_mw.begin(), sent_mw.end()};
  mw.resize(rows.received.end());
  for (int row = size.transmitters(direction); row < rows.received.end(); ++row) {
    if (const int product = row - rows.products.first; product >= 0 && product < rows.products.count) {
      const double* sources = &mw[rows.sources.first + product / (rows.products.count / size.districts) * inner];
      mw[row] = std::inner_product(sources, sources + inner, &links.gain[std::size_t{1} * product * inner], 0.0);
      continue;
    }
    for (int i = links.first_term[row]; i < links.first_term[row + 1]; ++i)
      mw[row] += links.terms[i].weight * mw[links.terms[i].row];
  }
  return {mw.begin() + rows.received.first, mw.end()};
}

}  // namespace ltemimo

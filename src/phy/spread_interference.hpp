#pragma once

#include <algorithm>

#include "phy/interference.hpp"

namespace ltemimo {

/// The CPU's `SumInterferenceByCell`. A user's links lie together in memory, and a CPU takes twice as long to
/// gather a cell's from all the users. So each user that sends adds its H Q H^H to the covariances of its cells. A cell
/// still sums its users in their order. core/stage.hpp says what a stage is.
template <class Real, int Rx, int Tx>
struct SpreadInterference {
  static_assert(Lanes<Real>::count == tile_prbs);
  struct Scratch {};

  JobView job;
  int parts;  ///< Each reads through the users again, so there is one for each thread.

  [[nodiscard]] int items() const { return parts; }

  /// A part is a stretch of [tile][cell].
  template <class Team>
  void run(const Team& /*team*/, Scratch& /*scratch*/, int part) const {
    const int cells = job.channel.size.cells;
    const auto start_of = [&](int each) {
      return static_cast<int>(std::int64_t{cells} * tile_count(job.carrier()) * each / parts);
    };
    for (int begin = start_of(part), end = start_of(part + 1); begin < end;) {
      const int count = std::min(cells - begin % cells, end - begin);
      sum_tile(begin / cells * tile_prbs, begin % cells, begin % cells + count);
      begin += count;
    }
  }

 private:
  struct Link {
    int user;
    int rank;
    int cell;
  };

  void sum_tile(int prb, int first_cell, int end_cell) const {
    for (int cell = first_cell; cell < end_cell; ++cell) job.rx_covariance<Real, Rx>(cell, prb) = {};
    constexpr int batch = 1024;
    Link links[batch];
    int found = 0;
    for (int user = 0; user < job.channel.size.users; ++user) {
      if (!any(job.sent_mw<Real>(user, prb) > Real{0.0F})) continue;
      const ExplicitLink* own = &job.serving_link(user);
      for (int rank = 1; rank < job.channel.size.links; ++rank) {
        links[found] = {user, rank, own[rank].cell};
        found += own[rank].cell >= first_cell && own[rank].cell < end_cell ? 1 : 0;
        if (found < batch) continue;
        add_links(links, found, prb);
        found = 0;
      }
    }
    add_links(links, found, prb);
    for (int cell = first_cell; cell < end_cell; ++cell)
      job.rx_covariance<Real, Rx>(cell, prb).add_to_diagonal(white_noise<Real>(job, cell, prb));
  }

  void add_links(const Link* links, int count, int prb) const {
    Lanes<Real>::call([=, this] {
      constexpr int lead = 12;
      const Interpolator<Real, Rx, Tx> channel{job.channel, prb};
      for (int i = -lead; i < count; ++i) {
        if (i + lead < count) channel.fetch(job.workspace.samples[links[i + lead].user], links[i + lead].rank);
        if (i < 0) continue;
        add_sandwich(job.rx_covariance<Real, Rx>(links[i].cell, prb),
                     channel.link(job.workspace.samples[links[i].user], links[i].rank),
                     job.tx_covariance<Real, Tx>(links[i].user, prb));
      }
    });
  }
};

}  // namespace ltemimo

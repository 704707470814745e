#pragma once

// A drop's channel as the stages see it, on either back end.

#include <cstddef>
#include <type_traits>

#include "core/matrix.hpp"
#include "fading/rays.hpp"
#include "fading/time_grid.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

/// PRBs are stored in tiles of this many: one SIMD pack, or eight neighbouring CUDA threads. Rows are padded to whole
/// tiles.
inline constexpr int tile_prbs = 8;
inline constexpr int max_padded_prbs = divide_up(max_prbs, tile_prbs) * tile_prbs;

LTEMIMO_HOST_DEVICE int tile_count(const Carrier& carrier) { return divide_up(carrier.prbs, tile_prbs); }
LTEMIMO_HOST_DEVICE int padded_prbs(const Carrier& carrier) { return tile_count(carrier) * tile_prbs; }

/// In the links that a user of a changing channel has to spare. They come last, and nothing reads their matrices.
inline constexpr int no_cell = -1;

/// An explicit link. Each user has `Dimensions::links` of them, and the first is to its serving cell.
struct ExplicitLink {
  int cell;
  int path;                       ///< Its index among the `PathRays`.
  int rank_by_site;               ///< Of the user's link that has this place when they are ordered by site.
  PerDirection<float> amplitude;  ///< sqrt(path gain x 1 mW / noise on one PRB)
  PerDirection<LinkAntennas> antennas;
};

/// A link's two samples round a TTI.
template <class Real, int Rx, int Tx>
struct StoredResponse {
  const Matrix<Real, Rx, Tx>* earlier;
  const Matrix<Real, Rx, Tx>* later;
  float later_weight;

  /// Those of the same user's link that comes so many later.
  [[nodiscard]] LTEMIMO_HOST_DEVICE StoredResponse after(int links) const {
    const int matrices = links * (tile_prbs / Lanes<Real>::count);
    return {earlier + matrices, later + matrices, later_weight};
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Matrix<Real, Rx, Tx> interpolate() const {
    // A CUDA thread loads a copy 16 bytes at a time. A CPU would write it to its stack.
    using Loaded = std::conditional_t<Lanes<Real>::count == 1, const Matrix<Real, Rx, Tx>, const Matrix<Real, Rx, Tx>&>;
    Loaded from = *earlier;
    Loaded to = *later;
    return make_matrix<Real, Rx, Tx>([&](int row, int col) {
      return from.at[row][col] + (to.at[row][col] - from.at[row][col]) * Real{later_weight};
    });
  }
};

struct ChannelView {
  Dimensions size;
  bool identity;    ///< No rays: each matrix is the link's amplitude times I.
  bool cell_cross;  ///< Antennas come in pairs of crossed polarisations.
  bool user_cross;
  bool own_uplink_rays;       ///< Its `link_rays` follow all of the downlink's, and each of its `paths` the downlink's.
  const SampleClock* clocks;  ///< [user]
  const ExplicitLink* links;  ///< [user][link]
  const LinkRays* link_rays;  ///< [user][link]
  const PathRays* paths;
  /// [slot][tile][link][PRB in tile] of matrices, in units that make the noise at one antenna 1 for 1 mW sent.
  PerDirection<float*> responses;

  /// The matrices of the PRBs from `prb`, one in each lane.
  template <class Real, int Rows, int Cols>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Matrix<Real, Rows, Cols>& response(Direction direction, int slot, int link,
                                                                       int prb) const {
    const std::size_t row = std::size_t{1} * slot * tile_count(size.carrier) + prb / tile_prbs;
    const std::size_t matrix = (row * size.links + link) * tile_prbs + prb % tile_prbs;
    return *reinterpret_cast<Matrix<Real, Rows, Cols>*>(responses[direction] + matrix * 2 * Rows * Cols);
  }

  template <class Real, int Rx, int Tx>
  [[nodiscard]] LTEMIMO_HOST_DEVICE StoredResponse<Real, Rx, Tx> stored(Direction direction, int user, int link,
                                                                        int tti, int prb) const {
    const SampleClock clock = clocks[user];
    const int sample = clock.sample_before(tti);
    const int slot = clock.slot_of(sample);
    return {&response<Real, Rx, Tx>(direction, slot, link, prb),
            &response<Real, Rx, Tx>(direction, clock.on_demand() ? slot : clock.slot_after(slot), link, prb),
            static_cast<float>(tti - clock.tti_of(sample)) / static_cast<float>(clock.period_ms)};
  }
};

/// The size of one slot of `ChannelView::responses`.
[[nodiscard]] inline std::size_t slot_bytes(const Dimensions& size, Direction direction) {
  if (!size.enabled[direction]) return 0;
  const LinkAntennas antennas = size.antennas[direction];
  return sizeof(Complex<float>) * antennas.user * antennas.cell * padded_prbs(size.carrier) * size.links;
}

}  // namespace ltemimo

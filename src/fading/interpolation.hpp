#pragma once

// From the samples of a link to its matrices in one TTI.

#include "fading/channel_view.hpp"

namespace ltemimo {

/// A user's `Spline` in one TTI and direction, with the start of each slot.
struct UserSamples {
  std::byte* slots[spline_samples];
  float weights[spline_samples];
};

[[nodiscard]] LTEMIMO_HOST_DEVICE UserSamples samples_at(const ChannelView& channel, Direction direction, int user,
                                                         int tti) {
  const Spline spline = channel.clocks[user].spline_at(tti);
  const auto start = [&](int i) { return channel.slot_start(direction, spline.slots[i]); };
  return {{start(0), start(1), start(2)}, {spline.weights[0], spline.weights[1], spline.weights[2]}};
}

/// Reads any link's matrices on the PRBs from `prb`, one in each lane.
template <class Real, int Rx, int Tx>
class Interpolator {
 public:
  LTEMIMO_HOST_DEVICE Interpolator(const ChannelView& channel, int prb)
      : offset_{channel.tile_offset(Rx * Tx, prb)}, pack_{pack_in_tile<Real>(prb)} {}

  [[nodiscard]] LTEMIMO_HOST_DEVICE Matrix<Real, Rx, Tx> link(const UserSamples& user, int rank) const {
    Matrix<Real, Rx, Tx> h;
    rank < precise_links ? read_precise(user, rank, h) : read_packed(user, rank, h);
    return h;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Matrix<Real, Rx, Tx> serving_link(const UserSamples& user) const {
    Matrix<Real, Rx, Tx> h;
    read_precise(user, 0, h);
    return h;
  }

  LTEMIMO_HOST_DEVICE void fetch(const UserSamples& user, int rank) const {
    if constexpr (Lanes<Real>::count == 1) {
      // The threads of a tile's PRBs share out its bytes.
      const int byte = pack_ * (link_tile_offset(Rx * Tx, rank + 1) - link_tile_offset(Rx * Tx, rank)) / tile_prbs;
      prefetch_on_gpu(tile(user, 0, rank).start[byte], tile(user, 1, rank).start[byte],
                      tile(user, 2, rank).start[byte]);
    } else if (rank < precise_links) {
      loop<1>(0, spline_samples, [&](int i) { prefetch(tile(user, i, rank).precise()); });
    } else {
      loop<1>(0, spline_samples, [&](int i) { prefetch(tile(user, i, rank).packed()); });
    }
  }

 private:
  using Tile = LinkTile<Real, Rx, Tx>;

  [[nodiscard]] LTEMIMO_HOST_DEVICE Tile tile(const UserSamples& user, int sample, int rank) const {
    return {user.slots[sample] + (offset_ + link_tile_offset(Rx * Tx, rank)), pack_};
  }

  LTEMIMO_HOST_DEVICE void read_precise(const UserSamples& user, int rank, Matrix<Real, Rx, Tx>& h) const {
    using Held = Loaded<Real, Matrix<Real, Rx, Tx>>;
    Held first = read_once(tile(user, 0, rank).precise()[pack_]);
    Held second = read_once(tile(user, 1, rank).precise()[pack_]);
    Held third = read_once(tile(user, 2, rank).precise()[pack_]);
    const auto sum = [&](const Real& a, const Real& b, const Real& c) {
      return a * user.weights[0] + b * user.weights[1] + c * user.weights[2];
    };
    loop<2 * Rx * Tx>(0, Rx, [&](int row) {
      LTEMIMO_UNROLL
      for (int col = 0; col < Tx; ++col) {
        h.at[row][col].re = sum(first.at[row][col].re, second.at[row][col].re, third.at[row][col].re);
        h.at[row][col].im = sum(first.at[row][col].im, second.at[row][col].im, third.at[row][col].im);
      }
    });
  }

  LTEMIMO_HOST_DEVICE void read_packed(const UserSamples& user, int rank, Matrix<Real, Rx, Tx>& h) const {
    loop<2 * Rx * Tx>(0, Tile::groups, [&](int group) {
      const auto sample = [&](int i) { return &tile(user, i, rank).packed()[group]; };
      PackedGroup<Real, Tile::entries>::template combine<spline_samples>(
          {sample(0), sample(1), sample(2)}, user.weights, pack_, [&](int i, const Complex<Real>& entry) {
            assign(h.at[(group * Tile::entries + i) / Tx][(group * Tile::entries + i) % Tx], entry);
          });
    });
  }

  std::size_t offset_;
  int pack_;
};

}  // namespace ltemimo

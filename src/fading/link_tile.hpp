#pragma once

// How a link's matrices are stored. Jobs spend most of their time reading them, and most links are weak, so only a
// user's strongest keep single precision. The others have a byte for each real.

#include <algorithm>
#include <cstddef>

#include "core/matrix.hpp"
#include "lte/carrier.hpp"

namespace ltemimo {

/// PRBs are stored in tiles of this many: one SIMD pack, or eight neighbouring CUDA threads. Rows are padded to whole
/// tiles.
inline constexpr int tile_prbs = 8;
inline constexpr int max_padded_prbs = divide_up(max_prbs, tile_prbs) * tile_prbs;

LTEMIMO_HOST_DEVICE int tile_count(const Carrier& carrier) { return divide_up(carrier.prbs, tile_prbs); }
LTEMIMO_HOST_DEVICE int padded_prbs(const Carrier& carrier) { return tile_count(carrier) * tile_prbs; }

/// Which of its tile's packs of lanes starts at `prb`.
template <class Real>
LTEMIMO_HOST_DEVICE int pack_in_tile(int prb) {
  return Lanes<Real>::count == tile_prbs ? 0 : prb % tile_prbs / Lanes<Real>::count;
}

/// A user's serving link and its three strongest others.
inline constexpr int precise_links = 4;

/// A matrix is stored row by row, in groups of this many entries.
LTEMIMO_HOST_DEVICE constexpr int group_entries(int entries) { return entries < 8 ? entries : 8; }

/// One group of entries on one tile, as multiples of a step that each PRB has for itself. A real is off by at most
/// 1/254 of the group's largest. Zeros and identity matrices keep single precision.
template <class Real, int Entries>
struct PackedGroup {
  using Words = typename Lanes<Real>::Words;
  using Group = Matrix<Real, 1, Entries>;
  static constexpr int packs = tile_prbs / Lanes<Real>::count;
  static constexpr int words = divide_up(Entries, 2);

  struct alignas(matrix_alignment<Real>(words)) Bytes {
    Words of[words];  ///< Four reals as the digits, from -127 to 127, of a number in base 256.
  };

  Bytes bytes[packs];
  Real step[packs];  ///< Over 2^24, which is what a byte counts at the top of a word.

  LTEMIMO_HOST_DEVICE void set(int pack, const Group& group) {
    constexpr float most_steps = 127;
    Real peak{1e-20F};  // So that no step underflows.
    LTEMIMO_UNROLL
    for (const Complex<Real>& z : group.at[0]) peak = at_least(at_least(magnitude(z.re), magnitude(z.im)), peak);
    const Real per_step = Real{most_steps} / peak;
    // Adding 1.5 x 2^23 rounds to an integer, and leaves it in the lowest bits.
    const auto digit = [&](const Real& value) {
      return bits_of(value * per_step + 0x1.8p23F) - bits_of(Real{0x1.8p23F});
    };
    Bytes copy;  // A CUDA thread stores it at once.
    Bytes& to = Lanes<Real>::count == 1 ? copy : bytes[pack];
    LTEMIMO_UNROLL
    for (int i = 0; i < Entries; ++i) {
      const Words entry = (digit(group.at[0][i].re) << 8) + digit(group.at[0][i].im);
      to.of[i / 2] = i % 2 == 0 ? entry << 16 : to.of[i / 2] + entry;
    }
    if constexpr (Lanes<Real>::count == 1) bytes[pack] = copy;
    step[pack] = peak * (0x1p-24F / most_steps);
  }

  /// Calls `use(i, entry)` for each entry of the weighted sum of the groups.
  template <int Count, class Use>
  LTEMIMO_HOST_DEVICE static void combine(const PackedGroup* const (&groups)[Count], const float (&weights)[Count],
                                          int pack, const Use& use) {
    Bytes copies[Count];  // See `Loaded`.
    Real scales[Count];
    LTEMIMO_UNROLL
    for (int k = 0; k < Count; ++k) {
      if constexpr (Lanes<Real>::count == 1) copies[k] = read_once(groups[k]->bytes[pack]);
      scales[k] = read_once(groups[k]->step[pack]) * weights[k];
    }
    LTEMIMO_UNROLL
    for (int word = 0; word < words; ++word) {
      // A word that is shifted up to a digit still holds those behind it. They are taken off once, after the sum.
      Real tails[4];
      LTEMIMO_UNROLL
      for (int i = 0; i < 4 * Count; ++i) {
        const Bytes& from = Lanes<Real>::count == 1 ? copies[i / 4] : groups[i / 4]->bytes[pack];
        const Real term = to_signed(from.of[word] << (i % 4 * 8)) * scales[i / 4];
        tails[i % 4] = i < 4 ? term : tails[i % 4] + term;
      }
      use(2 * word, Complex<Real>{tails[0] - tails[1] * 0x1p-8F, tails[1] - tails[2] * 0x1p-8F});
      if constexpr (Entries > 1) use(2 * word + 1, Complex<Real>{tails[2] - tails[3] * 0x1p-8F, tails[3]});
    }
  }
};

/// Where a link's tile starts among those of its user, if a matrix has so many entries.
LTEMIMO_HOST_DEVICE constexpr int link_tile_offset(int entries, int link) {
  const int group = group_entries(entries);
  const int precise_bytes = tile_prbs * entries * static_cast<int>(sizeof(Complex<float>));
  const int packed_bytes = tile_prbs * entries / group * (divide_up(group, 2) + 1) * static_cast<int>(sizeof(float));
  return link < precise_links ? link * precise_bytes
                              : precise_links * precise_bytes + (link - precise_links) * packed_bytes;
}

/// One sample of one link, on the PRBs of a tile that the lanes of `Real` hold.
template <class Real, int Rows, int Cols>
struct LinkTile {
  static constexpr int entries = group_entries(Rows * Cols);
  static constexpr int groups = Rows * Cols / entries;
  using Group = Matrix<Real, 1, entries>;
  using Precise = Matrix<Real, Rows, Cols>[tile_prbs / Lanes<Real>::count];
  using Packed = PackedGroup<Real, entries>[groups];
  static_assert(link_tile_offset(Rows * Cols, precise_links + 1) == precise_links * sizeof(Precise) + sizeof(Packed));

  std::byte* start;
  int pack;

  /// The first is for the `precise_links`, and the second for the others.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Precise& precise() const { return *reinterpret_cast<Precise*>(start); }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Packed& packed() const { return *reinterpret_cast<Packed*>(start); }

  /// Replaces one group of the entries of the user's link of that rank, or `adds` to it.
  LTEMIMO_HOST_DEVICE void write(int rank, int group, Group& h, bool adds) const {
    const auto add = [&](int i, const Complex<Real>& entry) { assign(h.at[0][i], h.at[0][i] + entry); };
    if (rank >= precise_links) {
      if (adds) PackedGroup<Real, entries>::template combine<1>({&packed()[group]}, {1}, pack, add);
      return packed()[group].set(pack, h);
    }
    Group& to = reinterpret_cast<Group*>(&precise()[pack])[group];
    if (adds) loop<1>(0, entries, [&](int i) { add(i, to.at[0][i]); });
    if constexpr (Lanes<Real>::count == 1) {
      to = h;
    } else {
      loop<1>(0, entries, [&](int i) { assign(to.at[0][i], h.at[0][i]); });
    }
  }
};

}  // namespace ltemimo

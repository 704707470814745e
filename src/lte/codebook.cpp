#include "lte/codebook.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <string_view>
#include <vector>

namespace ltemimo {
namespace {

using Weight = std::complex<double>;

/// exp(j 2 pi part / whole), exact on the axes.
Weight root_of_unity(int part, int whole) {
  constexpr std::array<Weight, 4> axes{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  part = (part % whole + whole) % whole;
  return 4 * part % whole == 0 ? axes[4 * part / whole] : std::polar(1.0, 2 * std::numbers::pi * part / whole);
}

/// TS 36.211 Table 6.3.4.2.3-2: columns of W = I - 2 u u^H / (u^H u).
Weight householder(int rank, int pmi, int port, int layer) {
  struct Entry {
    std::array<int, 4> u_eighths;
    std::array<std::string_view, 4> columns;  // For each rank, counted from 1.
  };
  constexpr std::array<Entry, 16> entries{{
      {{0, 4, 4, 4}, {"1", "14", "124", "1234"}},
      {{0, 6, 0, 2}, {"1", "12", "123", "1234"}},
      {{0, 0, 4, 0}, {"1", "12", "123", "3214"}},
      {{0, 2, 0, 6}, {"1", "12", "123", "3214"}},
      {{0, 5, 6, 7}, {"1", "14", "124", "1234"}},
      {{0, 7, 2, 5}, {"1", "14", "124", "1234"}},
      {{0, 1, 6, 3}, {"1", "13", "134", "1324"}},
      {{0, 3, 2, 1}, {"1", "13", "134", "1324"}},
      {{0, 4, 0, 0}, {"1", "12", "124", "1234"}},
      {{0, 6, 4, 6}, {"1", "14", "134", "1234"}},
      {{0, 0, 0, 4}, {"1", "13", "123", "1324"}},
      {{0, 2, 4, 2}, {"1", "13", "134", "1324"}},
      {{0, 4, 4, 0}, {"1", "12", "123", "1234"}},
      {{0, 4, 0, 4}, {"1", "13", "123", "1324"}},
      {{0, 0, 4, 4}, {"1", "13", "123", "3214"}},
      {{0, 0, 0, 0}, {"1", "12", "123", "1234"}},
  }};
  const Entry& entry = entries[pmi];
  const int column = entry.columns[rank - 1][layer] - '1';
  const Weight reflection = root_of_unity(entry.u_eighths[port] - entry.u_eighths[column], 8) / 2.0;
  return ((port == column ? 1.0 : 0.0) - reflection) / std::sqrt(rank);
}

/// TS 36.213 Tables 7.2.4-1 to 7.2.4-8. A column is [v(m); j^n v(m)], where v(m) steps by m / 32 of a turn.
Weight two_polarisations(int rank, int i1, int i2, int port, int layer) {
  struct Beam {
    int m;
    int n;
  };
  const auto [m, n] = [&]() -> Beam {
    constexpr int rank_2_beams[8][2]{{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1}, {1, 2}, {0, 3}, {1, 3}};
    constexpr Beam rank_3[4][3]{
        {{0, 0}, {0, 2}, {8, 2}}, {{8, 0}, {0, 2}, {8, 2}}, {{0, 0}, {8, 0}, {8, 2}}, {{8, 0}, {0, 0}, {0, 2}}};
    if (rank == 1) return {2 * i1 + i2 / 4, i2 % 4};
    if (rank == 2) return {2 * i1 + rank_2_beams[i2 / 2][layer], i2 % 2 + 2 * layer};
    if (rank == 3) return {8 * i1 + i2 / 4 * 2 + rank_3[i2 % 4][layer].m, rank_3[i2 % 4][layer].n};
    if (rank == 4) return {8 * i1 + i2 / 2 * 2 + layer % 2 * 8, i2 % 2 + layer / 2 * 2};
    return {2 * i1 + layer / 2 * 8, layer % 2 * 2};
  }();
  return root_of_unity(m * (port % 4) + 8 * n * (port / 4), 32) / std::sqrt(8 * rank);
}

class Library {
 public:
  Library() {
    for (const Precoding precoding : {Precoding::closed_loop, Precoding::open_loop, Precoding::uplink})
      add_written(precoding, 1, 1, {"+"}, 1);
    add_closed_loop();
    add_open_loop();
    add_uplink();
    columns.resize(columns.size() + max_ports);
  }

  std::vector<PrecoderColumn> columns;
  Codebook books[3][port_orders]{};

 private:
  /// `weight(index, port, layer)` gives each precoder of the set.
  template <class Weights>
  void add(Precoding precoding, int ports, int rank, PrecoderSet set, const Weights& weight) {
    set.first_column = static_cast<int>(columns.size());
    books[static_cast<int>(precoding)][port_order(ports)].of_rank[rank - 1] = set;
    for (int i = 0; i < (set.last_pmi() + set.turns()) * rank; ++i) {
      PrecoderColumn& column = columns.emplace_back();
      for (int port = 0; port < ports; ++port) {
        const Weight w = weight(i / rank, port, i % rank);
        column.at[port] = {static_cast<float>(w.real()), static_cast<float>(w.imag())};
      }
    }
  }

  /// From precoders that are written column by column, in 0, + (1), j, - (-1) and k (-j), over sqrt(`norm`).
  void add_written(Precoding precoding, int ports, int rank, const std::vector<std::string_view>& precoders, int norm,
                   int first_pmi = 0) {
    const int count = static_cast<int>(precoders.size()) - first_pmi;
    const int groups = divide_up(count, max_group_precoders);
    add(precoding, ports, rank, {.first_pmi = first_pmi, .groups = groups, .group_size = count / groups},
        [&](int index, int port, int layer) {
          const std::size_t quarters = std::string_view{"+j-k"}.find(precoders[index][layer * (ports + 1) + port]);
          return quarters < 4 ? root_of_unity(static_cast<int>(quarters), 4) / std::sqrt(norm) : 0;
        });
  }

  void add_closed_loop() {
    // TS 36.211 Table 6.3.4.2.3-1, whose index 0 of rank 2 belongs to the open loop.
    add_written(Precoding::closed_loop, 2, 1, {"++", "+-", "+j", "+k"}, 2);
    add_written(Precoding::closed_loop, 2, 2, {"00 00", "++ +-", "+j +k"}, 4, 1);
    for (int rank = 1; rank <= 4; ++rank) {
      add(Precoding::closed_loop, 4, rank, {.groups = 1, .group_size = 16},
          [&](int pmi, int port, int layer) { return householder(rank, pmi, port, layer); });
    }
    constexpr std::array i1_counts{16, 16, 4, 4, 4, 4, 4, 1};
    constexpr std::array i2_counts{16, 16, 16, 8, 1, 1, 1, 1};
    for (int rank = 1; rank <= 8; ++rank) {
      const int size = i2_counts[rank - 1];
      add(Precoding::closed_loop, 8, rank, {.groups = i1_counts[rank - 1], .group_size = size},
          [&](int pmi, int port, int layer) { return two_polarisations(rank, pmi / size, pmi % size, port, layer); });
    }
  }

  void add_open_loop() {
    for (const int ports : {2, 4}) {
      // Four ports take turns in the pairs (0, 2) and (1, 3).
      add(Precoding::open_loop, ports, 1, {.groups = 1, .group_size = 1, .phases = ports / 2, .branches = 2},
          [&](int turn, int port, int /*layer*/) {
            return Weight{port == turn / 2 + turn % 2 * ports / 2 ? std::sqrt(0.5) : 0};
          });
      // W(i) D(i) U, where W is I / sqrt(2) on two ports, and goes round entries 12 to 15 on four.
      for (int rank = 2; rank <= ports; ++rank) {
        add(Precoding::open_loop, ports, rank, {.groups = 1, .group_size = 1, .phases = rank * (ports == 2 ? 1 : 4)},
            [&](int i, int port, int layer) {
              Weight sum = 0;
              for (int m = 0; m < rank; ++m) {
                const Weight w = ports == 4  ? householder(rank, 12 + i / rank, port, m)
                                 : port == m ? std::sqrt(0.5)
                                             : 0;
                sum += w * root_of_unity(-m * (i + layer), rank);
              }
              return sum / std::sqrt(rank);
            });
      }
    }
  }

  /// TS 36.211 Tables 5.3.3A.2-1 to 5.3.3A.2-5.
  void add_uplink() {
    add_written(Precoding::uplink, 2, 1, {"++", "+-", "+j", "+k", "+0", "0+"}, 2);
    add_written(Precoding::uplink, 2, 2, {"+0 0+"}, 2);
    add_written(Precoding::uplink, 4, 1,
                {"+++-", "++jj", "++-+", "++kk", "+j+j", "+jj+", "+j-k", "+jk-", "+-++", "+-jk", "+---", "+-kj",
                 "+k+k", "+kj-", "+k-j", "+kk+", "+0+0", "+0-0", "+0j0", "+0k0", "0+0+", "0+0-", "0+0j", "0+0k"},
                4);
    add_written(
        Precoding::uplink, 4, 2,
        {"++00 00+k", "++00 00+j", "+k00 00++", "+k00 00+-", "+-00 00+k", "+-00 00+j", "+j00 00++", "+j00 00+-",
         "+0+0 0+0+", "+0+0 0+0-", "+0-0 0+0+", "+0-0 0+0-", "+00+ 0++0", "+00+ 0+-0", "+00- 0++0", "+00- 0+-0"},
        4);
    add_written(
        Precoding::uplink, 4, 3,
        {"++00 00+0 000+", "+-00 00+0 000+", "+0+0 0+00 000+", "+0-0 0+00 000+", "+00+ 0+00 00+0", "+00- 0+00 00+0",
         "0++0 +000 000+", "0+-0 +000 000+", "0+0+ +000 00+0", "0+0- +000 00+0", "00++ +000 0+00", "00+- +000 0+00"},
        4);
    add_written(Precoding::uplink, 4, 4, {"+000 0+00 00+0 000+"}, 4);
  }
};

const Library& library() {
  static const Library made;
  return made;
}

}  // namespace

const Codebook& codebook(Precoding precoding, int ports) {
  return library().books[static_cast<int>(precoding)][port_order(ports)];
}

std::span<const PrecoderColumn> precoder_columns() { return library().columns; }

}  // namespace ltemimo

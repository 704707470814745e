#include "lte/codebook.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <string_view>

namespace ltemimo {
namespace {

/// exp(j pi eighths / 4)
std::complex<double> unit(int eighths) {
  constexpr double root = std::numbers::sqrt2 / 2;
  constexpr std::array<double, 8> cosine{1, root, 0, -root, -1, -root, 0, root};
  return {cosine[eighths % 8], cosine[(eighths + 6) % 8]};
}

Complex<float> narrow(std::complex<double> z) { return {static_cast<float>(z.real()), static_cast<float>(z.imag())}; }

Codebook one_port() {
  Codebook book{.precoders = {}, .first_pmi = {}, .pmi_count = {1}};
  book.precoders[0][0].at[0][0] = {1, 0};
  return book;
}

/// Table 6.3.4.2.3-1. Closed loop does not use index 0 at rank 2.
Codebook two_ports() {
  Codebook book{.precoders = {}, .first_pmi = {0, 1}, .pmi_count = {4, 2}};
  constexpr std::array second_port_eighths{0, 4, 2, 6};
  const auto set_column = [&](int rank, int pmi, int layer, int vector) {
    const double scale = 1 / std::sqrt(2.0 * rank);
    book.precoders[rank - 1][pmi].at[0][layer] = narrow(scale);
    book.precoders[rank - 1][pmi].at[1][layer] = narrow(scale * unit(second_port_eighths[vector]));
  };
  for (int vector = 0; vector < 4; ++vector) {
    set_column(1, vector, 0, vector);
    set_column(2, 1 + vector / 2, vector % 2, vector);
  }
  return book;
}

/// Table 6.3.4.2.3-2: columns of W = I - 2 u u^H / (u^H u).
Codebook four_ports() {
  struct Entry {
    std::array<int, 4> u_eighths;
    std::array<std::string_view, 4> columns;  // For each rank, counted from 1.
  };
  constexpr std::array<Entry, max_precoders> entries{{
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
  Codebook book{.precoders = {}, .first_pmi = {}, .pmi_count = {16, 16, 16, 16}};
  for (int pmi = 0; pmi < max_precoders; ++pmi) {
    const Entry& entry = entries[pmi];
    for (int rank = 1; rank <= 4; ++rank) {
      for (int layer = 0; layer < rank; ++layer) {
        const int column = entry.columns[rank - 1][layer] - '1';
        for (int port = 0; port < 4; ++port) {
          const auto w = (port == column ? 1.0 : 0.0) - unit(8 + entry.u_eighths[port] - entry.u_eighths[column]) / 2.0;
          book.precoders[rank - 1][pmi].at[port][layer] = narrow(w / std::sqrt(rank));
        }
      }
    }
  }
  return book;
}

}  // namespace

const Codebooks& downlink_codebooks() {
  static const Codebooks books{one_port(), two_ports(), four_ports()};
  return books;
}

}  // namespace ltemimo

#include "mac/link_adaptation/precoder_leaks.hpp"

#include <vector>

#include "core/matrix.hpp"

namespace ltemimo {
namespace {

float leak_between(const PrecoderColumn* w, int rank, const PrecoderColumn* v, int other_rank) {
  float sum = 0;
  for (int i = 0; i < rank * other_rank; ++i) {
    sum += abs_squared(dot<max_ports>([&](int port) { return conj(w[i % rank].at[port]); },
                                      [&](int port) { return v[i / rank].at[port]; }));
  }
  return sum * static_cast<float>(rank);
}

std::vector<float> make_leaks() {
  std::vector<float> leaks;
  for (int ports = 1; ports <= max_ports; ports *= 2) {
    const Codebook& book = codebook(Precoding::closed_loop, ports);
    const LeakIndex index = leak_index(ports);
    const auto rank_of = [&](int i) { return i < index.of_rank_two ? 1 : 2; };
    const auto columns_of = [&](int i) {
      return &precoder_columns()[book.column(rank_of(i), i - (rank_of(i) - 1) * index.of_rank_two)];
    };
    for (int own = 0; own < index.precoders; ++own) {
      for (int other = 0; other < index.precoders; ++other)
        leaks.push_back(leak_between(columns_of(own), rank_of(own), columns_of(other), rank_of(other)));
    }
  }
  return leaks;
}

}  // namespace

LeakIndex leak_index(int ports) {
  LeakIndex index;
  for (int each = 1; each <= ports; each *= 2) {
    const Codebook& book = codebook(Precoding::closed_loop, each);
    const int of_rank_one = book.of_rank[0].last_pmi() + 1;
    index = {index.first + index.precoders * index.precoders, of_rank_one + book.of_rank[1].last_pmi() + 1,
             of_rank_one};
  }
  return index;
}

std::span<const float> precoder_leaks() {
  static const std::vector<float> leaks = make_leaks();
  return leaks;
}

}  // namespace ltemimo

#include "lte/resource_grid.hpp"

#include <array>
#include <numbers>

namespace ltemimo {
namespace {

constexpr int symbols_per_slot = symbols_per_subframe / 2;

int gold_bit(const std::vector<std::uint32_t>& words, int n) { return static_cast<int>(words[n / 32] >> n % 32 & 1U); }

/// Whether any of so many ports has its CRS there.
bool holds_crs(int ports, int symbol, int subcarrier) {
  const int in_slot = symbol % symbols_per_slot;
  if (ports == 1) return (in_slot == 0 && subcarrier % 6 == 0) || (in_slot == 4 && subcarrier % 6 == 3);
  return (in_slot == 0 || in_slot == 4 || (in_slot == 1 && ports == 4)) && subcarrier % 3 == 0;
}

int largest_prime_below(int limit) {
  for (int candidate = limit - 1;; --candidate) {
    int divisor = 2;
    while (candidate % divisor != 0) ++divisor;
    if (divisor == candidate) return candidate;
  }
}

/// The phases of base sequence 0 of group 0, in turns. TS 36.211 §5.5.1.
std::vector<double> base_sequence_turns(int length) {
  constexpr std::array one_prb{-1, 1, 3, -3, 3, 3, 1, 1, 3, 1, -3, 3};
  constexpr std::array two_prbs{-1, 3, 1, -3, 3, -1, 1, 3, -3, 3, 1, 3, -3, 3, 1, 1, -1, 1, 3, -3, 3, -3, -1, -3};
  const int prime = largest_prime_below(length);
  const int root = (2 * prime + 31) / 62;  // The whole number nearest to N_ZC / 31.
  std::vector<double> turns(length);
  for (int n = 0; n < length; ++n) {
    const int m = n % prime;
    turns[n] = length == 12   ? one_prb[n] / 8.0
               : length == 24 ? two_prbs[n] / 8.0
                              : -0.5 * (root * m * (m + 1) % (2 * prime)) / prime;
  }
  return turns;
}

}  // namespace

std::vector<std::uint32_t> gold_words(std::uint32_t c_init, int bits) {
  // The registers' taps lie in their lowest four bits, so 16 steps can be taken at once.
  std::uint32_t x1 = 1;
  std::uint32_t x2 = c_init;
  const auto next_16 = [&] {
    const std::uint32_t output = (x1 ^ x2) & 0xFFFF;
    x1 = x1 >> 16 | ((x1 ^ x1 >> 3) & 0xFFFF) << 15;
    x2 = x2 >> 16 | ((x2 ^ x2 >> 1 ^ x2 >> 2 ^ x2 >> 3) & 0xFFFF) << 15;
    return output;
  };
  for (int dropped = 0; dropped < 1600; dropped += 16) next_16();
  std::vector<std::uint32_t> words(divide_up(bits, 32));
  for (std::uint32_t& word : words) {
    word = next_16();
    word |= next_16() << 16;
  }
  return words;
}

std::vector<ResourceElement> pdsch_places(const Carrier& carrier, PrbSet prbs, int subframe, int ports,
                                          int control_symbols) {
  const int middle = carrier.prbs * subcarriers_per_prb / 2;
  std::vector<ResourceElement> places;
  for (int symbol = control_symbols; symbol < symbols_per_subframe; ++symbol) {
    const bool synchronises = subframe % 5 == 0 && (symbol == 5 || symbol == 6);
    const bool broadcasts = subframe == 0 && symbol >= 7 && symbol <= 10;
    for (int k = prbs.first() * subcarriers_per_prb; k < (prbs.last() + 1) * subcarriers_per_prb; ++k) {
      const bool reserved = (synchronises || broadcasts) && k >= middle - 36 && k < middle + 36;
      if (!reserved && prbs.contains(k / subcarriers_per_prb) && !holds_crs(ports, symbol, k))
        places.push_back({symbol, k});
    }
  }
  return places;
}

std::vector<ResourceElement> crs_starts(int port) {
  const int v = 3 * (port % 2);
  if (port >= 2) return {{1, v}, {8, 3 - v}};
  return {{0, v}, {4, 3 - v}, {7, v}, {11, 3 - v}};
}

std::vector<std::complex<float>> crs_sequence(int prbs, int subframe, int symbol) {
  constexpr int widest_prbs = 110;
  const int slot = 2 * subframe + symbol / symbols_per_slot;
  const auto words = gold_words(1024 * (7 * (slot + 1) + symbol % symbols_per_slot + 1) + 1, 4 * widest_prbs);
  const auto level = [&](int n) {
    return static_cast<float>(1 - 2 * gold_bit(words, n)) / std::numbers::sqrt2_v<float>;
  };
  std::vector<std::complex<float>> sequence;
  for (int m = widest_prbs - prbs; m < widest_prbs + prbs; ++m) sequence.emplace_back(level(2 * m), level(2 * m + 1));
  return sequence;
}

std::vector<std::complex<float>> dmrs_sequence(int prbs, int slot, int layer) {
  // n_PN is eight bits of the cell's sequence for each slot, and the second layer is half a symbol away.
  const int first = 8 * symbols_per_slot * slot;
  const auto shift = static_cast<int>(gold_words(0, first + 8)[first / 32] >> first % 32 & 0xFFU) + 6 * layer;
  std::vector<std::complex<float>> sequence;
  for (const double turns : base_sequence_turns(prbs * subcarriers_per_prb)) {
    const auto n = static_cast<int>(sequence.size());
    sequence.emplace_back(std::polar(1.0, 2 * std::numbers::pi * (turns + shift * n % 12 / 12.0)));
  }
  return sequence;
}

}  // namespace ltemimo

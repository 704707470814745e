#pragma once

#include <algorithm>
#include <utility>
#include <vector>

using Intervals = std::vector<std::pair<unsigned long long, unsigned long long>>;

/// What a job of four fixed-length kernels leaves at the start of its output.
struct Stamps {
  unsigned value;  // Each kernel makes x into 3x + 1, starting from the input's first word.
  unsigned long long begin_ns[4];
  unsigned long long end_ns[4];

  void append_to(Intervals& kernels) const {
    for (int kernel = 0; kernel < 4; ++kernel) kernels.emplace_back(begin_ns[kernel], end_ns[kernel]);
  }
};

inline unsigned value_after_four_kernels(unsigned x) { return 81 * x + 40; }

/// How many run at once, over the time when any does: the sum of their lengths over the length of their union.
inline double mean_overlap(Intervals kernels) {
  std::sort(kernels.begin(), kernels.end());
  unsigned long long sum = 0;
  unsigned long long covered = 0;
  unsigned long long reached = 0;
  for (const auto& [begin, end] : kernels) {
    sum += end - begin;
    covered += std::max(end, reached) - std::max(begin, reached);
    reached = std::max(end, reached);
  }
  return covered > 0 ? static_cast<double>(sum) / static_cast<double>(covered) : 1;
}

#include "core/latency_histogram.hpp"

#include <algorithm>
#include <cmath>

namespace ltemimo {

void LatencyHistogram::record(std::chrono::nanoseconds duration) {
  const std::int64_t ns = std::max<std::int64_t>(duration.count(), 1);
  const auto bin = static_cast<std::size_t>(bins_per_octave * std::log2(static_cast<double>(ns)));
  ++bins_[std::min(bin, bins_.size() - 1)];
  ++count_;
  total_ns_ += static_cast<double>(ns);
  max_ns_ = std::max(max_ns_, ns);
}

LatencyHistogram& LatencyHistogram::operator+=(const LatencyHistogram& other) {
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) bins_[bin] += other.bins_[bin];
  count_ += other.count_;
  total_ns_ += other.total_ns_;
  max_ns_ = std::max(max_ns_, other.max_ns_);
  return *this;
}

double LatencyHistogram::percentile_ns(double percent) const {
  const auto rank = static_cast<std::int64_t>(std::ceil(percent * static_cast<double>(count_) / 100));
  int bin = 0;
  for (std::int64_t seen = bins_[0]; seen < rank;) seen += bins_[++bin];
  return std::min(std::exp2((bin + 0.5) / bins_per_octave), static_cast<double>(max_ns_));
}

Latency LatencyHistogram::summary() const {
  if (count_ == 0) return {};
  return {.count = count_,
          .mean_us = total_ns_ / static_cast<double>(count_) / 1e3,
          .p50_us = percentile_ns(50) / 1e3,
          .p90_us = percentile_ns(90) / 1e3,
          .p99_us = percentile_ns(99) / 1e3,
          .max_us = static_cast<double>(max_ns_) / 1e3};
}

}  // namespace ltemimo

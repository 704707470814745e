#pragma once

#include <ltemimo/detector.hpp>
#include <ltemimo/streams.hpp>
#include <vector>

#include "driver_check/matrix.hpp"

namespace ltemimo::cuda {

/// For each wait of a probe. No job takes a tenth of it.
inline constexpr std::chrono::seconds probe_timeout{3};

/// The driver did something wrong without an error.
struct ProbeFault : Error {
  ProbeFault(StreamCause kind, const std::string& message) : Error{message}, cause{kind} {}
  StreamCause cause;
};

/// The start of a job's input, and what serial execution puts at the start of its output.
struct Exchange {
  std::vector<std::byte> input;
  std::vector<std::byte> expected;
  std::vector<std::byte> mask;  ///< The bits of `expected` that the job writes.
};

/// They take turns. No pool's size is a multiple of this, so an output that a stream's last job left is never right.
inline constexpr int exchange_count = 3;

/// One direction's kind of job.
struct ProbeJob {
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
  StreamPool::Kernels kernels{};
  std::array<Exchange, exchange_count> exchanges{};
};

}  // namespace ltemimo::cuda

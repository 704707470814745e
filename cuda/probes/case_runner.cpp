#include "cuda/probes/case_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/statistics.hpp"
#include "cuda/probes/kernels.hpp"
#include "cuda/probes/stamps.hpp"

namespace ltemimo::cuda {
namespace {

using driver_check::Case;
using driver_check::Work;
using Microseconds = std::chrono::duration<double, std::micro>;

// The time per TTI is the median of the blocks', so that one hiccup of the host does not move it. A block ends early
// on a slow driver, so that a sample takes seconds however slow that is.
constexpr int blocks = 5;
constexpr int block_ttis = 24;
constexpr std::chrono::milliseconds block_time{5};

std::vector<std::byte> bytes_of(unsigned word) {
  const auto bytes = std::as_bytes(std::span{&word, 1});
  return {bytes.begin(), bytes.end()};
}

bool matches(std::span<const std::byte> output, const Exchange& exchange) {
  std::byte wrong{};
  for (std::size_t i = 0; i < exchange.mask.size(); ++i) wrong |= (output[i] ^ exchange.expected[i]) & exchange.mask[i];
  return wrong == std::byte{};
}

/// One run of one case.
class Run {
 public:
  Run(const Case& which, const PerDirection<ProbeJob>& jobs, PerDirection<StreamPool>& pools)
      : case_{which}, jobs_{jobs}, pools_{pools} {
    for (std::vector<double>* values : {&latency_us_, &enqueue_us_}) values->reserve(2 * blocks * block_ttis);
  }

  driver_check::Series measure() {
    while (tti_ < case_.streams) step();
    step_block(std::max(case_.streams, 8));
    first_measured_ = tti_;
    std::vector<double> block_us(blocks);
    for (double& us : block_us) us = step_block(block_ttis);
    for (int tti = tti_ - case_.streams; tti < tti_; ++tti) {
      for (const Direction direction : directions) retire(direction, tti);
    }
    driver_check::Series figures{{driver_check::tti_time.key, {quantile(block_us, 0.5)}},
                                 {driver_check::enqueue_median.key, {quantile(enqueue_us_, 0.5)}},
                                 {driver_check::enqueue_tail.key, {quantile(enqueue_us_, 0.99)}},
                                 {driver_check::latency_median.key, {quantile(latency_us_, 0.5)}},
                                 {"p90_us", {quantile(latency_us_, 0.9)}},
                                 {driver_check::latency_tail.key, {quantile(latency_us_, 0.99)}},
                                 {"max_us", {quantile(latency_us_, 1)}}};
    if (!kernels_ns_.empty()) figures[driver_check::overlap.key] = {mean_overlap(kernels_ns_)};
    return figures;
  }

 private:
  void step() {
    for (const Direction direction : directions) {
      if (!case_.has(direction)) continue;
      if (tti_ >= case_.streams) retire(direction, tti_ - case_.streams);
      const int stream = tti_ % case_.streams;
      std::ranges::copy(jobs_[direction].exchanges[tti_ % exchange_count].input,
                        pools_[direction].input(stream).begin());
      pools_[direction].launch(stream);
    }
    ++tti_;
  }

  /// Gives the time per TTI, in us.
  double step_block(int most_ttis) {
    const TimePoint start = TimePoint::clock::now();
    int ttis = 0;
    for (; ttis < most_ttis && (ttis == 0 || TimePoint::clock::now() - start < block_time); ++ttis) step();
    return Microseconds{TimePoint::clock::now() - start}.count() / ttis;
  }

  void retire(Direction direction, int tti) {
    if (!case_.has(direction)) return;
    const int stream = tti % case_.streams;
    const JobTimes times = pools_[direction].wait(stream);
    const std::span<const std::byte> output = pools_[direction].output(stream);
    if (!matches(output, jobs_[direction].exchanges[tti % exchange_count])) {
      throw ProbeFault{
          StreamCause::wrong_results,
          fmt::format("The output of {} job {} differs from that of serial execution.", name_of(direction), tti)};
    }
    if (tti < first_measured_) return;
    latency_us_.push_back(Microseconds{times.finished - times.launched}.count());
    enqueue_us_.push_back(Microseconds{times.enqueued - times.launched}.count());
    if (case_.work != Work::long_fixed) return;
    Stamps stamps{};
    std::memcpy(&stamps, output.data(), sizeof stamps);
    stamps.append_to(kernels_ns_);
  }

  const Case& case_;
  const PerDirection<ProbeJob>& jobs_;
  PerDirection<StreamPool>& pools_;
  int tti_ = 0;
  int first_measured_ = std::numeric_limits<int>::max();
  std::vector<double> latency_us_;
  std::vector<double> enqueue_us_;
  Intervals kernels_ns_;
};

}  // namespace

ProbeJob synthetic_job(Direction direction, Work work) {
  const int length_us = driver_check::kernel_us(work);
  ProbeJob job{driver_check::upload_bytes[direction], driver_check::download_bytes[direction],
               [length_us](const StreamContext& context) {
                 return launch_synthetic(context.stream, context.input, context.output, length_us);
               }};
  for (unsigned i = 0; i < exchange_count && length_us > 0; ++i) {
    const unsigned word = direction == Direction::downlink ? 100 + i : 200 + i;
    job.exchanges[i] = {bytes_of(word), bytes_of(value_after_four_kernels(word)), bytes_of(~0U)};
  }
  return job;
}

StreamPool make_pool(Direction direction, const ProbeJob& job, const Case& shape) {
  return {{.name = direction == Direction::downlink ? "Downlink" : "Uplink",
           .streams = shape.streams,
           .input_bytes = job.input_bytes,
           .output_bytes = job.output_bytes,
           .launch_mode = shape.launch,
           .completion = shape.completion,
           .timeout = probe_timeout},
          job.kernels};
}

CaseRunner::CaseRunner(const Case& shape, PerDirection<ProbeJob> jobs)
    : shape_{shape},
      jobs_{std::move(jobs)},
      pools_{make_pool(Direction::downlink, jobs_.downlink, shape), make_pool(Direction::uplink, jobs_.uplink, shape)} {
}

driver_check::Series CaseRunner::run(const Case& which) { return Run{which, jobs_, pools_}.measure(); }

}  // namespace ltemimo::cuda

#include <ltemimo/link.hpp>

#include "api/link_back_end.hpp"
#include "link/error_curves.hpp"
#include "link/link_runner.hpp"
#include "link/require.hpp"

namespace ltemimo {
namespace {

constexpr int margin_steps = 15;  // Of 1 dB, each way.

/// Walks from the first point until the throughput crosses the requirement. The runner's points from `rung_0` on are
/// 1 dB below it, 1 dB above, 2 below and so on.
std::optional<double> find_margin_db(chain::LinkRunner& runner, int rung_0, double throughput, double required,
                                     const std::function<bool()>& keep_going) {
  const bool passes = throughput >= required;
  for (int step = 0; step < margin_steps; ++step) {
    const std::optional<LinkPoint> next = runner.measure(rung_0 + 2 * step + (passes ? 0 : 1), keep_going);
    if (!next) break;
    if ((next->throughput_fraction.value >= required) != passes)
      return (passes ? 1 : -1) * (step + (throughput - required) / (throughput - next->throughput_fraction.value));
    throughput = next->throughput_fraction.value;
  }
  return std::nullopt;
}

}  // namespace

void check(const LinkCase& link_case) { std::ignore = chain::LinkFormat{link_case}; }

LinkResult run_link(const LinkCase& link_case, const LinkOptions& options) {
  const chain::LinkFormat format{link_case};
  LinkBackEnd back_end{options.engine};
  std::vector<double> snr_db = link_case.sweep.snr_db;
  const auto points = static_cast<int>(snr_db.size());
  const bool finds_margin = options.find_margin && link_case.required_throughput_pct;
  for (int step = 1; finds_margin && step <= margin_steps; ++step)
    snr_db.insert(snr_db.end(), {snr_db[0] - step, snr_db[0] + step});
  chain::LinkRunner runner{
      format, snr_db,
      back_end.make_device(format.uplink() ? options.engine.uplink_streams : options.engine.downlink_streams),
      back_end.threads.threads()};

  LinkResult result{link_case, back_end.platform, 0, {}, {}, false};
  for (int tti = 0; tti < subframes_per_frame; ++tti) {
    for (int codeword = 0; format.carries_data(tti) && codeword < format.codewords(); ++codeword)
      result.max_mbps += format.block_bits(tti, codeword) / 1e3 / subframes_per_frame;
  }
  const std::function<bool()> keep_going = [&] {
    return !options.on_progress || options.on_progress({std::ssize(result.points), points});
  };
  for (int point = 0; point < points; ++point) {
    const std::optional<LinkPoint> measured = runner.measure(point, keep_going);
    result.partial = !measured;
    if (!measured) return result;
    result.points.push_back(*measured);
    if (options.on_point) options.on_point(*measured);
  }
  if (finds_margin) {
    result.margin_db = find_margin_db(runner, points, result.points[0].throughput_fraction.value,
                                      *link_case.required_throughput_pct / 100, keep_going);
  }
  return result;
}

std::vector<ErrorCurve> measure_error_curves(const ErrorCurveOptions& options) {
  require_range("The number of blocks for each curve", options.blocks, 30, 1'000'000);
  for (const int bits : options.bits_per_symbol) chain::require_modulation(bits);
  for (const int bits : options.block_bits) chain::require_block_length(bits);
  for (const double rate : options.code_rates) require_range("A code rate", rate, 0.02, 0.95);
  LinkBackEnd back_end{options.engine};
  return chain::measure_curves(options, back_end.make_device(options.engine.downlink_streams));
}

}  // namespace ltemimo

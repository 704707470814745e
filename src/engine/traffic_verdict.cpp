#include "engine/traffic_verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ltemimo {
namespace {

std::optional<std::string> overload_warning(const Results& results, Direction direction) {
  std::map<int, const CellResult*> worst_drop;  // [cell]
  const auto offered = direction == Direction::downlink ? &CellResult::dl_offered : &CellResult::ul_offered;
  const auto load_of = [&](const CellResult* cell) { return (cell->*offered).value_or(OfferedLoad{}).load; };
  for (const CellResult& cell : results.cells) {
    if (!(cell.*offered).value_or(OfferedLoad{}).overloaded) continue;
    const CellResult*& worst = worst_drop.try_emplace(cell.cell, &cell).first->second;
    if (load_of(&cell) > load_of(worst)) worst = &cell;
  }
  if (worst_drop.empty()) return std::nullopt;
  std::vector<const CellResult*> cells;
  cells.reserve(worst_drop.size());
  for (const auto& entry : worst_drop) cells.push_back(entry.second);
  std::ranges::stable_sort(cells, std::greater{}, load_of);
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const CellResult* cell : std::span{cells}.first(std::min(cells.size(), most_named)))
    names.push_back(fmt::format("{} at {:.0f}%", cell->name, 100 * load_of(cell)));
  return fmt::format(
      "The {} is overloaded in {} of {} cells: {}{}. Their queues grow, so the delays and perceived rates get worse "
      "the longer the run is.",
      name_of(direction), cells.size(), results.cells.size() / results.drops, fmt::join(names, ", "),
      cells.size() > most_named ? ", and those that cells.csv marks" : "");
}

}  // namespace

std::vector<std::string> traffic_verdict(const Results& results, Direction direction, std::int64_t files) {
  if (const std::optional<std::string> overload = overload_warning(results, direction)) return {*overload};
  const DirectionSummary& summary =
      direction == Direction::downlink ? results.downlink : static_cast<const DirectionSummary&>(results.uplink);
  const TrafficSummary& traffic = summary.traffic;
  if (traffic.delivered_packets + traffic.waiting_packets == 0) return {};
  const double run_ms = static_cast<double>(results.ttis) / results.drops;
  const auto longer = [&](double factor) { return 1000 * std::ceil(run_ms * factor / 1000); };
  constexpr double enough_files = 400;  // Their count is then within a tenth of its mean, 19 times in 20.
  if (files > 0 && static_cast<double>(files) < enough_files) {
    return {
        fmt::format("Only {} files came in the {}, so its load and all that follows from it are uncertain by about "
                    "{:.0f}%. A run.duration_ms of {:.0f} would bring that to 10%.",
                    files, name_of(direction), 196 / std::sqrt(static_cast<double>(files)),
                    longer(enough_files / static_cast<double>(files)))};
  }
  // The packets of users out of coverage wait for as long as any run lasts.
  const double settled_ms =
      10 * (summary.out_of_coverage_fraction > 0.025 ? traffic.p50_delay_ms : traffic.p95_delay_ms);
  if (settled_ms <= run_ms || summary.out_of_coverage_fraction > 0.25) return {};
  return {fmt::format(
      "The {}'s delays are long beside the run, and {:.0f}% of its bits are still queued, so they may not have "
      "settled. Use a run.duration_ms of {:.0f} or more.",
      name_of(direction), 100 * static_cast<double>(summary.queued_bits) / static_cast<double>(summary.offered_bits),
      longer(settled_ms / run_ms))};
}

}  // namespace ltemimo

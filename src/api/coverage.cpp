#include <algorithm>
#include <ltemimo/coverage.hpp>

#include "api/overview_map.hpp"
#include "api/preparation.hpp"
#include "api/run_drops.hpp"
#include "core/host/text.hpp"
#include "coverage/all_bands.hpp"
#include "coverage/map_tables.hpp"
#include "cpu/cpu_map.hpp"
#include "cuda/cuda_executor.hpp"

#include "propagation/warnings.hpp"

namespace ltemimo {
namespace {

/// By the cells' numbers. A cell that the run did not have gets the mean of the others.
std::vector<CellLoad> match_loads(const std::vector<CellLoad>& given, const std::vector<Cell>& cells,
                                  std::vector<std::string>& warnings) {
  if (given.empty()) return {};
  std::multimap<std::string, const CellLoad*> by_name;
  CellLoad mean{"", 0, 0};
  for (const CellLoad& load : given) {
    require_range("A cell's share of PRBs in use", load.dl_prb_use, 0, 1);
    require_range("A cell's interference over thermal noise, in dB,", load.interference_over_thermal_db, 0, 200);
    by_name.emplace(load.name, &load);
    mean.dl_prb_use += load.dl_prb_use / static_cast<double>(given.size());
    mean.interference_over_thermal_db += load.interference_over_thermal_db / static_cast<double>(given.size());
  }
  std::vector<CellLoad> loads;
  std::vector<std::string> missing;
  for (const Cell& cell : cells) {
    const auto [first, end] = by_name.equal_range(cell.name);
    loads.push_back(first == end ? mean : *first->second);
    first == end ? missing.push_back(cell.name) : static_cast<void>(by_name.erase(first));
  }
  if (missing.size() == loads.size())
    throw InputError{fmt::format("The loads are of other cells, such as {}. Give those of a run of this network.",
                                 in_quotes(given.front().name))};
  if (!missing.empty())
    warnings.push_back(fmt::format("The run lacks {} of the cells, such as {}. They get its mean load.", missing.size(),
                                   in_quotes(missing.front())));
  return loads;
}

}  // namespace

Coverage map_coverage(const Scenario& scenario, const CoverageOptions& options) {
  require_drop_number(options.drop);
  const SharedDrop drop = make_drop(resolve(scenario), options.drop);
  const bool has_bands = has_several_bands(drop->scenario);
  Coverage map = frame_map(*drop, options);
  map.platform = choose_platform(options.engine);
  map.warnings = warnings_of(drop->scenario);
  map.cells = describe_cells(drop->scenario);
  const std::vector<CellLoad> loads = match_loads(options.loads, map.cells, map.warnings);
  // Beside a GPU they only draw each site's fields, and for a few sites take longer to start than that.
  const bool has_little_to_share = map.platform.backend == Backend::cuda && map.cells.size() <= 6;
  ThreadPool threads{has_little_to_share ? 1 : options.engine.threads};
  for (const CarrierId carrier : IdsBelow<CarrierId>{has_bands ? carrier_count(drop->scenario) : 1}) {
    const RadioEnvironment environment{drop, carrier, threads};
    MapTables tables{environment, map, loads};
    CoverageGrids& grids = has_bands ? map.bands.emplace_back() : map;
    grids = tables.empty_grids();
    const MapPlacer place = [&](const Share& share) { return tables.view(share); };
    map.platform.backend == Backend::cuda ? cuda::fill_map(place, grids) : fill_map_on_cpu(place, grids, threads);
  }
  if (has_bands) combine_bands(*drop, map);
  return map;
}

Coverage map_overview(const Scenario& scenario, CoverageOptions options, std::optional<int> pixels) {
  const Scenario resolved = resolve(scenario);
  const auto sites = static_cast<double>(deploy(resolved).sites.size());
  const bool on_gpu = choose_platform(options.engine).backend == Backend::cuda;
  const double wanted = on_gpu ? 400 : std::clamp(14 * std::sqrt(sites), 120.0, 400.0);
  const double affordable =
      std::sqrt((on_gpu ? 2e9 : 5e7) / sites / carrier_count(resolved) / (ground_of(resolved) == nullptr ? 1 : 4));
  options.pixels = pixels.value_or(static_cast<int>(std::min(wanted, affordable)) + 1);
  return map_coverage(resolved, options);
}

Coverage map_results(const Results& results, const EngineOptions& engine, std::optional<int> pixels) {
  return map_overview(results.scenario, {.engine = engine, .loads = cell_loads(results)}, pixels);
}

std::vector<CellLoad> cell_loads(const Results& results) {
  if (results.ttis == 0) return {};
  std::vector<CellLoad> loads(results.cells.size() / results.drops, {"", 0, 0});
  for (const CellResult& cell : results.cells) {
    CellLoad& load = loads[cell.cell];
    load.name = cell.name;
    load.dl_prb_use = std::min(load.dl_prb_use + cell.dl_prb_use / results.drops, 1.0);
    load.interference_over_thermal_db += cell.interference_over_thermal_db / results.drops;
  }
  return loads;
}

}  // namespace ltemimo

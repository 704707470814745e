#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ltemimo/files.hpp>

#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/printing.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

float median_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

int coverage_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  const std::filesystem::path out =
      arguments.out.empty() ? "results" / arguments.scenario.stem() / "coverage" : arguments.out;
  const DirectoryClaim claim = claim_output(out,
                                            {"coverage.csv", "coverage.html", "best_server.tif", "rsrp_dbm.tif",
                                             "sinr_db.tif", "best_server.png", "rsrp_dbm.png", "sinr_db.png"},
                                            report.files);
  print_inputs(scenario.name, report);
  print_platform(choose_platform(arguments.engine));
  CoverageOptions options = arguments.coverage;
  options.engine = arguments.engine;
  options.drop = arguments.drop;
  if (!arguments.load.empty()) options.loads = cell_loads(arguments.load);
  const Coverage map = map_coverage(scenario, options);
  write_coverage(map, out);
  print_warnings(map.warnings);
  say("Map:      {} by {} pixels of {:.3g} m, from {} cells\n", map.columns, map.rows, map.resolution_m,
      map.cells.size());
  say("Median:   RSRP {:.1f} dBm, SINR {:.1f} dB\n", median_of(map.rsrp_dbm), median_of(map.sinr_db));
  if (const LayoutSettings& layout = map.scenario.layout;
      !layout.epsg && !layout.origin_latitude_deg && layout.sites == 0)
    say(stderr, "warning: The grids name no projection. Set layout.epsg to that of the sites' metres.\n");
  if (!std::filesystem::exists(out / "rsrp_dbm.tif"))
    say(stderr, "warning: There are no GeoTIFF or KMZ files, which need GDAL.\n");
  say("coverage.html, the images and the grids are in {}\n", out.string());
  return exit_status::success;
}

}  // namespace ltemimo::cli

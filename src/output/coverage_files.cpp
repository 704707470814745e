#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <future>
#include <ltemimo/coverage.hpp>

#include "core/format_versions.hpp"
#include "input/rasters/raster.hpp"
#include "input/tables/csv.hpp"
#include "output/output_directory.hpp"
#include "output/page.hpp"
#include "scenario/fields.hpp"

namespace ltemimo {
namespace {

constexpr int map_shades = 254;  // Then black and white, for the sites.
using Palette = std::array<std::array<std::uint8_t, 3>, map_shades + 2>;

/// The ends of a colour scale.
struct Scale {
  float low;
  float high;
};
constexpr Scale rsrp_scale_dbm{-120, -60};
constexpr Scale sinr_scale_db{-5, 25};

Palette ramp_palette() {
  Palette palette{};
  for (int shade = 0; shade < map_shades; ++shade) {
    const double position = 1.0 * shade / map_shades * (colour_ramp.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    for (int part = 0; part < 3; ++part)
      palette[shade][part] = static_cast<std::uint8_t>(
          std::lerp(colour_ramp[below][part], colour_ramp[below + 1][part], position - below));
  }
  return palette;
}

/// Hues a golden angle apart, so that cells of nearby numbers differ most.
Palette cell_palette() {
  Palette palette{};
  for (int shade = 0; shade < map_shades; ++shade) {
    for (int part = 0; part < 3; ++part)
      palette[shade][part] =
          static_cast<std::uint8_t>(190 - 22 * (shade / 3 % 3) + 62 * std::cos(2.39996 * shade + 2.0944 * part));
  }
  return palette;
}

void mark_sites(const Coverage& map, std::vector<std::uint8_t>& shades) {
  const int radius = 1 + std::max(map.columns, map.rows) / 400;
  for (const Cell& cell : map.cells) {
    const double column = std::floor((cell.x_m - map.west_m) / map.resolution_m);
    const double row = std::floor((map.north_m - cell.y_m) / map.resolution_m);
    for (int down = -radius; down <= radius; ++down) {
      for (int right = -radius; right <= radius; ++right) {
        if (column + right < 0 || column + right >= map.columns || row + down < 0 || row + down >= map.rows) continue;
        const bool rim = std::max(std::abs(down), std::abs(right)) == radius;
        shades[static_cast<std::size_t>((row + down) * map.columns + column + right)] = map_shades + (rim ? 1 : 0);
      }
    }
  }
}

template <class Value, class Shade>
std::string to_png(const Coverage& map, const std::vector<Value>& values, Palette palette, const Shade& shade_of) {
  std::vector<std::uint8_t> shades(values.size());
  std::ranges::transform(values, shades.begin(), shade_of);
  mark_sites(map, shades);
  palette.back() = {255, 255, 255};
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = map.columns;
  image.height = map.rows;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.flags = PNG_IMAGE_FLAG_FAST;
  image.colormap_entries = palette.size();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, shades.data(), 0, palette.data()) == 0)
    throw Error{fmt::format("An image cannot be made: {}.", image.message)};
  bytes.resize(size);
  return bytes;
}

std::string scaled_png(const Coverage& map, const std::vector<float>& values, Scale scale) {
  return to_png(map, values, ramp_palette(), [=](float value) {
    return static_cast<std::uint8_t>(std::clamp((value - scale.low) / (scale.high - scale.low), 0.0F, 1.0F) *
                                     (map_shades - 1));
  });
}

std::string server_areas_csv(const Coverage& map) {
  struct Served {
    std::int64_t pixels = 0;
    double rsrp_dbm = 0;
    double sinr_db = 0;
  };
  std::vector<Served> served(map.cells.size());
  for (std::size_t pixel = 0; pixel < map.best_server.size(); ++pixel) {
    Served& sums = served.at(map.best_server[pixel]);
    sums = {sums.pixels + 1, sums.rsrp_dbm + map.rsrp_dbm[pixel], sums.sinr_db + map.sinr_db[pixel]};
  }
  std::string text = "format_version,cell,name,x_m,y_m,azimuth_deg,area_km2,mean_rsrp_dbm,mean_sinr_db\n";
  for (std::size_t number = 0; number < served.size(); ++number) {
    const Cell& cell = map.cells[number];
    const auto pixels = static_cast<double>(served[number].pixels);
    text += fmt::format(
        "{},{},{},{:.2f},{:.2f},{},{:.6f},{}\n", format_versions::coverage, number, csv_text(cell.name), cell.x_m,
        cell.y_m, cell.azimuth_deg ? fmt::to_string(*cell.azimuth_deg) : "",
        pixels * std::pow(map.resolution_m / 1000, 2),
        pixels == 0 ? ","
                    : fmt::format("{:.2f},{:.2f}", served[number].rsrp_dbm / pixels, served[number].sinr_db / pixels));
  }
  return text;
}

/// The share of the area at or above each of seven steps of the scale.
PageData layer_data(const char* name, const char* label, const std::vector<float>& values, Scale scale) {
  PageData steps = PageData::array();
  for (int step = 0; step <= 6; ++step) {
    const float level = std::lerp(scale.low, scale.high, static_cast<float>(step) / 6);
    const auto above = std::ranges::count_if(values, [=](float value) { return value >= level; });
    steps.push_back({std::round(level), static_cast<double>(above) / static_cast<double>(values.size())});
  }
  return {{"name", name}, {"label", label}, {"range", {scale.low, scale.high}}, {"steps", steps}};
}

std::string coverage_page(const Coverage& map) {
  const Scenario& scenario = map.scenario;
  PageData data{
      {"about",
       fmt::format(
           "{} by {} pixels of {:.3g} m, for a user at {} m{} behind {} dB of wall, with every cell at full power. "
           "ltemimo {} on {}.",
           map.columns, map.rows, map.resolution_m, scenario.users.height_m.value(),
           scenario.users.car_fraction > 0 ? ", in a car as users.car_fraction says," : "", map.penetration_loss_db,
           version(), map.platform.device)},
      {"area",
       {map.west_m, map.north_m - map.rows * map.resolution_m, map.west_m + map.columns * map.resolution_m,
        map.north_m}},
      {"layers",
       {layer_data("rsrp_dbm", "RSRP, dBm", map.rsrp_dbm, rsrp_scale_dbm),
        layer_data("sinr_db", "SINR, dB", map.sinr_db, sinr_scale_db),
        {{"name", "best_server"}, {"label", "Best server"}}}},
      {"warnings", map.warnings},
      {"notes", scenario.notes},
      {"scenario", scenario_for_page(scenario)}};
  for (const Cell& cell : map.cells) data["cells"].push_back(cell_for_page(cell));
  constexpr std::string_view script =
#include "coverage_script.inc"
      ;
  return make_page("Coverage" + (scenario.name.empty() ? "" : ": " + scenario.name), data, script);
}

}  // namespace

void write_coverage(const Coverage& coverage, const std::filesystem::path& directory) {
  const Coverage& map = coverage;
  const RasterFrame frame{map.columns, map.rows, map.west_m, map.north_m, map.resolution_m, map.resolution_m};
  const LayoutSettings& layout = map.scenario.layout;
  std::vector<std::pair<const char*, std::future<std::string>>> pending;
  const auto make = [&](const char* name, const std::function<std::string()>& bytes) {
    pending.emplace_back(name, std::async(std::launch::async, bytes));
  };
  make("best_server.tif", [&] { return to_geotiff(frame, layout, map.best_server); });
  make("rsrp_dbm.tif", [&] { return to_geotiff(frame, layout, map.rsrp_dbm); });
  make("sinr_db.tif", [&] { return to_geotiff(frame, layout, map.sinr_db); });
  make("best_server.png",
       [&] { return to_png(map, map.best_server, cell_palette(), [](int cell) { return cell % map_shades; }); });
  make("rsrp_dbm.png", [&] { return scaled_png(map, map.rsrp_dbm, rsrp_scale_dbm); });
  make("sinr_db.png", [&] { return scaled_png(map, map.sinr_db, sinr_scale_db); });
  make("coverage.csv", [&] { return server_areas_csv(map); });
  make("coverage.html", [&] { return coverage_page(map); });
  std::vector<NamedText> files;
  files.reserve(pending.size());
  for (auto& [name, bytes] : pending) files.push_back({name, bytes.get()});
  write_outputs(directory, files);
}

}  // namespace ltemimo

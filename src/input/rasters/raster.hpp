#pragma once

// Georeferenced grids, whose rows run from north to south.

#include <cmath>
#include <filesystem>
#include <functional>
#include <ltemimo/scenario.hpp>
#include <span>

namespace ltemimo {

struct RasterFrame {
  enum class Units { unstated, degrees, metres };

  int columns = 0;
  int rows = 0;
  double west = 0;  ///< Of the first pixel's outer corner, like the next.
  double north = 0;
  double step_x = 0;
  double step_y = 0;
  Units units = Units::unstated;
  std::optional<int> epsg{};  ///< Of a projection.
};

/// The pixels from the first column and row up to the last two, which are left out.
struct PixelWindow {
  int left;
  int top;
  int right;
  int bottom;
};

/// Takes a raster from a reader.
struct RasterSink {
  std::function<PixelWindow(const RasterFrame&)> open;          ///< Says which pixels it wants.
  std::function<void(int column, int row, double value)> take;  ///< For each of them that has data.
};

/// The text of a float's `blank` may be rounded, and it is NaN if the file has none.
[[nodiscard]] inline bool has_data(double value, double blank) {
  return value > -HUGE_VAL && !(std::abs(value - blank) <= 1e-6 * std::abs(blank));
}

// The readers throw `InputError`. Of a GeoTIFF, the first band counts.
void read_geotiff(const std::filesystem::path& path, const RasterSink& sink);
void read_ascii_grid(const std::filesystem::path& path, const RasterSink& sink);

/// The bytes of a file, in the projection of `layout` if it has one.
[[nodiscard]] std::string to_geotiff(const RasterFrame& frame, const LayoutSettings& layout,
                                     std::span<const float> values);
[[nodiscard]] std::string to_geotiff(const RasterFrame& frame, const LayoutSettings& layout,
                                     std::span<const std::int32_t> values);

}  // namespace ltemimo

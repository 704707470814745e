// libtiff handles the file. The tags and keys that place it on Earth are those of OGC GeoTIFF 1.1.

#include <fmt/format.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <ltemimo/errors.hpp>
#include <map>
#include <memory>

#include "input/rasters/raster.hpp"
#include "input/tables/csv.hpp"

namespace ltemimo {
namespace {

namespace geo {
enum Tag : std::uint32_t { pixel_scale = 33550, tie_point = 33922, keys = 34735, doubles = 34736, no_data = 42113 };
enum Key : std::uint16_t {
  model_type = 1024,
  raster_type = 1025,
  geographic_crs = 2048,
  projected_crs = 3072,
  projection = 3074,
  method = 3075,
  linear_units = 3076,
  false_easting = 3082,
  false_northing = 3083,
  centre_longitude = 3088,
  centre_latitude = 3089,
};
constexpr std::uint16_t projected = 1;
constexpr std::uint16_t geographic = 2;
constexpr std::uint16_t pixel_is_area = 1;
constexpr std::uint16_t pixel_is_point = 2;
constexpr std::uint16_t azimuthal_equidistant = 12;
constexpr std::uint16_t wgs84 = 4326;
constexpr std::uint16_t metre = 9001;
constexpr std::uint16_t user_defined = 32767;
}  // namespace geo

constexpr tmsize_t largest_block_bytes = 256 << 20;

/// An open file that keeps libtiff's messages off the terminal.
class Tiff {
 public:
  template <class Open>
  explicit Tiff(const Open& open) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{TIFFOpenOptionsAlloc(),
                                                                                   &TIFFOpenOptionsFree};
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), largest_block_bytes);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &message_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note, &message_);
    file_.reset(open(options.get()));
  }

  [[nodiscard]] TIFF* get() const { return file_.get(); }
  [[nodiscard]] const char* message() const { return message_.data(); }

  template <class T>
  [[nodiscard]] T number(std::uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  /// A tag that libtiff itself does not know. Empty if it is absent or of another type.
  template <class T>
  [[nodiscard]] std::span<const T> list(std::uint32_t tag, TIFFDataType type) const {
    const TIFFField* field = TIFFFindField(get(), tag, type);
    const T* values = nullptr;
    std::uint32_t count = 0;
    std::uint16_t short_count = 0;
    if (field == nullptr) return {};
    // A program that also uses GDAL has registered the tags, with a short count or none.
    if (TIFFFieldPassCount(field) == 0) {
      if (TIFFGetField(get(), tag, &values) == 1) count = std::strlen(reinterpret_cast<const char*>(values));
    } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
      TIFFGetField(get(), tag, &count, &values);
    } else {
      TIFFGetField(get(), tag, &short_count, &values);
    }
    return {values, count + short_count};
  }

 private:
  using Message = std::array<char, 200>;

  static int note(TIFF* /*file*/, void* message, const char* /*module*/, const char* format, va_list arguments) {
    std::vsnprintf(static_cast<Message*>(message)->data(), sizeof(Message), format, arguments);
    return 1;
  }

  mutable Message message_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> file_{nullptr, &TIFFClose};
};

[[noreturn]] void refuse_raster(const std::filesystem::path& path, const std::string& problem) {
  throw InputError{fmt::format("{}: {}", path.string(), problem)};
}

RasterFrame frame_in(const Tiff& tiff, const std::filesystem::path& path) {
  const auto scale = tiff.list<double>(geo::pixel_scale, TIFF_DOUBLE);
  const auto tie = tiff.list<double>(geo::tie_point, TIFF_DOUBLE);
  if (scale.size() < 2 || tie.size() != 6)
    refuse_raster(path, "has no georeference, or is rotated. Save it as a GeoTIFF with north up.");
  const auto directory = tiff.list<std::uint16_t>(geo::keys, TIFF_SHORT);
  std::map<int, int> keys;
  for (std::size_t i = 4; i + 3 < directory.size(); i += 4) keys[directory[i]] = directory[i + 3];
  if (keys[geo::linear_units] != 0 && keys[geo::linear_units] != geo::metre)
    refuse_raster(path, "is in feet or another unit. Reproject it to metres or degrees.");
  const double inset = keys[geo::raster_type] == geo::pixel_is_point ? 0.5 : 0;
  const int crs = keys[geo::projected_crs];
  return {.columns = static_cast<int>(tiff.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
          .rows = static_cast<int>(tiff.number<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
          .west = tie[3] - (tie[0] + inset) * scale[0],
          .north = tie[4] + (tie[1] + inset) * scale[1],
          .step_x = scale[0],
          .step_y = scale[1],
          .units = keys[geo::model_type] == geo::geographic              ? RasterFrame::Units::degrees
                   : crs != 0 || keys[geo::model_type] == geo::projected ? RasterFrame::Units::metres
                                                                         : RasterFrame::Units::unstated,
          .epsg = crs == 0 || crs == geo::user_defined ? std::nullopt : std::optional{crs}};
}

/// As a band of alpha, a further image or a file beside it. This moves through the file's images.
bool has_mask(const Tiff& tiff, const std::filesystem::path& path) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  bool found = std::any_of(kinds, kinds + count, [](int kind) { return kind != EXTRASAMPLE_UNSPECIFIED; });
  while (!found && TIFFReadDirectory(tiff.get()) == 1)
    found = (tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0;
  std::error_code error;
  return found || std::filesystem::exists(path.string() + ".msk", error);
}

template <class T>
double sample_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

/// Null for another kind.
auto sample_reader(int format, int bits) -> double (*)(const char*) {
  if (format == SAMPLEFORMAT_IEEEFP) return bits == 32 ? sample_at<float> : bits == 64 ? sample_at<double> : nullptr;
  const bool has_sign = format == SAMPLEFORMAT_INT;
  if (!has_sign && format != SAMPLEFORMAT_UINT) return nullptr;
  if (bits == 8) return has_sign ? sample_at<std::int8_t> : sample_at<std::uint8_t>;
  if (bits == 16) return has_sign ? sample_at<std::int16_t> : sample_at<std::uint16_t>;
  if (bits == 32) return has_sign ? sample_at<std::int32_t> : sample_at<std::uint32_t>;
  return nullptr;
}

void write_keys(TIFF* file, const RasterFrame& frame, const LayoutSettings& layout) {
  const auto field = [](geo::Tag tag, TIFFDataType type) {
    return TIFFFieldInfo{tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, 1, 1, const_cast<char*>("GeoTIFF")};
  };
  const TIFFFieldInfo fields[]{field(geo::pixel_scale, TIFF_DOUBLE), field(geo::tie_point, TIFF_DOUBLE),
                               field(geo::keys, TIFF_SHORT), field(geo::doubles, TIFF_DOUBLE)};
  TIFFMergeFieldInfo(file, fields, std::size(fields));
  const double scale[]{frame.step_x, frame.step_y, 0};
  const double tie[]{0, 0, 0, frame.west, frame.north, 0};
  TIFFSetField(file, geo::pixel_scale, 3, scale);
  TIFFSetField(file, geo::tie_point, 6, tie);
  if (!layout.epsg && !layout.origin_latitude_deg) return;

  std::vector<std::uint16_t> directory{1, 1, 0, 0};
  const auto add = [&](geo::Key key, std::uint16_t value, std::uint16_t tag = 0) {
    directory.insert(directory.end(), {key, tag, 1, value});
    ++directory[3];
  };
  add(geo::model_type, geo::projected);
  add(geo::raster_type, geo::pixel_is_area);
  if (layout.epsg) {
    add(geo::projected_crs, *layout.epsg);
  } else {
    add(geo::geographic_crs, geo::wgs84);
    add(geo::projected_crs, geo::user_defined);
    add(geo::projection, geo::user_defined);
    add(geo::method, geo::azimuthal_equidistant);
    add(geo::linear_units, geo::metre);
    const double doubles[]{0, 0, layout.origin_longitude_deg.value(), layout.origin_latitude_deg.value()};
    std::uint16_t index = 0;
    for (const geo::Key key : {geo::false_easting, geo::false_northing, geo::centre_longitude, geo::centre_latitude})
      add(key, index++, geo::doubles);
    TIFFSetField(file, geo::doubles, 4, doubles);
  }
  TIFFSetField(file, geo::keys, static_cast<int>(directory.size()), directory.data());
}

/// Each value has 32 bits.
std::string geotiff_bytes(const RasterFrame& frame, const LayoutSettings& layout, std::span<const std::byte> values,
                          int sample_format) {
  const Tiff tiff{
      [](TIFFOpenOptions* options) { return TIFFFdOpenExt(memfd_create("grid", MFD_CLOEXEC), "grid", "w", options); }};
  TIFF* file = tiff.get();
  const auto require = [&](bool done) {
    if (!done) throw Error{fmt::format("A GeoTIFF cannot be made: {}.", tiff.message())};
  };
  require(file != nullptr);
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, frame.columns);
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, frame.rows);
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 32);
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, sample_format);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  constexpr int strip_rows = 16;
  TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, strip_rows);
  write_keys(file, frame, layout);
  for (int row = 0; row < frame.rows; row += strip_rows) {
    const auto strip = values.subspan(sizeof(float) * row * frame.columns,
                                      sizeof(float) * std::min(strip_rows, frame.rows - row) * frame.columns);
    require(TIFFWriteRawStrip(file, row / strip_rows, const_cast<std::byte*>(strip.data()), strip.size_bytes()) > 0);
  }
  require(TIFFFlush(file) == 1);
  std::string bytes(lseek(TIFFFileno(file), 0, SEEK_END), '\0');
  require(pread(TIFFFileno(file), bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return bytes;
}

}  // namespace

void read_geotiff(const std::filesystem::path& path, const RasterSink& sink) {
  const Tiff tiff{[&](TIFFOpenOptions* options) { return TIFFOpenExt(path.c_str(), "r", options); }};
  const auto refuse_damage = [&] {
    refuse_raster(path, fmt::format("cannot be read as a TIFF file: {}.", tiff.message()));
  };
  if (tiff.get() == nullptr) refuse_damage();
  if (has_mask(tiff, path))
    refuse_raster(path, "marks its missing pixels with a mask. Save it with a no-data value in its place.");
  if (TIFFSetDirectory(tiff.get(), 0) != 1) refuse_damage();
  const int bits = tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto sample = sample_reader(tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);
  const auto colours = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  if (sample == nullptr || colours > PHOTOMETRIC_MINISBLACK)
    refuse_raster(path, "holds colours, or numbers of an unusual kind. Save its values as one band of Float32.");
  const auto no_data_text = tiff.list<char>(geo::no_data, TIFF_ASCII);
  const double blank =
      parse_number(std::string{no_data_text.begin(), std::ranges::find(no_data_text, '\0')}).value_or(NAN);
  const RasterFrame frame = frame_in(tiff, path);
  const PixelWindow window = sink.open(frame);

  // Strips are tiles of the whole width.
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const std::int64_t width = tiled ? tiff.number<std::uint32_t>(TIFFTAG_TILEWIDTH) : frame.columns;
  const std::int64_t height = tiff.number<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const bool interleaved = tiff.number<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const int pixel_bytes = bits / 8 * (interleaved ? tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) : 1);
  const tmsize_t block_bytes = tiled ? TIFFTileSize(tiff.get()) : TIFFStripSize(tiff.get());
  if (block_bytes <= 0 || block_bytes > largest_block_bytes || width == 0 || height == 0)
    refuse_raster(path, "has blocks of no size, or of over 256 MiB. Save it tiled.");
  std::vector<char> block(block_bytes);
  for (std::int64_t top = window.top / height * height; top < window.bottom; top += height) {
    for (std::int64_t left = window.left / width * width; left < window.right; left += width) {
      const std::uint32_t number = tiled ? TIFFComputeTile(tiff.get(), left, top, 0, 0) : top / height;
      int damaged = 0;
      // A sparse file leaves out blocks that are empty.
      if (TIFFGetStrileByteCountWithErr(tiff.get(), number, &damaged) == 0 && damaged == 0) continue;
      const tmsize_t read =
          (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff.get(), number, block.data(), block_bytes);
      const auto bottom = std::min<std::int64_t>(top + height, window.bottom);
      const auto right = std::min<std::int64_t>(left + width, window.right);
      if (read < (bottom - top) * width * pixel_bytes) refuse_damage();
      for (auto row = std::max<std::int64_t>(top, window.top); row < bottom; ++row) {
        for (auto column = std::max<std::int64_t>(left, window.left); column < right; ++column) {
          const double value = sample(&block[((row - top) * width + column - left) * pixel_bytes]);
          if (has_data(value, blank)) sink.take(static_cast<int>(column), static_cast<int>(row), value);
        }
      }
    }
  }
}

std::string to_geotiff(const RasterFrame& frame, const LayoutSettings& layout, std::span<const float> values) {
  return geotiff_bytes(frame, layout, std::as_bytes(values), SAMPLEFORMAT_IEEEFP);
}

std::string to_geotiff(const RasterFrame& frame, const LayoutSettings& layout, std::span<const std::int32_t> values) {
  return geotiff_bytes(frame, layout, std::as_bytes(values), SAMPLEFORMAT_INT);
}

}  // namespace ltemimo

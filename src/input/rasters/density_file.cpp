// Where users are, from a raster or from weighted points.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/files.hpp>

#include "input/rasters/raster.hpp"
#include "input/tables/places.hpp"
#include "network/user_drop.hpp"

namespace ltemimo {
namespace {

struct Density {
  std::vector<DensityPoint> points;
  std::optional<Point> spread_m;
  std::string note;
  bool cropped = false;  // To the network, although the scenario draws no limit.
};

const std::vector<const char*> weight_titles{"weight", "population", "users", "traffic"};

/// To a centimetre, which keeps the scenario's file short.
double rounded(double m) { return std::round(100 * m) / 100; }

/// "Traffic (GB)" is the weight too, in whatever unit. A coordinate's unit counts.
std::string title_without_unit(std::string_view title) {
  std::string_view rest = title;
  const std::string first = lower_case(take_word(rest));
  return std::ranges::count(weight_titles, first) > 0 && take_word(rest).starts_with('(') ? first : place_title(title);
}

Density read_points(const std::filesystem::path& path, const Scenario& scenario, const UserArea& area) {
  const Bounds area_m = area.outer_bounds_m();
  // No point's rectangle is wider than this.
  const double reach_m =
      std::max(scenario.users.density_spread_x_m.value_or(100), scenario.users.density_spread_y_m.value_or(0));

  Density density;
  const auto is_outside = [&](const DensityPoint& point) {
    return point.x_m < area_m[0] - reach_m || point.y_m < area_m[1] - reach_m || point.x_m > area_m[2] + reach_m ||
           point.y_m > area_m[3] + reach_m;
  };
  int rows = 0;
  const TableFormat format{
      {{"x_m", "latitude"}, weight_titles}, 10 * max_listed_rows, "docs/site-lists.md", title_without_unit};
  Point first;
  double extent_m = 0;
  bool in_metres = false;
  for_each_table_row(path, format, [&](const TableRow& row) {
    ++rows;
    const Point place = place_in(row, scenario.layout);
    if (rows == 1) first = place;
    extent_m = std::max(extent_m, (place - first).length());
    in_metres = !row.has("latitude");
    const auto weight = row.number<double>(
        *std::ranges::find_if(weight_titles, [&](const char* title) { return row.has(title); }), rules::weight);
    const DensityPoint point{rounded(place.x), rounded(place.y), weight};
    if (weight == 0 || ((area.is_a_limit() || density.cropped) && is_outside(point))) return;
    if (density.points.size() == max_density_points && !density.cropped) {
      density.cropped = true;
      std::erase_if(density.points, is_outside);
      if (is_outside(point)) return;
    }
    if (density.points.size() == max_density_points)
      throw row.error(
          fmt::format("over {} points lie in the users' area. Merge some, or give a raster.", max_density_points));
    density.points.push_back(point);
  });
  if (in_metres && extent_m > 0 && extent_m < 20 && first.length() < 202) {
    throw InputError{
        fmt::format("{}: all points lie within 20 m of ({}, {}), so these look like degrees. Call the columns "
                    "longitude and latitude.",
                    path.string(), first.x, first.y)};
  }
  density.note = fmt::format("{} of {} points have users.", density.points.size(), rows);
  return density;
}

/// Sums the pixels of the users' area, in squares of as few as the limit on points allows.
class PixelSums {
 public:
  PixelSums(const std::filesystem::path& path, const LayoutSettings& layout, const UserArea& area)
      : path_{path}, layout_{layout}, area_{area} {}

  PixelWindow open(const RasterFrame& frame) {
    frame_ = frame;
    check_frame();
    constexpr double reach_m = 20'000;  // A raster that goes further from the sites is of a whole region.
    const PixelWindow reached = window_round(reach_m);
    const bool regional = reached.right - reached.left < frame.columns || reached.bottom - reached.top < frame.rows;
    cropped_ = regional && !area_.is_a_limit();
    window_ = regional || area_.is_a_limit() ? window_round(0) : reached;
    const std::int64_t width = window_.right - window_.left;
    const std::int64_t height = window_.bottom - window_.top;
    if (width * height == 0) {
      refuse(fmt::format(
          "starts at ({}, {}), and misses the users' area round ({:.7g}, {:.7g}). Give it the sites' coordinates.",
          frame.west, frame.north, bounds_round(0)[0], bounds_round(0)[3]));
    }
    if (width * height > 1'000'000'000) refuse("has over a billion pixels in the users' area. Make it coarser.");
    while (divide_up(width, merged_) * divide_up(height, merged_) > max_density_points) ++merged_;
    columns_ = divide_up(width, merged_);
    sums_.resize(columns_ * divide_up(height, merged_));
    return window_;
  }

  void take(int column, int row, double value) {
    if (!rules::weight.allows(value)) {
      refuse(fmt::format("row {} has {}, which is no number of users. If that stands for no data, say so in the file.",
                         row + 1, value));
    }
    sums_[(row - window_.top) / merged_ * columns_ + (column - window_.left) / merged_] += value;
  }

  [[nodiscard]] Density density() const {
    const auto place = [&](std::int64_t column, std::int64_t row) {
      const Point at{frame_.west + (window_.left + (static_cast<double>(column) + 0.5) * merged_) * frame_.step_x,
                     frame_.north - (window_.top + (static_cast<double>(row) + 0.5) * merged_) * frame_.step_y};
      return in_degrees() ? to_metres(layout_, at) : at;
    };
    Density density;
    density.cropped = cropped_;
    for (std::int64_t i = 0; i < std::ssize(sums_); ++i) {
      if (sums_[i] == 0) continue;
      const Point centre = place(i % columns_, i / columns_);
      density.points.push_back({rounded(centre.x), rounded(centre.y), sums_[i]});
    }
    const std::int64_t row = std::ssize(sums_) / columns_ / 2;
    density.spread_m = {rounded((place(1, row) - place(0, row)).length()),
                        rounded((place(0, row + 1) - place(0, row)).length())};
    density.note =
        fmt::format("{} squares of {:.0f} by {:.0f} m have users, and are taken to be in {}.", density.points.size(),
                    density.spread_m->x, density.spread_m->y, in_degrees() ? "WGS 84" : "the sites' projection");
    return density;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError{fmt::format("{}: {}", path_.string(), problem)};
  }

  [[nodiscard]] bool in_degrees() const { return layout_.origin_latitude_deg.has_value(); }

  /// The users' area and a margin, in the raster's coordinates.
  [[nodiscard]] Bounds bounds_round(double margin_m) const {
    const auto [west, south, east, north] = area_.outer_bounds_m();
    Bounds area{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (const double x : {west - margin_m, (west + east) / 2, east + margin_m}) {
      for (const double y : {south - margin_m, north + margin_m}) {
        const Point at = in_degrees() ? to_degrees(layout_, {x, y}) : Point{x, y};
        area = {std::min(area[0], at.x), std::min(area[1], at.y), std::max(area[2], at.x), std::max(area[3], at.y)};
      }
    }
    return area;
  }

  [[nodiscard]] PixelWindow window_round(double margin_m) const {
    const auto [west, south, east, north] = bounds_round(margin_m);
    const auto held = [](double index, int count) { return static_cast<int>(std::clamp<double>(index, 0, count)); };
    return {held(std::floor((west - frame_.west) / frame_.step_x), frame_.columns),
            held(std::floor((frame_.north - north) / frame_.step_y), frame_.rows),
            held(std::ceil((east - frame_.west) / frame_.step_x), frame_.columns),
            held(std::ceil((frame_.north - south) / frame_.step_y), frame_.rows)};
  }

  void check_frame() const {
    if (!(frame_.step_x > 0 && frame_.step_y > 0 && frame_.columns > 0 && frame_.rows > 0) ||
        !std::isfinite(frame_.west + frame_.north + frame_.step_x + frame_.step_y))
      refuse("has pixels of no size or place. Save it again, with north up.");
    if (in_degrees() && frame_.units == RasterFrame::Units::metres)
      refuse("is projected, but the network is in degrees. Reproject it to EPSG:4326.");
    if (!in_degrees() && frame_.units == RasterFrame::Units::degrees)
      refuse("is in degrees, but the network is in metres. Reproject it to the sites' projection.");
    if (frame_.epsg && layout_.epsg && frame_.epsg != layout_.epsg)
      refuse(fmt::format("is in EPSG:{}, and layout.epsg is {}. Reproject it.", *frame_.epsg, *layout_.epsg));
  }

  const std::filesystem::path& path_;
  const LayoutSettings& layout_;
  const UserArea& area_;
  bool cropped_ = false;
  RasterFrame frame_;
  PixelWindow window_{};
  std::int64_t merged_ = 1;  // Pixels along the side of a square.
  std::int64_t columns_ = 0;
  std::vector<double> sums_;
};

}  // namespace

void add_density(Scenario& scenario, const std::filesystem::path& path, LoadReport* report) {
  Scenario resolved = scenario;
  resolved.users.density = {{}};  // So that a spread may be set.
  resolved = resolve(std::move(resolved));
  const Deployment deployment = deploy(resolved);
  const UserDrop drop{resolved, deployment, {}};

  const std::string ending = lower_case(path.extension().string());
  Density density;
  if (ending == ".tif" || ending == ".tiff" || ending == ".asc") {
    PixelSums sums{path, resolved.layout, drop.area()};
    (ending == ".asc" ? read_ascii_grid : read_geotiff)(
        path, {std::bind_front(&PixelSums::open, &sums), std::bind_front(&PixelSums::take, &sums)});
    density = sums.density();
  } else if (ending.ends_with("json")) {
    throw InputError{fmt::format("{}: a density cannot be GeoJSON. Save its points as CSV.", path.string())};
  } else {
    density = read_points(path, resolved, drop.area());
  }
  // With other coordinates than the sites', it would put every user out of reach.
  const auto is_near = [area = drop.area().outer_bounds_m()](const DensityPoint& point) {
    constexpr double reach_m = 100'000;
    return std::max({area[0] - point.x_m, point.x_m - area[2], area[1] - point.y_m, point.y_m - area[3]}) < reach_m;
  };
  if (std::ranges::none_of(density.points, is_near))
    throw InputError{
        fmt::format("{}: has no users in the network's area. Give it the sites' coordinates.", path.string())};

  UserSettings& users = scenario.users;
  users.density = std::move(density.points);
  if (density.spread_m && !users.density_spread_x_m && !users.density_spread_y_m) {
    users.density_spread_x_m = density.spread_m->x;
    users.density_spread_y_m = density.spread_m->y;
  }
  if (density.cropped) {
    scenario.warnings.push_back(fmt::format(
        "{} covers a whole region, so only the part round the sites has users. Set users.area_m to choose the part.",
        path.filename().string()));
  }
  scenario.notes.push_back(fmt::format("{}: {}", path.filename().string(), density.note));
  if (report == nullptr) return;
  report->files.push_back(path);
  report->notes.push_back(scenario.notes.back());
}

}  // namespace ltemimo

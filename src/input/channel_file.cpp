// A user's own channel: a table of gains or of paths, at points.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/files.hpp>
#include <numbers>

#include "core/host/text.hpp"
#include "core/require_range.hpp"
#include "input/tables/places.hpp"
#include "network/deployment.hpp"

namespace ltemimo {
namespace {

constexpr std::array<std::string_view, 8> matrix_columns{"theta_theta_re", "theta_theta_im", "theta_phi_re",
                                                         "theta_phi_im",   "phi_theta_re",   "phi_theta_im",
                                                         "phi_phi_re",     "phi_phi_im"};

TableKind channel_table_kind() {
  std::vector<Meaning> meanings{
      {"cell", "cellname cellid transmitter tx"}, {"site", "sitename siteid"},
      {"height_m", "heightagl agl z", "m"},       {"gain_db", "gain pathgain couplinggain", "db"},
      {"phase_deg", "phase", degree_units},       {"delay_ns", "delay tau", "ns", Meaning::with_unit},
      {"aod_deg", "aod", degree_units},           {"zod_deg", "zod", degree_units},
      {"aoa_deg", "aoa", degree_units},           {"zoa_deg", "zoa", degree_units}};
  for (const std::string_view name : matrix_columns) meanings.push_back({name});
  return {with_places(std::move(meanings)),
          true,
          {{"cell", "site"}, {"gain_db", "theta_theta_re"}},
          10 * max_listed_rows,
          "docs/own-channel.md",
          {},
          "delay tau loss",
          false,
          false};
}

/// The rows of a file, by their place.
class ChannelTable {
 public:
  /// A site, or a cell, or for paths a site on one band.
  using Sender = std::pair<int, int>;
  struct Row {
    Sender sender;
    ChannelPath path;
    double gain_db;
  };

  ChannelTable(std::string name, double reach_m) : name_{std::move(name)}, reach_m_{reach_m} {}

  /// The height is NaN if the file has none.
  std::vector<Row>& rows_at(Point place, double height_m) {
    std::vector<Spot>& near = squares_[square_of(place)];
    const auto is_it = [&](const Spot& spot) {
      return spot.place == place && !(std::abs(spot.height_m - height_m) > 0);
    };
    const auto found = std::find_if(near.rbegin(), near.rend(), is_it);
    return found == near.rend() ? near.emplace_back(Spot{place, height_m, {}}).rows : found->rows;
  }

  [[nodiscard]] const std::vector<Row>& nearest(const LinkEnds& ends) const {
    const Point place{ends.x_m, ends.y_m};
    const Spot* best = nullptr;
    double best_m = std::nextafter(reach_m_, HUGE_VAL);
    const auto [column, row] = square_of(place);
    for (int i = 0; i < 9; ++i) {
      const auto square = squares_.find({column + i % 3 - 1, row + i / 3 - 1});
      for (const Spot& spot : square == squares_.end() ? std::span<const Spot>{} : square->second) {
        const double rise_m = std::isnan(spot.height_m) ? 0 : spot.height_m - ends.height_m;
        if (const double m = std::hypot((spot.place - place).length(), rise_m); m < best_m)
          std::tie(best, best_m) = std::pair{&spot, m};
      }
    }
    if (best != nullptr) return best->rows;
    throw InputError{
        fmt::format("{} has no point within {} m of a user at {:.1f}, {:.1f}, {:.1f} m high. Add points, or keep the "
                    "users to them.",
                    name_, reach_m_, place.x, place.y, ends.height_m)};
  }

 private:
  struct Spot {
    Point place;
    double height_m;
    std::vector<Row> rows;
  };

  [[nodiscard]] std::pair<std::int64_t, std::int64_t> square_of(Point place) const {
    return {std::llround(place.x / reach_m_), std::llround(place.y / reach_m_)};
  }

  std::string name_;
  double reach_m_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Spot>> squares_;
};

/// Finds a cell or a site by its name, or else by its number.
class NumberByName {
 public:
  NumberByName(const char* meaning, std::span<const Cell> cells, bool sites) : meaning_{meaning} {
    for (int i = 0; i < std::ssize(cells); ++i) {
      const int number = sites ? cells[i].site : i;
      count_ = std::max(count_, number + 1);
      const auto [known, is_new] = numbers_.try_emplace(lower_case(sites ? cells[i].site_name : cells[i].name), number);
      if (known->second != number) known->second = -1;
    }
    numbers_.erase("");
  }

  [[nodiscard]] int of(const TableRow& row) const {
    const double number = parse_number(row.text(meaning_)).value_or(-1);
    auto named = numbers_.find(lower_case(row.text(meaning_)));
    // A program that takes the name 7 for a number writes 7.0.
    if (named == numbers_.end() && number >= 0) named = numbers_.find(fmt::format("{}", number));
    if (named != numbers_.end() && named->second < 0) throw row.wrong(meaning_, "a name that only one has");
    if (named != numbers_.end()) return named->second;
    if (number >= 0 && number < count_ && number == std::floor(number)) return static_cast<int>(number);
    throw row.wrong(meaning_, fmt::format("a name from the scenario, or a number from 0 to {}", count_ - 1));
  }

 private:
  const char* meaning_;
  std::map<std::string, int> numbers_;  // -1 for a name that several have.
  int count_ = 0;
};

constexpr Rule path_gain_db{-1000, 50};

ChannelPath path_in(const TableRow& row) {
  constexpr Rule azimuth{-360, 360};
  constexpr Rule zenith{0, 180};
  ChannelPath path{row.number<double>("delay_ns", {0, 1e6}), row.number<double>("aod_deg", azimuth),
                   row.number<double>("zod_deg", zenith), row.number<double>("aoa_deg", azimuth),
                   row.number<double>("zoa_deg", zenith)};
  if (row.has(matrix_columns[0])) {
    const auto part = [&](std::size_t i) { return row.number<double>(matrix_columns[i], {-100, 100}); };
    for (std::size_t i = 0; i < path.gain.size(); ++i) path.gain[i] = {part(2 * i), part(2 * i + 1)};
    return path;
  }
  // It keeps its polarisation, as a direct ray does: TR 38.901 equation 7.5-29.
  path.gain[0] = std::polar(std::sqrt(to_linear(row.number<double>("gain_db", path_gain_db))),
                            to_rad(row.number<double>("phase_deg", {-1e9, 1e9})));
  path.gain[3] = -path.gain[0];
  return path;
}

/// Ray tracers count in seconds, radians and linear gains, and a title need not say so. The values do.
class UnitCheck {
 public:
  void take(const TableRow& row, const ChannelPath& path) {
    const std::optional<double> gain_db = row.optional<double>("gain_db", path_gain_db);
    gains_are_linear_ = gains_are_linear_ && gain_db >= 0.0 && gain_db < 1.0;
    most_zenith_ = std::max({most_zenith_, path.zod_deg, path.zoa_deg});
    most_delay_ = std::max(most_delay_, path.delay_ns);
  }

  void finish(const Table& table) const {
    const auto refuse = [&](const char* problem) { throw table.source().error(0, problem); };
    if (gains_are_linear_) refuse("all its gains are from 0 to 1, so they seem to be linear. Give them in dB.");
    if (most_zenith_ < 3.15) refuse("all its zeniths are under pi, so its angles seem to be in radians. Give degrees.");
    if (most_delay_ > 0 && most_delay_ < 1e-3)
      refuse("all its delays are under 0.001, so they seem to be in seconds. Give ns.");
  }

 private:
  bool gains_are_linear_ = true;
  double most_zenith_ = 0;
  double most_delay_ = 0;
};

void require_columns(const Table& table, bool has_paths) {
  std::vector<std::string_view> needed{"cell"};
  if (has_paths) needed = {"delay_ns", "aod_deg", "zod_deg", "aoa_deg", "zoa_deg", "gain_db", "phase_deg"};
  if (table.has(matrix_columns[0])) {
    needed.resize(5);
    needed.insert(needed.end(), matrix_columns.begin(), matrix_columns.end());
  }
  for (const std::string_view column : needed) {
    if (!table.has(column))
      throw table.source().error(0, fmt::format("it has {}, but no column {}.", has_paths ? "paths" : "gains", column));
  }
}

}  // namespace

OwnChannel load_channel(const Scenario& scenario, const TableFile& file, double reach_m) {
  require_range("The reach in metres", reach_m, 0.001, 1e5);
  const Scenario resolved = resolve(scenario);
  const std::vector<Cell> cells = describe_cells(resolved);
  static const TableKind kind = channel_table_kind();
  Table table{{file, kind, ""}};
  const bool has_paths = table.has("delay_ns") || table.has("aod_deg") || table.has(matrix_columns[0]);
  require_columns(table, has_paths);
  const bool by_cell = table.has("cell");
  const NumberByName numbers{by_cell ? "cell" : "site", cells, !by_cell};
  std::vector<ChannelTable::Sender> senders;  // [cell]
  senders.reserve(cells.size());
  for (const Cell& cell : cells)
    senders.emplace_back(has_paths ? cell.site : static_cast<int>(senders.size()),
                         has_paths && by_cell ? cell.band : 0);

  PlaceReader places{table, resolved};
  const auto points = std::make_shared<ChannelTable>(file.path.string(), reach_m);
  std::map<ChannelTable::Sender, int> named_by;
  UnitCheck units;
  table.for_each_row([&](const TableRow& row) {
    const int number = numbers.of(row);
    const ChannelTable::Sender sender = by_cell ? senders[number] : ChannelTable::Sender{number, 0};
    if (named_by.try_emplace(sender, number).first->second != number)
      throw row.error(
          "a cell at the same place has paths above. They are between isotropic antennas, so give them once for all.");
    auto& rows = points->rows_at(places.nearby_metres_of(row),
                                 row.optional<double>("height_m", rules::height_m).value_or(no_data));
    if (!has_paths && std::ranges::count(rows, sender, &ChannelTable::Row::sender) > 0)
      throw row.error("this cell has a gain at this point already. Keep one.");
    rows.push_back({sender, has_paths ? path_in(row) : ChannelPath{},
                    has_paths ? 0 : row.number<double>("gain_db", path_gain_db)});
    units.take(row, rows.back().path);
  });
  places.check_extent(1);
  units.finish(table);

  if (!has_paths) {
    return {.gain_db = [points](const LinkEnds& ends) {
      const std::vector<ChannelTable::Row>& rows = points->nearest(ends);
      const auto found = std::ranges::find(rows, ChannelTable::Sender{ends.cell, 0}, &ChannelTable::Row::sender);
      return found == rows.end() ? -HUGE_VAL : found->gain_db;
    }};
  }
  return {.paths = [points, senders](const LinkEnds& ends) {
    std::vector<ChannelPath> paths;
    for (const ChannelTable::Row& row : points->nearest(ends)) {
      if (ends.cell < std::ssize(senders) && row.sender == senders[ends.cell]) paths.push_back(row.path);
    }
    return paths;
  }};
}

}  // namespace ltemimo

#include "output/result_tables.hpp"

#include <fmt/format.h>

#include <ltemimo/files.hpp>
#include <nlohmann/json.hpp>

#include "input/gis/plane.hpp"
#include "input/tables/csv.hpp"
#include "output/page.hpp"
#include "scenario/targets.hpp"

namespace ltemimo {
namespace {

/// Takes rows field by field, and writes them as CSV and as GeoJSON. Scripts count columns, so new ones go last.
class TableWriter {
 public:
  explicit TableWriter(const std::optional<Plane>& plane) : plane_{plane} {}

  void begin(int drop, Point place) {
    const bool is_feature = plane_ && drop == 0;
    degrees_ = plane_ ? plane_->to_degrees(place) : Point{no_data, no_data};
    properties_ = is_feature && std::isfinite(degrees_.length()) ? std::optional<std::string>{""} : std::nullopt;
    whole("drop", drop);
  }

  void whole(const char* name, std::optional<std::int64_t> value) { add(name, value ? fmt::to_string(*value) : ""); }
  /// Without `decimals`, in the fewest digits that give it back.
  void real(const char* name, std::optional<double> value, std::optional<int> decimals = {}) {
    add(name, !std::isfinite(value.value_or(no_data)) ? ""
              : decimals                              ? fmt::format("{:.{}f}", *value, *decimals)
                                                      : fmt::to_string(*value));
  }
  void text(const char* name, const std::string& value) {
    add(name, csv_text(value),
        properties_ ? nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) : "");
  }

  /// GeoJSON is on the globe, where only true north has a meaning.
  void azimuth(std::optional<double> grid_deg, double true_deg) {
    add("azimuth_deg", grid_deg ? fmt::to_string(*grid_deg) : "", grid_deg ? fmt::format("{:.2f}", true_deg) : "null");
  }

  /// The row's last fields are its place on Earth.
  void end() {
    real("latitude", degrees_.y, 7);
    real("longitude", degrees_.x, 7);
    rows_.back() = '\n';
    if (!header_.ends_with('\n')) header_.back() = '\n';
    if (!properties_) return;
    features_ += fmt::format(
        R"({}{{"type":"Feature","geometry":{{"type":"Point","coordinates":[{:.7f},{:.7f}]}},"properties":{{{}}}}})",
        features_.empty() ? "\n" : ",\n", degrees_.x, degrees_.y, properties_->substr(1));
  }

  void write(const std::string& stem, std::vector<NamedText>& files) const {
    files.push_back({stem + ".csv", header_ + rows_});
    if (plane_)
      files.push_back({stem + ".geojson",
                       fmt::format("{{\"type\":\"FeatureCollection\",\"generator\":\"ltemimo\",\"features\":[{}\n]}}\n",
                                   features_)});
  }

 private:
  void add(const char* name, const std::string& number) { add(name, number, number.empty() ? "null" : number); }
  void add(const char* name, const std::string& csv, const std::string& json) {
    if (!header_.ends_with('\n')) header_.append(name) += ',';
    rows_.append(csv) += ',';
    if (properties_) *properties_ += fmt::format(R"(,"{}":{})", name, json);
  }

  const std::optional<Plane>& plane_;
  Point degrees_;
  std::string header_;
  std::string rows_;
  std::string features_;
  std::optional<std::string> properties_;  // Of a row that is a feature.
};

/// Takes the same fields, and keeps them as columns.
class ColumnWriter {
 public:
  explicit ColumnWriter(const std::optional<Plane>& plane) : plane_{plane} {}

  void begin(int drop, Point place) {
    degrees_ = plane_ ? plane_->to_degrees(place) : Point{no_data, no_data};
    next_ = 0;
    whole("drop", drop);
  }
  void whole(const char* name, std::int64_t value) { add(name, value); }
  template <class T>
  void whole(const char* name, std::optional<T> value) {
    real(name, value);
  }
  void real(const char* name, std::optional<double> value, int /*decimals*/ = 0) { add(name, value.value_or(no_data)); }
  void text(const char* name, const std::string& value) { add(name, value); }
  void azimuth(std::optional<double> grid_deg, double /*true_deg*/) { real("azimuth_deg", grid_deg); }
  void end() {
    real("latitude", degrees_.y);
    real("longitude", degrees_.x);
  }

  std::vector<Column> columns;

 private:
  template <class T>
  void add(const char* name, const T& value) {
    if (next_ == columns.size()) columns.push_back({name, std::vector<T>{}});
    std::get<std::vector<T>>(columns[next_++].values).push_back(value);
  }

  const std::optional<Plane>& plane_;
  Point degrees_;
  std::size_t next_ = 0;
};

std::string band_name(const Scenario& scenario, int band) {
  return scenario.band.empty() ? "" : scenario.band[band].name;
}

void add_traffic(auto& row, const UserTraffic& traffic, const std::array<const char*, 4>& names) {
  row.whole(names[0], traffic.perceived_mbps ? traffic.delivered_packets : 0);
  row.real(names[1], traffic.perceived_mbps, 6);
  row.real(names[2], traffic.perceived_mbps ? traffic.mean_delay_ms : no_data, 2);
  row.whole(names[3], traffic.perceived_mbps && traffic.in_outage);
}

void add_load(auto& row, const std::optional<OfferedLoad>& offered, const std::array<const char*, 5>& names) {
  const OfferedLoad load = offered.value_or(OfferedLoad{no_data, no_data, no_data, no_data});
  row.real(names[0], load.mbps, 6);
  row.real(names[1], load.load, 4);
  row.real(names[2], load.low, 4);
  row.real(names[3], load.high, 4);
  row.whole(names[4], offered ? std::optional{load.overloaded} : std::nullopt);
}

void add_user(auto& row, const Scenario& scenario, const UserResult& user) {
  row.begin(user.drop, {user.x_m, user.y_m});
  row.whole("user", user.user);
  row.whole("cell", user.cell);
  row.real("x_m", user.x_m, 2);
  row.real("y_m", user.y_m, 2);
  row.real("height_m", user.height_m);
  row.whole("indoor", user.indoor);
  row.whole("line_of_sight", user.line_of_sight);
  row.real("coupling_loss_db", user.coupling_loss_db, 3);
  row.real("geometry_db", user.geometry_db, 3);
  row.real("dl_mbps", user.dl_mbps, 6);
  row.real("ul_mbps", user.ul_mbps, 6);
  row.whole("antennas", user.antennas);
  row.real("ul_full_power_fraction", user.ul_full_power_fraction, 4);
  row.text("group", user.group ? scenario.group[*user.group].name : "");
  row.whole("handovers", user.handovers);
  add_traffic(row, user.dl_traffic, {"dl_packets", "dl_perceived_mbps", "dl_delay_ms", "dl_outage"});
  add_traffic(row, user.ul_traffic, {"ul_packets", "ul_perceived_mbps", "ul_delay_ms", "ul_outage"});
  row.real("rsrp_dbm", user.rsrp_dbm, 3);
  row.whole("in_coverage", user.in_coverage());
  row.whole("dl_in_coverage", user.dl_in_coverage);
  row.whole("ul_in_coverage", user.ul_in_coverage);
  row.whole("dl_waiting_packets", user.dl_traffic.waiting_packets);
  row.whole("ul_waiting_packets", user.ul_traffic.waiting_packets);
  row.text("name", user.user < std::ssize(scenario.user) ? scenario.user[user.user].name : "");
  row.text("band", band_name(scenario, user.band));
  row.whole("carriers", user.carriers);
  row.real("present_fraction", user.present_fraction, 4);
  row.text("shortfall", shortfall_names[static_cast<int>(user.shortfall)]);
  row.end();
}

void add_cell(auto& row, const Scenario& scenario, const std::optional<Plane>& plane, const CellResult& cell) {
  const Point place{cell.x_m, cell.y_m};
  const double north_deg = plane ? plane->grid_azimuth_deg(place, 0) : 0;
  const double true_deg =
      cell.azimuth_deg ? std::fmod(shortened(*cell.azimuth_deg - north_deg, 2) + 720, 360) : no_data;
  row.begin(cell.drop, place);
  row.whole("cell", cell.cell);
  row.whole("site", cell.site);
  row.text("name", cell.name);
  row.real("x_m", cell.x_m, 2);
  row.real("y_m", cell.y_m, 2);
  row.real("height_m", cell.height_m);
  row.azimuth(cell.azimuth_deg, true_deg);
  row.real("tilt_deg", cell.tilt_deg);
  row.real("mechanical_tilt_deg", cell.mechanical_tilt_deg);
  row.real("power_dbm", cell.power_dbm);
  row.whole("ports", cell.ports);
  row.whole("rx_antennas", cell.rx_antennas);
  row.whole("users", cell.users);
  row.real("dl_mbps", cell.dl_mbps, 6);
  row.real("ul_mbps", cell.ul_mbps, 6);
  row.real("dl_prb_use", cell.dl_prb_use, 4);
  row.real("ul_prb_use", cell.ul_prb_use, 4);
  row.real("interference_over_thermal_db", cell.interference_over_thermal_db, 2);
  row.whole("small", cell.small);
  row.whole("on", cell.on);
  add_load(row, cell.dl_offered, {"dl_offered_mbps", "dl_load", "dl_load_low", "dl_load_high", "dl_overloaded"});
  add_load(row, cell.ul_offered, {"ul_offered_mbps", "ul_load", "ul_load_low", "ul_load_high", "ul_overloaded"});
  row.whole("users_short", cell.users_short);
  row.text("site_name", cell.site_name);
  row.text("band", band_name(scenario, cell.band));
  row.real("frequency_mhz", cell.frequency_mhz);
  row.whole("earfcn", cell.earfcn);
  row.real("bandwidth_mhz", cell.bandwidth_mhz);
  row.whole("pci", cell.pci);
  row.real("true_azimuth_deg", true_deg, 2);
  row.real("on_fraction", cell.on_fraction, 4);
  row.end();
}

}  // namespace

std::vector<NamedText> result_tables(const Results& results) {
  const std::optional<Plane> plane = plane_on_earth(results.scenario.layout);
  std::vector<NamedText> files;
  TableWriter cells{plane};
  for (const CellResult& cell : results.cells) add_cell(cells, results.scenario, plane, cell);
  cells.write("cells", files);
  TableWriter users{plane};
  for (const UserResult& user : results.users) add_user(users, results.scenario, user);
  users.write("users", files);
  return files;
}

std::vector<Column> user_columns(const Results& results) {
  const std::optional<Plane> plane = plane_on_earth(results.scenario.layout);
  ColumnWriter users{plane};
  for (const UserResult& user : results.users) add_user(users, results.scenario, user);
  return std::move(users.columns);
}

std::vector<Column> cell_columns(const Results& results) {
  const std::optional<Plane> plane = plane_on_earth(results.scenario.layout);
  ColumnWriter cells{plane};
  for (const CellResult& cell : results.cells) add_cell(cells, results.scenario, plane, cell);
  return std::move(cells.columns);
}

}  // namespace ltemimo

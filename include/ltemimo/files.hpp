#pragma once

#include <filesystem>
#include <ltemimo/channel.hpp>
#include <ltemimo/results.hpp>
#include <ltemimo/scenario.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// A table of sites, tracks, packets or weighted points: CSV, a workbook or a GIS file. docs/files.md has the forms.
struct TableFile {
  std::filesystem::path path{};
  std::map<std::string, std::string> columns{};              ///< Such as {"x_m", "Easting"}; "" for no column.
  std::map<std::string, std::vector<std::string>> filter{};  ///< Keeps rows with one of the values in each column.
  std::string encoding{};                                    ///< Such as "windows-1252". Empty: UTF-8.
  std::string layer{};        ///< Or a workbook's sheet. Empty: the one that has the columns.
  std::optional<int> epsg{};  ///< Of its places. Unset: what it states, or else the layout's.
  std::string start{};        ///< The time in it at which the run starts. Empty: 0, or a clock's first.
};

/// A list of sites, or of cells if it has azimuths. docs/site-lists.md has the columns.
using SiteFile = TableFile;

/// What was read, assumed and skipped while loading.
struct LoadReport {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;    ///< On each table.
  std::vector<std::string> skipped;  ///< Their rows that were left out or merged, and why.
  std::vector<std::string> assumed;  ///< `KEY = VALUE` for each setting that took its default.
};

/// Appends the file's cells to `scenario.cell`. A row with no azimuth becomes `scenario.layout.sectors` cells.
/// A layout with no place on Earth gets the list's projection, or an origin in the middle of the sites.
/// @throws InputError naming the file, line and value. `scenario` is then unchanged.
void add_sites(Scenario& scenario, const SiteFile& file, LoadReport* report = nullptr);

/// An MSI (Planet) file. The pattern's name is the file's. @throws InputError naming the file, line and value.
[[nodiscard]] AntennaPattern load_pattern(const std::filesystem::path& path);

/// Sets `scenario.users.density` from a raster or a table of weighted points.
/// Add the sites first. docs/site-lists.md describes the formats.
/// @throws InputError. `scenario` is then unchanged.
void add_density(Scenario& scenario, const TableFile& file, LoadReport* report = nullptr);
void add_density(Scenario& scenario, const std::filesystem::path& path, LoadReport* report = nullptr);

/// Appends a user for each track of a table to `scenario.user`. docs/movement.md describes the format.
/// @throws InputError naming the file, line and value. `scenario` is then unchanged.
void add_tracks(Scenario& scenario, const TableFile& file, LoadReport* report = nullptr);
void add_tracks(Scenario& scenario, const std::filesystem::path& path);

/// Reads what `scenario.ground` names, round the network. Add the sites and the users first.
/// @throws InputError. `scenario` is then unchanged.
void load_ground(Scenario& scenario, LoadReport* report = nullptr);

/// A packet trace from a table, for `TrafficSettings::trace`. docs/traffic.md describes the format.
/// @throws InputError naming the file, line and value.
[[nodiscard]] std::vector<TracedPacket> load_trace(const TableFile& file, LoadReport* report = nullptr);
[[nodiscard]] std::vector<TracedPacket> load_trace(const std::filesystem::path& path);

/// A table of gains or of paths at points, for this scenario's cells. A user takes the nearest point, which must be
/// within `reach_m`. @throws InputError naming the file, line and value.
[[nodiscard]] OwnChannel load_channel(const Scenario& scenario, const TableFile& file, double reach_m = 10);

/// Reads and checks a TOML scenario and the files that it names. Each override is `KEY=VALUE`, as for `ltemimo run
/// --set`.
/// @throws InputError naming the file, line, key and value.
[[nodiscard]] Scenario load_scenario(const std::filesystem::path& path, const std::vector<std::string>& overrides = {},
                                     LoadReport* report = nullptr);

/// The same for such a file's text. The files that it names are found from the working directory.
[[nodiscard]] Scenario parse_scenario(const std::string& text, const std::vector<std::string>& overrides = {});

/// A scenario file that loads as `scenario`, and needs no other file but those of its ground.
[[nodiscard]] std::string to_toml(const Scenario& scenario);

/// Keeps other processes and threads from writing results into a directory, for as long as it lives.
class DirectoryClaim {
 public:
  /// Creates the directory, and removes it again if nothing was written.
  /// @throws InputError if it cannot be written, or another has claimed it.
  explicit DirectoryClaim(const std::filesystem::path& directory);

 private:
  std::shared_ptr<void> lock_;
};

/// Finds out before a long run whether files of these names could go into `directory`. Creates nothing.
/// @throws InputError if it cannot be written, or one would replace a file that is not as ltemimo left it.
void check_output_directory(const std::filesystem::path& directory, const std::vector<std::string>& names);

/// Finds out before a long run whether `write_results` would refuse `directory`. Creates nothing.
/// @throws InputError as above, or if it holds a study.
void check_results_directory(const std::filesystem::path& directory);

enum class SingleFile { any, timeline, stream_recording, junit, error_curves, predictions, saved_simulation };

/// The same for a file that stands by itself.
/// @throws InputError if it cannot be written, or is there and does not start as ltemimo's files of that kind do.
void check_output_file(const std::filesystem::path& path, SingleFile kind = SingleFile::any);

/// One column of users.csv or cells.csv, with its values unrounded. A field that is empty there is NaN, so a column of
/// whole numbers that may have such fields is of `double`.
struct Column {
  std::string name;
  std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>> values;
};

[[nodiscard]] std::vector<Column> user_columns(const Results& results);
[[nodiscard]] std::vector<Column> cell_columns(const Results& results);
/// The text of summary.json.
[[nodiscard]] std::string to_json(const Results& results);

/// Writes summary.json, users.csv, cells.csv, scenario.toml and report.html; audit.csv after an audit; and
/// cells.geojson and users.geojson for a network on Earth. Earlier ones stay until all are on the disk.
/// @throws InputError as above, or Error if the writing fails.
void write_results(const Results& results, const std::filesystem::path& directory);

}  // namespace ltemimo
#pragma GCC visibility pop

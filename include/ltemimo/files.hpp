#pragma once

#include <filesystem>
#include <ltemimo/results.hpp>
#include <ltemimo/scenario.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ltemimo {

/// A CSV or GeoJSON list of sites, or of cells if it has azimuths. docs/site-lists.md describes the format.
struct SiteFile {
  std::filesystem::path path{};
  std::map<std::string, std::string> columns{};              ///< Such as {"x_m", "Easting"}; "" for no column.
  std::map<std::string, std::vector<std::string>> filter{};  ///< Keeps rows with one of the values in each column.
  std::string encoding{};                                    ///< Such as "windows-1252". Empty: UTF-8.
};

/// What was read, assumed and skipped while loading.
struct LoadReport {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;    ///< On the site list and the density.
  std::vector<std::string> skipped;  ///< Their rows that were left out or merged, and why.
  std::vector<std::string> assumed;  ///< `KEY = VALUE` for each setting that took its default.
};

/// Appends the file's cells to `scenario.cell`. A row with no azimuth becomes `scenario.layout.sectors` cells.
/// Degrees are projected around the layout's origin, which becomes the middle of the sites if it is unset.
/// @throws InputError naming the file, line and value. `scenario` is then unchanged.
void add_sites(Scenario& scenario, const SiteFile& file, LoadReport* report = nullptr);

/// An MSI (Planet) file. The pattern's name is the file's. @throws InputError naming the file, line and value.
[[nodiscard]] AntennaPattern load_pattern(const std::filesystem::path& path);

/// Sets `scenario.users.density` from a GeoTIFF, an ASCII grid or a CSV file of weighted points, as far as they lie in
/// the users' area. Add the sites first. docs/site-lists.md describes the formats.
/// @throws InputError. `scenario` is then unchanged.
void add_density(Scenario& scenario, const std::filesystem::path& path, LoadReport* report = nullptr);

/// Appends a user for each track of a CSV file to `scenario.user`. docs/movement.md describes the format.
/// @throws InputError naming the file, line and value. `scenario` is then unchanged.
void add_tracks(Scenario& scenario, const std::filesystem::path& path);

/// A packet trace from a CSV file, for `TrafficSettings::trace`. docs/traffic.md describes the format.
/// @throws InputError naming the file, line and value.
[[nodiscard]] std::vector<TracedPacket> load_trace(const std::filesystem::path& path);

/// Reads and checks a TOML scenario and the files that it names. Each override is `KEY=VALUE`, as for `ltemimo run
/// --set`.
/// @throws InputError naming the file, line, key and value.
[[nodiscard]] Scenario load_scenario(const std::filesystem::path& path, const std::vector<std::string>& overrides = {},
                                     LoadReport* report = nullptr);

/// A scenario file that loads as `scenario`, and needs no other file.
[[nodiscard]] std::string to_toml(const Scenario& scenario);

/// Finds out before a long run whether `write_results` would refuse `directory`. Creates nothing.
/// @throws InputError if it cannot be written, or holds a scenario.toml that is not among earlier results.
void check_results_directory(const std::filesystem::path& directory);

/// The same for a single file, such as a timeline. @throws InputError if it cannot be written.
void check_output_file(const std::filesystem::path& path);

/// Writes summary.json, users.csv, cells.csv, scenario.toml and report.html. Earlier ones stay until all are on the
/// disk.
/// @throws InputError as above, or Error if the writing fails.
void write_results(const Results& results, const std::filesystem::path& directory);

}  // namespace ltemimo

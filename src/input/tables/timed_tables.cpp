// Packet traces and tracks.

#include <algorithm>
#include <ltemimo/files.hpp>
#include <map>

#include "input/tables/places.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

double time_ms_of(const TableRow& row) {
  if (row.has("time_ms")) return row.number<double>("time_ms", rules::time_ms);
  return 1000 * row.number<double>("time_s", {0, rules::time_ms.high / 1000});
}

}  // namespace

std::vector<TracedPacket> load_trace(const std::filesystem::path& path) {
  std::vector<TracedPacket> trace;
  for_each_table_row(
      path, {{{"time_ms", "time_s"}, {"bytes"}}, max_listed_rows, "docs/traffic.md"}, [&](const TableRow& row) {
        trace.push_back(
            {time_ms_of(row), row.number("bytes", rules::packet_bytes), row.optional("user", {0, max_users - 1})});
      });
  std::ranges::stable_sort(trace, {}, &TracedPacket::time_ms);
  return trace;
}

void add_tracks(Scenario& scenario, const std::filesystem::path& path) {
  std::vector<UserSpec> users;
  std::map<std::string, std::size_t> index_of;
  const TableFormat format{
      {{"time_ms", "time_s"}, {"x_m", "latitude"}}, max_listed_rows, "docs/movement.md", place_title};
  for_each_table_row(path, format, [&](const TableRow& row) {
    if (row.has("user") && row.text("user").empty()) throw row.wrong("user", "the name or number of its track");
    if (lower_case(row.text("user")) == "total")
      throw row.error("the row is called Total, so it looks like a sum of the others. Remove it.");
    const auto [entry, is_new] = index_of.try_emplace(row.text("user"), users.size());
    if (is_new) {
      const std::string group = row.text("group");
      if (!group.empty() && std::ranges::count(scenario.group, group, &GroupSpec::name) == 0)
        throw row.wrong("group", "the name of a [[group]]");
      users.push_back({.group = group});
    }
    std::vector<Waypoint>& track = users[entry->second].track;
    const Point place = place_in(row, scenario.layout);
    const Waypoint point{time_ms_of(row), place.x, place.y};
    if (!track.empty()) {
      const Waypoint& last = track.back();
      if (point.time_ms == last.time_ms && point.x_m == last.x_m && point.y_m == last.y_m) return;
      if (point.time_ms <= last.time_ms)
        throw row.error(
            "the time is not after this track's row before. Sort by time, and name each track in a column user.");
      if (const double kmh = speed_kmh_between(last, point); kmh > rules::speed_kmh.high) {
        throw row.error(
            fmt::format("the user would need {:.0f} km/h, and the limit is {}. Check the place and the time's unit.",
                        kmh, rules::speed_kmh.high));
      }
    }
    track.push_back(point);
  });
  scenario.user.insert(scenario.user.end(), users.begin(), users.end());
}

}  // namespace ltemimo

#include "channel/range_warning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "channel/model_tables.hpp"

namespace ltemimo {

void warn_of_model_range(const Scenario& scenario, const Deployment& deployment, Network& network) {
  const ModelTable& model = model_table(scenario.channel.model);
  std::vector<std::string> breaches;
  const auto note = [&](const char* who, const auto& items, const auto& value_of, Interval range, const char* unit) {
    const auto outside = [&](double value) { return value < range.low || value > range.high; };
    const auto count = std::ranges::count_if(items, outside, value_of);
    const std::string from = range.low < range.high ? fmt::format("{} to ", range.low) : "";
    if (count > 0) breaches.push_back(fmt::format("{} not {}{} {}: {}", who, from, range.high, unit, count));
  };
  const auto distance_m = [&](const User& user) {
    return deployment.offset(deployment.sites[network.cells[user.cell].site], {user.x_m, user.y_m}).length();
  };
  const std::array ghz{scenario.carrier.frequency_ghz, scenario.carrier.uplink_frequency_ghz.value()};
  note("sites", deployment.sites, &Site::height_m, model.range.site_m, "m high");
  note("users", network.users, &User::height_m, model.range.user_m, "m high");
  note("users", network.users, distance_m, model.range.distance_m, "m from their cell");
  note("carriers", ghz, std::identity{}, model.range.ghz, "GHz");
  if (breaches.empty()) return;
  network.warnings.push_back(fmt::format("{} is used outside its range ({}).", model.name, fmt::join(breaches, "; ")));
}

}  // namespace ltemimo

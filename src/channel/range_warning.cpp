#include "channel/range_warning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "channel/model_tables.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

namespace {

/// For the small sites or the others, and the users that they serve.
void warn_of_layer(const Scenario& scenario, const Deployment& deployment, bool small, Network& network) {
  std::vector<Site> sites;
  std::ranges::copy_if(deployment.sites, std::back_inserter(sites),
                       [&](const Site& site) { return site.small == small; });
  if (sites.empty()) return;
  std::vector<User> users;
  std::ranges::copy_if(network.users, std::back_inserter(users),
                       [&](const User& user) { return network.cells[user.cell].small == small; });
  const ModelTable& model = model_table(channel_model(scenario, small));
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
  note("sites", sites, &Site::height_m, model.range.site_m, "m high");
  note("users", users, &User::height_m, model.range.user_m, "m high");
  note("users", users, distance_m, model.range.distance_m, "m from their cell");
  note("carriers", ghz, std::identity{}, model.range.ghz, "GHz");
  if (breaches.empty()) return;
  network.warnings.push_back(fmt::format("{} is used outside its range ({}).", model.name, fmt::join(breaches, "; ")));
}

}  // namespace

void warn_of_model_range(const Scenario& scenario, const Deployment& deployment, Network& network) {
  for (const bool small : {false, true}) warn_of_layer(scenario, deployment, small, network);
}

}  // namespace ltemimo

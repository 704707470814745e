#include "channel/propagation.hpp"

#include <algorithm>

namespace ltemimo {
namespace {

LinkGeometry with_held_user(const ModelTable& table, LinkGeometry geometry) {
  geometry.user_height_m = std::clamp(geometry.user_height_m, table.range.user_m.low, table.range.user_m.high);
  return geometry;
}

}  // namespace

double los_probability(ChannelModel model, const LinkGeometry& geometry) {
  const ModelTable& table = model_table(model);
  return table.los_probability == nullptr ? 0 : table.los_probability(with_held_user(table, geometry));
}

double environment_height_m(ChannelModel model, const LinkGeometry& geometry, double uniform) {
  const ModelTable& table = model_table(model);
  const LinkGeometry held = with_held_user(table, geometry);
  const double low = 1 / (1 + los_law::height_advantage(held));
  if (!table.high_environment || uniform <= low) return 1;
  // One of 12, 15, ..., hUT - 1.5.
  const int choices = static_cast<int>(std::floor((held.user_height_m - 1.5 - 12) / 3)) + 1;
  const double height_m = choices > 0 ? 12 + 3 * std::floor(choices * (1 - uniform) / (1 - low)) : 1;
  return height_m < geometry.site_height_m ? height_m : 1;
}

double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                    double environment_m) {
  const ModelTable& table = model_table(model);
  const double d2_m = std::max(geometry.distance_m, table.nearest_m);
  const double rise_m = geometry.site_height_m - geometry.user_height_m;
  constexpr double lowest_site_m = 1.5;  // Above the environment, or the breakpoint would be negative.
  return table.path_loss_db({.los = los,
                             .d2_m = d2_m,
                             .d3_m = std::sqrt(d2_m * d2_m + rise_m * rise_m),
                             .site_m = std::max(geometry.site_height_m, lowest_site_m),
                             .user_m = with_held_user(table, geometry).user_height_m,
                             .environment_m = environment_m,
                             .ghz = frequency_ghz});
}

DepartureZenith departure_zenith(ChannelModel model, zenith_law::Link link) {
  const ModelTable& table = model_table(model);
  link.user_height_m = with_held_user(table, link).user_height_m;
  return table.departure_zenith(link);
}

}  // namespace ltemimo

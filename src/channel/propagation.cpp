#include "channel/propagation.hpp"

#include <algorithm>

#include "core/units.hpp"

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

double draw_environment_height_m(ChannelModel model, const LinkGeometry& geometry, RandomStream& random) {
  const ModelTable& table = model_table(model);
  const LinkGeometry held = with_held_user(table, geometry);
  if (!table.high_environment || random.uniform() < 1 / (1 + los_law::height_advantage(held))) return 1;
  // One of 12, 15, ..., hUT - 1.5.
  const int choices = static_cast<int>(std::floor((held.user_height_m - 1.5 - 12) / 3)) + 1;
  const double height_m = choices > 0 ? 12 + 3 * random.below(choices) : 1;
  return height_m < geometry.site_height_m ? height_m : 1;
}

double path_loss_db(ChannelModel model, bool los, const LinkGeometry& geometry, double frequency_ghz,
                    double environment_height_m) {
  const ModelTable& table = model_table(model);
  const double d2_m = std::max(geometry.distance_m, table.nearest_m);
  const double rise_m = geometry.site_height_m - geometry.user_height_m;
  constexpr double lowest_site_m = 1.5;  // Above the environment, or the breakpoint would be negative.
  return table.path_loss_db({.los = los,
                             .d2_m = d2_m,
                             .d3_m = std::sqrt(d2_m * d2_m + rise_m * rise_m),
                             .site_m = std::max(geometry.site_height_m, lowest_site_m),
                             .user_m = with_held_user(table, geometry).user_height_m,
                             .environment_m = environment_height_m,
                             .ghz = frequency_ghz});
}

double Building::loss_db(double frequency_ghz) const {
  const double inside_db = 0.5 * depth_m + deviation_db;
  if (wall == Wall::fixed) return 20 + inside_db;
  const bool high_loss = wall == Wall::high_loss;
  const double window_db = high_loss ? 23 + 0.3 * frequency_ghz : 2 + 0.2 * frequency_ghz;
  const double window_share = high_loss ? 0.7 : 0.3;
  const double concrete_db = 5 + 4 * frequency_ghz;
  return 5 - to_db(window_share * to_linear(-window_db) + (1 - window_share) * to_linear(-concrete_db)) + inside_db;
}

Building draw_building(Walls walls, double high_loss_fraction, RandomStream& random) {
  const bool high_loss = random.uniform() < high_loss_fraction && walls == Walls::urban;
  const double depth_m = (walls == Walls::urban ? 25 : 10) * std::min({random.uniform(), random.uniform()});
  const double deviation_db = (high_loss ? 6.5 : 4.4) * random.normal();
  if (walls != Walls::urban && walls != Walls::rural) return {};
  return {high_loss ? Building::Wall::high_loss : Building::Wall::low_loss, depth_m, deviation_db};
}

DepartureZenith departure_zenith(ChannelModel model, zenith_law::Link link) {
  const ModelTable& table = model_table(model);
  link.user_height_m = with_held_user(table, link).user_height_m;
  return table.departure_zenith(link);
}

}  // namespace ltemimo

#include <algorithm>
#include <cmath>
#include <numbers>
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

double share_of(const Results& results, const std::function<bool(const UserResult&)>& holds) {
  return static_cast<double>(std::ranges::count_if(results.users, holds)) / static_cast<double>(results.users.size());
}

Scenario crowded(Scenario scenario) {
  scenario.users.count = 4000;
  scenario.users.min_distance_m = 0;
  scenario.channel.fading = Fading::identity;
  return scenario;
}

/// The sites span a square of 1,600 m, and users live up to 400 m beyond it.
TEST(UserArea, HasTheHolesThatTheSitesSurround) {
  const Results results = attach(crowded(listed_town(true)));
  const double area_m2 = 1600 * 1600 + 4 * 1600 * 400 + std::numbers::pi * 400 * 400;
  EXPECT_NEAR(
      share_of(results, [](const UserResult& user) { return std::max(std::abs(user.x_m), std::abs(user.y_m)) < 400; }),
      800 * 800 / area_m2, 0.02);
  EXPECT_EQ(
      share_of(results, [](const UserResult& user) { return std::max(std::abs(user.x_m), std::abs(user.y_m)) > 1200; }),
      0);
}

TEST(UserArea, LeavesOutTheLandBetweenTwoTowns) {
  Scenario scenario = crowded(listed_town());
  for (CellSpec cell : listed_town().cell) {
    cell.x_m += 60'000;
    scenario.cell.push_back(cell);
  }
  const Results results = attach(scenario);
  EXPECT_EQ(share_of(results, [](const UserResult& user) { return user.x_m > 1200 && user.x_m < 58'800; }), 0);
  EXPECT_NEAR(share_of(results, [](const UserResult& user) { return user.x_m > 30'000; }), 0.5, 0.032);
}

TEST(UserArea, FollowsARoadOfSitesInALine) {
  Scenario scenario =
      crowded({.cell = {{}, {.x_m = 3000, .y_m = 3000}, {.x_m = 3300, .y_m = 3300}, {.x_m = 3600, .y_m = 3600}}});
  const Results results = attach(scenario);
  EXPECT_EQ(share_of(results, [](const UserResult& user) { return std::abs(user.x_m - user.y_m) > 600.001; }), 0);
  EXPECT_GT(share_of(results, [](const UserResult& user) { return user.x_m > 1000 && user.x_m < 2000; }), 0.2);
}

TEST(UserArea, GivesWayToADensityUnlessTheScenarioDrawsIt) {
  Scenario scenario = crowded(listed_town());
  scenario.users.density = {{0, 100, 1}, {5000, 0, 3}};
  const auto is_far = [](const UserResult& user) { return user.x_m > 4000; };
  EXPECT_NEAR(share_of(attach(scenario), is_far), 0.75, 0.03);
  scenario.users.radius_m = 500;
  EXPECT_EQ(share_of(attach(scenario), is_far), 0);
}

}  // namespace
}  // namespace ltemimo::testing

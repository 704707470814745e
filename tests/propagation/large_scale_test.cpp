#include "propagation/large_scale.hpp"

#include <algorithm>
#include <numeric>

#include "fading/multipath.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using Values = std::vector<double>;

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}
double covariance(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size()) - mean(a) * mean(b);
}
double deviation(const Values& values) { return std::sqrt(covariance(values, values)); }
double correlation(const Values& a, const Values& b) { return covariance(a, b) / deviation(a) / deviation(b); }
double median(Values values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

TEST(Building, HasTheModelsWallsDepthAndSpread) {
  EXPECT_NEAR(Building{Building::Wall::low_loss}.loss_db(2), 11.83, 0.01);
  EXPECT_NEAR(Building{Building::Wall::high_loss}.loss_db(3.5), 26.85, 0.01);
  Values depths;
  Values deviations;
  Values high_loss;
  Shelter shelter{{}, {}};
  for (int draw = 0; draw < 100'000; ++draw) {
    if (draw % 100 == 0) shelter = {{1, draw / 100}, {}};
    const Point place{1000.0 * (draw % 10), 100.0 * (draw % 100)};
    const Building building = shelter.building(place, Walls::urban, 0);
    depths.push_back(building.depth_m);
    deviations.push_back(building.deviation_db);
    high_loss.push_back(shelter.building(place, Walls::urban, 0.2).wall == Building::Wall::high_loss ? 1 : 0);
  }
  EXPECT_NEAR(mean(high_loss), 0.2, 0.006);
  EXPECT_NEAR(mean(depths), 25.0 / 3, 0.08);  // Four standard errors, like the next.
  EXPECT_NEAR(deviation(deviations), 4.4, 0.04);
}

/// Many independent sites in one place, seen by outdoor users of UMa without line of sight.
class ManySites : public ::testing::Test {
 protected:
  static constexpr int sites = 3000;
  static constexpr double error = 0.073;  // Four standard errors of a correlation.

  static Scenario make_scenario() {
    Scenario scenario;
    scenario.channel.line_of_sight = LineOfSight::never;
    return resolve(scenario);
  }

  static Deployment make_deployment() {
    Deployment deployment;
    for (int site = 0; site < sites; ++site)
      deployment.sites.add({.position = {}, .height_m = 25, .key = key_of(site, 0)});
    return deployment;
  }
  [[nodiscard]] SitePath path(int site, double x_m) const {
    return large_scale_.path(SiteId{site}, {.position = {x_m, 0}, .height_m = 1.5});
  }

  Scenario scenario_ = make_scenario();
  Deployment deployment_ = make_deployment();
  ThreadPool threads_{2};
  LargeScale large_scale_{scenario_, deployment_, {3, 0}, threads_};
};

TEST_F(ManySites, ShadowingDecorrelatesExponentiallyWithDistance) {
  const auto shadowing_at = [&](double x_m) {
    Values db(sites);
    for (int site = 0; site < sites; ++site) db[site] = large_scale_.shadowing_db(path(SiteId{site}, x_m));
    return db;
  };
  const Values here = shadowing_at(200);
  EXPECT_NEAR(deviation(here), 6, 6 * error);
  for (const double apart_m : {5.0, 25.0, 50.0, 150.0})
    EXPECT_NEAR(correlation(here, shadowing_at(200 + apart_m)), std::exp(-apart_m / 50), error);
}

TEST_F(ManySites, SpreadsFollowTheTableAt6Ghz) {
  Values shadowing;
  Values delay;
  Values departure;
  Values measured_delay;
  const auto rays = std::make_unique<Multipath>();
  for (int site = 0; site < sites; ++site) {
    const SitePath link = path(SiteId{site}, 200);
    const Spreads<float> spreads = find_clusters(large_scale_.stage(), link).spreads;
    shadowing.push_back(to_db(link.gain.downlink));
    delay.push_back(std::log10(spreads.delay_s));
    departure.push_back(std::log10(spreads.asd_deg));

    draw_multipath(large_scale_, link, {2, 2}, {{3, 0}, Purpose::clusters, site}, *rays);
    std::array<double, 3> moments{};
    for (int i = 0; i < rays->taps * rays_per_tap; ++i) {
      const double power = std::pow(rays->amplitude[ray_index(i / rays_per_tap, i % rays_per_tap)], 2);
      for (int n = 0; n < 3; ++n) moments[n] += power * std::pow(rays->delay_s[i / rays_per_tap], n);
    }
    ASSERT_NEAR(moments[0], 0.99, 0.0101);
    measured_delay.push_back(std::sqrt(moments[2] / moments[0] - std::pow(moments[1] / moments[0], 2)) /
                             spreads.delay_s);
  }
  EXPECT_NEAR(mean(delay), -6.28 - 0.204 * std::log10(6), 0.39 * error);
  EXPECT_NEAR(deviation(delay), 0.39, 0.39 * error);
  EXPECT_NEAR(correlation(shadowing, delay), -0.4, error);
  EXPECT_NEAR(correlation(shadowing, departure), -0.6, error);
  EXPECT_NEAR(correlation(delay, departure), 0.4, error);
  EXPECT_NEAR(median(measured_delay), 1, 0.1);
}

}  // namespace
}  // namespace ltemimo::testing

// Each channel model's laws and tables against their sources, and what a scenario may ask of it.

#include <algorithm>

#include "core/pack.hpp"
#include "propagation/large_scale.hpp"
#include "scenario/fields.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

struct Geometry {
  double distance_m;
  double site_height_m;
  double user_height_m;

  [[nodiscard]] LinkGeometry<float> single() const {
    return {static_cast<float>(distance_m), static_cast<float>(site_height_m), static_cast<float>(user_height_m)};
  }
};

/// A run asks with a float, and a map on the CPU with a pack.
double path_loss_db(ChannelModel model, bool los, const Geometry& geometry, double ghz, float environment_m) {
  const ModelLaws laws = model_table(model).laws();
  const LinkGeometry<float> one = geometry.single();
  const LinkGeometry<Pack> eight{one.distance_m, one.site_height_m, one.user_height_m};
  const float loss_db = laws.path_loss_db(los, one, static_cast<float>(ghz), environment_m);
  EXPECT_NEAR(lane(laws.path_loss_db<Pack>(los, eight, static_cast<float>(ghz), environment_m), 0), loss_db, 1e-3);
  return loss_db;
}

std::vector<ChannelModel> every_model() {
  std::vector<ChannelModel> models(std::size(channel_model_names));
  for (std::size_t i = 0; i < models.size(); ++i) models[i] = static_cast<ChannelModel>(i);
  return models;
}

/// By the reference tables' names of a family and a scenario.
ChannelModel model_called(const std::string& family, const std::string& scenario) {
  using enum ChannelModel;
  static const std::map<std::string, ChannelModel> models{{"TR38.901 UMa", uma},
                                                          {"TR38.901 UMi", umi},
                                                          {"TR38.901 RMa", rma},
                                                          {"TR38.901 InH", inh},
                                                          {"TR36.873 3D-UMa", tr36873_uma},
                                                          {"TR36.873 3D-UMi", tr36873_umi},
                                                          {"M.2135 InH", m2135_inh},
                                                          {"M.2135 UMi", m2135_umi},
                                                          {"M.2135 UMa", m2135_uma},
                                                          {"M.2135 RMa", m2135_rma},
                                                          {"TR25.814 macro", case1},
                                                          {"Hata urban-medium", hata_urban},
                                                          {"Hata urban-large", hata_large_city},
                                                          {"Hata suburban", hata_suburban},
                                                          {"Hata open", hata_open},
                                                          {"COST231 urban-medium", cost231},
                                                          {"COST231 urban-large", cost231_metropolitan}};
  return models.at(family + " " + scenario);
}

TEST(PathLoss, MatchesEveryReferencePoint) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  const std::vector<Row> points = reference_table("channel/pathloss-points.csv");
  EXPECT_GE(points.size(), 197);
  for (const Row& row : points) {
    const auto loss_db = [&](const std::string& scenario) {
      return path_loss_db(model_called(row.at("model"), scenario), row.at("condition") == "LOS",
                          {row.real("d2d_m"), row.real("h_bs_m"), row.real("h_ut_m")}, row.real("fc_ghz"), 1);
    };
    // No model joins an area's relief to a large city's a(hUT), but the two corrections add.
    const std::string& name = row.at("scenario");
    const double ours_db =
        name == "suburban-large" || name == "open-large"
            ? loss_db(name.substr(0, name.find('-'))) + loss_db("urban-large") - loss_db("urban-medium")
            : loss_db(name);
    EXPECT_NEAR(ours_db, row.real("pathloss_db"), 0.01) << ::testing::PrintToString(row);
  }
}

TEST(PathLoss, HasSpotValuesOfEveryModel) {
  using enum ChannelModel;
  struct Spot {
    ChannelModel model;
    Geometry geometry;
    double ghz;
    double los_db;  ///< 0 if there is none.
    double nlos_db;
  };
  // From ns-3 and Simu5G where they have the law, and otherwise from its formula.
  const Spot spots[]{{uma, {1000, 25, 1.5}, 5, 109.725, 144.764},
                     {umi, {1000, 10, 1.5}, 5, 119.311, 143.189},
                     {rma, {1000, 35, 1.5}, 5, 108.558, 133.522},
                     {inh, {50, 3, 1.5}, 5, 75.775, 99.782},
                     {inh_mixed, {50, 3, 1.5}, 5, 75.775, 99.782},
                     {tr36873_uma, {35, 25, 1.5}, 2, 69.768, 83.076},
                     {tr36873_umi, {10, 10, 22.5}, 2, 60.516, 68.426},
                     {m2135_inh, {90, 6, 1.5}, 3.4, 76.456, 106.748},
                     {m2135_umi, {200, 10, 1.5}, 2.5, 88.879, 117.494},
                     {m2135_uma, {500, 25, 1.5}, 2, 96.936, 125.058},
                     {m2135_rma, {1000, 35, 1.5}, 0.8, 93.553, 117.595},
                     {case1, {250, 32, 1.5}, 2, 0, 105.463},
                     {case3, {1000, 32, 1.5}, 0.9, 0, 120.9},
                     {hata_urban, {10'000, 50, 3}, 0.9, 0, 153.285},
                     {hata_large_city, {10'000, 50, 3}, 0.9, 0, 154.435},
                     {hata_suburban, {10'000, 50, 3}, 0.9, 0, 143.342},
                     {hata_open, {10'000, 50, 3}, 0.9, 0, 124.778},
                     {cost231, {10'000, 50, 3}, 1.8, 0, 162.582},
                     {cost231_metropolitan, {10'000, 50, 3}, 1.8, 0, 167.256}};
  static_assert(std::size(spots) == std::size(channel_model_names));
  for (const Spot& spot : spots) {
    SCOPED_TRACE(model_table(spot.model).name);
    EXPECT_NEAR(path_loss_db(spot.model, false, spot.geometry, spot.ghz, 1), spot.nlos_db, 0.01);
    if (spot.los_db == 0) continue;
    EXPECT_NEAR(path_loss_db(spot.model, true, spot.geometry, spot.ghz, 1), spot.los_db, 0.01);
  }
}

TEST(PathLoss, IsALossAtAnyGeometry) {
  RandomStream random{{1, 0}, Purpose::user_position, 0};
  const auto decades = [&](double low, double high) { return std::pow(10, random.uniform(low, high)); };
  for (const ChannelModel model : every_model()) {
    for (int draw = 0; draw < 2000; ++draw) {
      const Geometry geometry{decades(-1, 6), decades(-1, 3), decades(-1, 3)};
      const double ghz = decades(-0.39, 2);
      const double loss_db = path_loss_db(
          model, draw % 2 == 0, geometry, ghz,
          model_table(model).laws().environment_height_m(geometry.single(), static_cast<float>(random.uniform())));
      ASSERT_TRUE(std::isfinite(loss_db) && loss_db > 0)
          << model_table(model).name << " loses " << loss_db << " dB over " << geometry.distance_m << " m from "
          << geometry.site_height_m << " m to " << geometry.user_height_m << " m at " << ghz << " GHz";
    }
  }
}

/// A table's entries, by the reference's names.
std::map<std::string, FrequencyLaw> entries_of(const ConditionTable& table) {
  const ClusterTable& clusters = table.clusters;
  std::map<std::string, FrequencyLaw> entries{
      {"c_DS", table.cluster_delay_spread_ns}, {"n_clusters", {static_cast<double>(clusters.count)}},
      {"r_tau", {clusters.delay_scaling}},     {"zeta", {clusters.shadowing_db}},
      {"c_ASD", {clusters.asd_deg}},           {"c_ASA", {clusters.asa_deg}},
      {"c_ZSA", {clusters.zsa_deg}},           {"mu_XPR", {clusters.xpr_mean_db}},
      {"sigma_XPR", {clusters.xpr_sigma_db}}};
  const std::array<std::string, lsp::count> names{"SF", "K", "DS", "ASD", "ASA", "ZSD", "ZSA"};
  for (int row = 0, pair = 0; row < lsp::count; ++row) {
    const std::string quantity = (row >= lsp::ds ? "lg" : "") + names[row];
    entries["mu_" + quantity] = table.mean[row];
    entries["sigma_" + quantity] = table.sigma[row];
    entries["dcorr_" + names[row]] = {table.correlation_distance_m[row]};
    for (int column = 0; column < row; ++column)
      entries["corr_" + names[column] + "_" + names[row]] = {table.cross_correlation[pair++]};
  }
  return entries;
}

/// What a reference table holds of one scenario and condition.
std::map<std::string, FrequencyLaw> reference_entries(const std::vector<Row>& rows, const std::string& scenario,
                                                      const std::string& condition) {
  // Where no spread is tabulated, the second sub-cluster is 5 ns late, and that is 1.28 spreads.
  std::map<std::string, FrequencyLaw> entries{{"c_DS", {5 / 1.28}}};
  for (const Row& row : rows) {
    if (row.at("scenario") == scenario && row.at("condition") == condition)
      entries[row.at("parameter")] = {row.real("const"), row.real("log_coef"), row.real("log_shift")};
  }
  return entries;
}

/// An entry that the reference lacks must be 0.
void expect_same_entries(const ConditionTable& table, std::map<std::string, FrequencyLaw> reference) {
  for (const auto& [name, law] : entries_of(table)) {
    for (const double ghz : {2.0, 28.0}) EXPECT_NEAR(law.at(ghz), reference[name].at(ghz), 1e-12) << name;
    reference.erase(name);
  }
  EXPECT_THAT(reference, ::testing::IsEmpty());
}

TEST(ModelTables, EqualTheReferenceTables) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  std::map<int, Row> scaling;
  for (const Row& row : reference_table("channel/tables/cluster-scaling.csv")) scaling[row.whole("n_clusters")] = row;
  const std::map<std::string, Condition> conditions{
      {"LOS", Condition::los}, {"NLOS", Condition::nlos}, {"O2I", Condition::indoor}};
  int tables = 0;
  for (const auto& [family, file] :
       std::map<std::string, std::string>{{"TR38.901", "tr38901"}, {"TR36.873", "tr36873"}, {"M.2135", "m2135"}}) {
    const std::vector<Row> rows = reference_table("channel/tables/" + file + "-parameters.csv");
    for (const Row& row : rows) {
      if (row.at("parameter") != "n_clusters" || row.at("scenario") == "SMa") continue;
      SCOPED_TRACE(::testing::Message{} << family << " " << row.at("scenario") << " " << row.at("condition"));
      const ChannelModel model = model_called(family, row.at("scenario"));
      const ConditionTable& table = model_table(model)[conditions.at(row.at("condition"))];
      expect_same_entries(table, reference_entries(rows, row.at("scenario"), row.at("condition")));
      const Row& factors = scaling.at(row.whole("const"));
      EXPECT_EQ(table.clusters.azimuth_scaling,
                factors.real(model == ChannelModel::m2135_inh ? "c_phi_m2135_inh" : "c_phi"));
      EXPECT_EQ(table.clusters.zenith_scaling, family == "M.2135" ? 0 : factors.real("c_theta"));
      ++tables;
    }
  }
  EXPECT_EQ(tables, 11 + 6 + 9);
}

TEST(ModelTables, DistanceLawsBorrowTheClustersOfM2135) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  using enum ChannelModel;
  const std::vector<Row> rows = reference_table("channel/tables/m2135-parameters.csv");
  for (const ChannelModel model : every_model()) {
    if (model < case1) continue;
    SCOPED_TRACE(model_table(model).name);
    auto borrowed = reference_entries(rows,
                                      model == hata_suburban ? "SMa"
                                      : model == hata_open   ? "RMa"
                                                             : "UMa",
                                      "NLOS");
    borrowed["sigma_SF"] = {8};  // The shadowing is Case 1's.
    borrowed["dcorr_SF"] = {50};
    for (const Condition condition : {Condition::nlos, Condition::indoor})
      expect_same_entries(model_table(model)[condition], borrowed);
  }
}

TEST(ModelTables, DepartureZenithsFollowTheReferenceTable) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  // The table's formulas for the offset, at 100 m, a user 4.5 m high and 6 GHz.
  const std::map<std::string, double> blocked_offset_deg{{"UMa", -3.00926}, {"UMi", -1.99526},    {"RMa", -1.03642},
                                                         {"InH", 0},        {"3D-UMa", -3.01995}, {"3D-UMi", -3.16228}};
  for (const Row& row : reference_table("channel/tables/zsd-zod-offset.csv")) {
    SCOPED_TRACE(::testing::PrintToString(row));
    const bool clear = row.at("condition") == "LOS";
    const auto zenith_at = [&](Geometry geometry) {
      return departure_zenith(model_table(model_called(row.at("model"), row.at("scenario"))).zenith, geometry.single(),
                              row.at("condition") != "NLOS", row.at("condition") == "O2I", 6);
    };
    EXPECT_NEAR(zenith_at({100, 10, 4.5}).offset_deg, clear ? 0 : blocked_offset_deg.at(row.at("scenario")), 1e-5);
    if (row.at("scenario") == "InH") {
      const DepartureZenith<float> office = zenith_at({10, 3, 1});
      EXPECT_NEAR(office.mean_lg_spread, clear ? 2.228 - 1.43 * std::log10(7) : 1.08, 1e-6);
      EXPECT_NEAR(office.sigma_lg_spread, clear ? 0.3 + 0.13 * std::log10(7) : 0.36, 1e-6);
      continue;
    }
    for (const Geometry geometry : {Geometry{40, 10, 1.5}, {60, 6, 10}, {9000, 25, 4.5}}) {
      const double rise_m = geometry.user_height_m - geometry.site_height_m;
      const std::map<std::string, double> height_m{{"hUT-1.5", geometry.user_height_m - 1.5},
                                                   {"abs(hUT-hBS)", std::abs(rise_m)},
                                                   {"max(hUT-hBS;0)", std::max(rise_m, 0.0)}};
      const double mean = row.real("per_km") * geometry.distance_m / 1000 +
                          row.real("height_coef") * height_m.at(row.at("height_term")) + row.real("const");
      EXPECT_NEAR(zenith_at(geometry).mean_lg_spread, std::max(mean, row.real("floor")), 1e-6);
      EXPECT_NEAR(zenith_at(geometry).sigma_lg_spread, row.real("sigma_lgZSD"), 1e-6);
    }
  }
}

TEST(LineOfSight, HasTheProbabilitiesOfEachModel) {
  using enum ChannelModel;
  const auto expect = [](ChannelModel model, double distance_m, double probability, double user_m = 1.5) {
    EXPECT_NEAR(model_table(model).laws().los_probability(Geometry{distance_m, 25, user_m}.single()), probability, 1e-5)
        << model_table(model).name << " at " << distance_m << " m";
  };
  for (const ChannelModel model : {umi, tr36873_umi, m2135_umi}) expect(model, 100, 0.23098);
  for (const ChannelModel model : {uma, tr36873_uma, m2135_uma}) expect(model, 100, 0.34767);
  for (const ChannelModel model : {uma, tr36873_uma}) expect(model, 100, 0.55427, 22.5);
  expect(m2135_uma, 100, 0.34767, 22.5);  // Only the 3D models favour a high user.
  for (const ChannelModel model : {rma, m2135_rma}) expect(model, 1010, std::exp(-1));
  expect(inh, 49, std::exp(-44 / 70.8));
  expect(inh, 100, 0.54 * std::exp(-51 / 211.7));
  expect(inh_mixed, 5.9, std::exp(-1));
  expect(inh_mixed, 39.1, 0.32 * std::exp(-1));
  expect(m2135_inh, 31.5, std::exp(-0.5));
  expect(m2135_inh, 37, 0.5);
  for (const ChannelModel model : every_model()) expect(model, 1, model < case1 ? 1 : 0);
}

/// Of users at one offset from as many sites, which lie far apart and have few in a drop.
std::vector<SitePath> paths_of_crowd(const ChannelSettings& channel, const UserSpec& place, int count) {
  constexpr int sites = 20;
  Scenario scenario = flat_link();
  scenario.channel = channel;
  scenario.cell.resize(sites);
  scenario.user.assign(sites, place);
  for (int site = 0; site < sites; ++site) scenario.cell[site].y_m = scenario.user[site].y_m = 1000.0 * site;
  scenario = resolve(scenario);
  const Deployment deployment = deploy(scenario);
  ThreadPool threads{1};
  std::vector<SitePath> paths;
  for (int drop = 0; std::ssize(paths) < count; ++drop) {
    const LargeScale large_scale{scenario, deployment, {1, drop}, threads};
    const UserDrop users{scenario, deployment, {1, drop}};
    for (int site = 0; site < sites; ++site)
      paths.push_back(large_scale.path(SiteId{site}, users.terminal(UeId{site})));
  }
  return paths;
}

TEST(LineOfSight, OfAnIndoorUserEndsAtTheWallUnlessToldOtherwise) {
  constexpr int count = 20'000;
  const auto street = [](double m) { return std::min(18 / m, 1.0) * (1 - std::exp(-m / 36)) + std::exp(-m / 36); };
  double to_wall = 0;  // The depth is uniform over 25 m.
  for (int step = 0; step < 250; ++step) to_wall += street(50 - 0.1 * (step + 0.5)) / 250;
  for (const bool ends_at_wall : {true, false}) {
    const auto paths = paths_of_crowd({.model = ChannelModel::m2135_umi, .line_of_sight_to_wall = ends_at_wall},
                                      {.x_m = 50, .indoor = true}, count);
    EXPECT_NEAR(static_cast<double>(std::ranges::count_if(paths, &SitePath::outdoor_los)) / count,
                ends_at_wall ? to_wall : street(50), 4 * 0.5 / std::sqrt(count));
  }
}

TEST(Penetration, HasEachModelsMeanAndSpread) {
  using enum ChannelModel;
  constexpr int count = 10'000;
  const auto expect = [](ChannelModel model, const UserSpec& inside, double mean_db, double sigma_db) {
    SCOPED_TRACE(model_table(model).name);
    const ChannelSettings channel{.model = model, .line_of_sight = LineOfSight::never, .shadowing = false};
    const double outside = paths_of_crowd(channel, {.x_m = inside.x_m}, 1)[0].gain.downlink;
    double sum = 0;
    double squares = 0;
    for (const SitePath& path : paths_of_crowd(channel, inside, count)) {
      const double excess_db = to_db(outside / path.gain.downlink) - mean_db;
      sum += excess_db;
      squares += excess_db * excess_db;
    }
    const double tolerance_db = 4 * sigma_db / std::sqrt(count) + 0.005;
    EXPECT_NEAR(sum / count, 0, tolerance_db);
    EXPECT_NEAR(std::sqrt(squares / count), sigma_db, tolerance_db);
  };
  const UserSpec indoors{.x_m = 200, .indoor = true};
  expect(m2135_uma, {.x_m = 200, .in_car = true}, 9, 5);
  expect(case1, indoors, 20, 0);
  expect(inh, indoors, 0, 0);
  // Half a decibel for each metre of a uniform depth, or of the lesser of two.
  for (const ChannelModel model : {tr36873_uma, tr36873_umi, m2135_umi})
    expect(model, indoors, 20 + 12.5 / 2, 12.5 / std::sqrt(12));
  expect(rma, indoors, 11.83 + 5.0 / 3, std::hypot(4.4, 5 / std::sqrt(18)));
}

/// The covariance, over drops, of one user's shadowing towards two sites that stand together.
double shadowing_covariance(ChannelModel model, LineOfSight sight, double distance_m, int other_site) {
  constexpr int drops = 1000;
  Scenario scenario;
  scenario.channel = {.model = model, .line_of_sight = sight};
  scenario = resolve(scenario);
  Deployment deployment;
  deployment.sites.add({.position = {}, .height_m = 35});
  deployment.sites.add({.position = {}, .height_m = 35, .key = key_of(1, 0)});
  const Terminal terminal{.position = {distance_m, 0}, .height_m = 1.5};
  ThreadPool threads{1};
  double sum = 0;
  for (int drop = 0; drop < drops; ++drop) {
    const LargeScale large_scale{scenario, deployment, {1, drop}, threads};
    sum += large_scale.shadowing_db(large_scale.path(SiteId{0}, terminal)) *
           large_scale.shadowing_db(large_scale.path(SiteId{other_site}, terminal));
  }
  return sum / drops;
}

TEST(Shadowing, IsHalfSharedBetweenSitesInCase1AndGrowsPastTheRuralBreakpoint) {
  const double error = 4 * std::sqrt(2.0 / 1000);  // Four standard errors of a variance, as a share of it.
  EXPECT_NEAR(shadowing_covariance(ChannelModel::case1, LineOfSight::never, 200, 0), 64, 64 * error);
  EXPECT_NEAR(shadowing_covariance(ChannelModel::case1, LineOfSight::never, 200, 1), 32, 64 * error);
  // 2 pi x 35 m x 1.5 m / 0.15 m is 2,199 m.
  for (const ChannelModel model : {ChannelModel::rma, ChannelModel::m2135_rma}) {
    EXPECT_NEAR(shadowing_covariance(model, LineOfSight::always, 2150, 0), 16, 16 * error);
    EXPECT_NEAR(shadowing_covariance(model, LineOfSight::always, 2250, 0), 36, 36 * error);
  }
}

TEST_P(EachBackend, EveryModelCarriesDataWithEveryFading) {
  for (const ChannelModel model : every_model()) {
    // Each model has its clusters, and takes one of the other fadings in turn.
    for (const int fading : {0, 1 + static_cast<int>(model) % 4}) {
      SCOPED_TRACE(::testing::Message{} << model_table(model).name << ", " << fading_names[fading]);
      Scenario scenario;
      scenario.run = {.duration_ms = 12, .warmup_ms = 0};
      scenario.carrier.bandwidth_mhz = 3;
      scenario.users.count = 20;
      scenario.channel = {.model = model, .fading = static_cast<Fading>(fading), .explicit_links = 4};
      int not_finite = 0;
      const auto observe = [&](const TtiOutcome& outcome) {
        for (const auto grants : {outcome.downlink, outcome.uplink}) {
          for (const GrantOutcome& sent : grants) not_finite += std::isfinite(sent.blocks[0].sinr_db) ? 0 : 1;
        }
      };
      const Results results = run(scenario, {.engine = engine(), .on_tti = observe});
      EXPECT_EQ(not_finite, 0);
      EXPECT_THAT(users_csv(results), ::testing::Not(::testing::ContainsRegex("nan|inf")));
      EXPECT_GT(results.downlink.delivered_bits, 0);
      EXPECT_GT(results.uplink.delivered_bits, 0);
    }
  }
}

std::vector<std::string> warnings_of(Scenario scenario) {
  scenario.run.duration_ms = 0;
  return run(scenario, {.engine = {.backend = Backend::cpu}}).warnings;
}

TEST(ModelRange, HoldsEachMeasuredModelsOwnDeployment) {
  for (const ChannelModel model : every_model()) {
    if (model >= ChannelModel::hata_urban) continue;  // Any grid has users within their least distance of 1 km.
    Scenario scenario;
    scenario.channel = {.model = model, .fading = Fading::identity};
    scenario.layout.sites = 1;
    EXPECT_THAT(warnings_of(scenario), ::testing::IsEmpty());
  }
}

TEST(ModelRange, OneWarningNamesEveryBreachThatMatters) {
  Scenario scenario{.carrier = {.frequency_ghz = 1.6},
                    .cells = {.height_m = 20},
                    .channel = {.model = ChannelModel::hata_urban},
                    .cell = {{}},
                    .user = {{.x_m = 1000}}};
  EXPECT_THAT(warnings_of(scenario), ::testing::IsEmpty());
  scenario.carrier.uplink_frequency_ghz = 1.7;
  scenario.cells.height_m = 14;
  scenario.user = {{.x_m = 999}, {.x_m = 20'001}, {.x_m = 5000, .height_m = 21}};
  EXPECT_THAT(warnings_of(scenario),
              ::testing::ElementsAre(
                  "Hata's urban law is used outside its range: it was made for 0.15 to 1.5 GHz, and a carrier is at "
                  "1.7; it was made for sites 30 to 200 m high, and 1 of 1 are under half or over twice that; it was "
                  "made for users 1 to 10 m high, and 1 of the listed users are not; it was made for users 1000 to "
                  "20000 m from their site, and 2 of the listed users are not. Check channel.model."));
}

TEST(ChannelSettings, ThatAModelCannotMeetAreRefusedByKey) {
  const auto expect_refusal = [](const ChannelSettings& channel, const UserSettings& users, const UserSpec& user,
                                 const std::string& key) {
    const Scenario scenario{.users = users, .channel = channel, .user = {{}, user}};
    EXPECT_THAT([&] { std::ignore = resolve(scenario); },
                ::testing::AllOf(throws_saying<InputError>(key),
                                 ::testing::Throws<InputError>(::testing::Property(&InputError::key, key))));
  };
  for (const ChannelModel model : every_model()) {
    if (model >= ChannelModel::case1)
      expect_refusal({.model = model, .line_of_sight = LineOfSight::always}, {}, {}, "channel.line_of_sight");
  }
  for (const Fading fading : {Fading::clusters, Fading::identity})
    expect_refusal({.fading = fading, .correlation = Correlation::high}, {}, {}, "channel.correlation");
  for (const ChannelModel model : {ChannelModel::m2135_uma, ChannelModel::m2135_rma}) {
    expect_refusal({.model = model}, {.indoor_fraction = 0.1}, {}, "users.indoor_fraction");
    expect_refusal({.model = model}, {}, {.indoor = true}, "user[1].indoor");
  }
  expect_refusal({}, {}, {.indoor = true, .in_car = true}, "user[1].in_car");
}

}  // namespace
}  // namespace ltemimo::testing

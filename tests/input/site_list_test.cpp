#include <cmath>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Scenario with_sites(const std::string& text, SiteFile file = {}, LoadReport* report = nullptr) {
  Scratch scratch;
  file.path = scratch.write("sites.csv", text);
  Scenario scenario;
  add_sites(scenario, file, report);
  return scenario;
}

TEST(SiteList, DegreesBecomeMetresOnTheEllipsoid) {
  // On WGS 84 at 45 degrees, a degree is 111,132 m northwards and 78,847 m eastwards.
  for (const char* text : {"latitude,longitude,azimuth_deg\n45,7,0\n45.01,7,0\n45,7.01,0\n",
                           "latitude,longitude,azimuth_deg\n45,179.995,0\n45.01,179.995,0\n45,-179.995,0\n"}) {
    const std::vector<CellSpec> cells = with_sites(text).cell;
    ASSERT_EQ(cells.size(), 3);
    EXPECT_NEAR(cells[1].y_m - cells[0].y_m, 1111.32, 0.05);
    EXPECT_NEAR(cells[2].x_m - cells[0].x_m, 788.47, 0.05);
  }
}

TEST(SiteList, MissingValuesTakeStatedDefaultsAndRepeatsMerge) {
  LoadReport report;
  const Scenario scenario =
      with_sites("name,x_m,y_m,azimuth_deg,height_m,ports,owner\n007,0,0,,,,me\nB,500,0,45,30,4\nC,500,0,-315,30,4\n",
                 {}, &report);
  ASSERT_EQ(scenario.cell.size(), 4);
  EXPECT_EQ(scenario.cell[2].name, "007/2");
  EXPECT_EQ(scenario.cell[2].azimuth_deg, 240);
  EXPECT_EQ(scenario.cell[2].height_m, std::nullopt);
  EXPECT_EQ(scenario.cell[3].ports, 4);
  EXPECT_THAT(report.notes, Contains(HasSubstr("2 rows used, 0 filtered out, 0 skipped, and 1 merged")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("1 rows have no height_m")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("columns not used: \"owner\"")));
}

TEST(SiteList, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = to_toml(with_sites("name,x_m,y_m\nA,10.5,20\nB,-300.125,4000\n"));
  for (const char* text :
       {"\xEF\xBB\xBFname,x_m,y_m\r\nA,10.5,20\r\nB,-300.125,4000", "name;x_m;y_m\rA;10,5;20\rB;-300,125;4000\r",
        "Sites, 2026\n\nName\tX_M\tY m\t\n\t\t\t\n A \t10.5\t+20\t\nB\t-300.125\t4e3\t\n\n",
        "sep=,\n\"y_m\", \"x_m\",name,note\n20,\"10,5\",A,\"two\nlines\"\n4000,\"-300,125\",B\n"}) {
    EXPECT_EQ(to_toml(with_sites(text)), clean) << text;
  }
}

TEST(SiteList, MapsAndFiltersColumns) {
  const SiteFile file{.columns = {{"x_m", "E"}, {"y_m", "N"}}, .filter = {{"net", {"1", "3"}}, {"4G", {"yes"}}}};
  const Scenario scenario = with_sites("net;E;N;4G\n01;100;5;Yes\n2;#N/A;5;yes\n3;300;5;no\n3.0;400;5;yes\n", file);
  ASSERT_EQ(scenario.cell.size(), 6);
  EXPECT_EQ(scenario.cell[3].x_m, 400);
}

TEST(SiteList, RecognisesRegistersAsTheyAre) {
  // 48.8575 degrees is 48 51' 27", and -2.35 is 2 21' W. 46 dBm is 16 dBW, and 30.48 m is 100 ft.
  const auto read = [](const std::string& text, const SiteFile& file = {}) {
    const Scenario scenario = with_sites(text, file);
    const CellSpec& cell = scenario.cell.at(0);
    return std::vector{scenario.layout.origin_latitude_deg.value(), scenario.layout.origin_longitude_deg.value(),
                       cell.azimuth_deg.value(), cell.height_m.value(), cell.power_dbm.value()};
  };
  const auto is_that_cell = ::testing::Pointwise(::testing::DoubleNear(1e-5), {48.8575, -2.35, 120.0, 30.48, 46.0});
  for (const char* text :
       {"LAT,LNG,Azimuth (°),Antenna Height (m),Tx Power (dBm)\n48.8575,-2.35,120,30.48,46\n",
        "Lon;Lat;Azimut;Hauteur;Puissance (dBW)\n-2,35;48,8575;120;30,48;16\n",
        "latitude\tlongitude\tbearing\theight_ft\tPower [W]\n48°51'27\"N\t2° 21′ W\t120\t100\t39.81072\n",
        "lat;lon;az;height;power_dbm\n48N51'27'';02W21'00'';120;30.48;46\n",
        "\"lat,lon\",az,height,power_dbm\n\"48.8575, -2.35\",120,30.48,46\n",
        "Coordonnées;az;height;power_dbm\n48,8575 , -2,35;120;30,48;46\n",
        "coordinates;az;height;power_dbm\nN 48 51 27 W 2 21 0;120;30,48;46\n",
        ("COR_NB_DG_LAT;COR_NB_MN_LAT;COR_NB_SC_LAT;COR_CD_NS_LAT;COR_NB_DG_LON;COR_NB_MN_LON;COR_NB_SC_LON;"
         "COR_CD_EW_LON;az;height;power_dbm\n48;51;27;N;2;21;0;W;120;30,48;46\n"),
        R"({"features": [{"geometry": {"type": "Point", "coordinates": [-2.35, 48.8575, 80]},
               "properties": {"Azimuth": 120, "height": "30.48", "power_dbm": 46, "lat": 0, "tilt": null}}]})"})
    EXPECT_THAT(read(text), is_that_cell) << text;
  EXPECT_THAT(read("lat,lon,az,height,power\n48.8575,-2.35,120,30.48,16\n", {.columns = {{"power_dbw", "power"}}}),
              is_that_cell);
  EXPECT_THAT(read("lat;lon;az;height;power_dbm\n48\xB0 51' 27\" N;-2,35;120;30,48;46\n", {.encoding = "latin1"}),
              is_that_cell);
  EXPECT_EQ(with_sites("x,y,name,power\n1,2,Op\xE9ra,7\n", {.columns = {{"power_dbm", ""}}, .encoding = "windows-1252"})
                .cell[0]
                .name,
            "Opéra/0");
  EXPECT_DOUBLE_EQ(with_sites("lat;lon\n52N13'48\";21E00'36\"\n").layout.origin_longitude_deg.value(), 21.01);
}

TEST(SiteList, ListsEveryRowThatItLeavesOut) {
  LoadReport report;
  const Scenario scenario =
      with_sites("lat,lon,net\n45,7,1\n#N/A,7,1\n45.1,7,2\n45.2,7,2\n45,7,1\n45,7,1\n45.3,7.1,1\n",
                 {.filter = {{"net", {"1"}}}}, &report);
  EXPECT_EQ(to_toml(scenario), to_toml(with_sites("lat,lon\n45,7\n45.3,7.1\n")));
  EXPECT_THAT(report.skipped,
              ::testing::ElementsAre(HasSubstr("line 3: it has no place, since lat is \"#N/A\""),
                                     HasSubstr("line 6: merged into line 2"), HasSubstr("line 7: merged"),
                                     HasSubstr("filtered out: lines 4-5.")));
  report = {};
  const Scenario projected = with_sites(R"({"crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::2154"}}, "features": [
    {"geometry": {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}},
    {"geometry": {"type": "MultiPoint", "coordinates": [[650000.125, 6861000]]}}]})",
                                        {}, &report);
  EXPECT_EQ(std::pair(projected.layout.epsg, projected.cell[0].x_m), std::pair(std::optional{2154}, 650000.125));
  EXPECT_THAT(report.skipped, ::testing::ElementsAre(HasSubstr("feature 1: it is no single point")));
}

TEST(SiteList, GroupsCellsIntoSites) {
  const auto places = [](const std::string& text) {
    std::vector<double> x_m;
    for (const CellSpec& cell : with_sites(text).cell) x_m.push_back(cell.x_m);
    return x_m;
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(places("Site ID,x,y,az\n007,100,0,0\n007,130,0,120\n007,400,0,240\n7,900,0,0\n007,130,0,\n"),
              ElementsAre(130, 130, 130, 900, 130));
  EXPECT_THAT(places("site,x,y,az\nA,0,0,0\nA,5000,0,0\nA,5010,0,120\n"), ElementsAre(0, 5000, 5000));
  // Without names: sectors side by side, but not two that face the same way.
  EXPECT_THAT(places("x,y,az\n498,0,0\n503,0,120\n505,0,0\n900,0,240\n"), ElementsAre(498, 498, 505, 900));
  EXPECT_THAT(places("x,y,az\n0,0,Omni\n500,0,120°\n"), ElementsAre(0, 500));
  // 2560 to 2815 are the cells of base station 10.
  const Scenario cells = with_sites(
      "radio,mcc,net,cell,lon,lat\nLTE,1,2,2560,7,45\nLTE,1,2,2815,7.001,45\nLTE,1,2,2816,7.01,45\nGSM,1,2,9,7.02,"
      "45\n");
  ASSERT_EQ(cells.cell.size(), 6);
  EXPECT_EQ(cells.cell[2].name, "1-2-10/2");
  EXPECT_EQ(cells.cell[3].name, "1-2-11/0");
}

TEST(SiteList, ErrorsNameTheLineAndTheValue) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file has no rows"},
      {"x_m,y_m\n", "no rows follow the header"},
      {"rechts;hoch\n1;2\n",
       R"(This line has "rechts", "hoch". Name the coordinates in the scenario's [layout.columns])"},
      {"x_m,y_m,note\r\n1,2,\"a\r\nb\"\r\n\r\n3 km,4\r\n", "sites.csv:5: x_m is \"3 km\"."},
      {"x_m,y_m\n1\n", "sites.csv:2: it has no place, since y_m is empty."},
      {"lat,lon,Power\n1,2,40\n", "\"Power\" may be in dBm, dBW or watts"},
      {"lat,lon,az,bearing\n1,2,40,50\n", R"(both "az" and "bearing" look like it. Set layout.columns.azimuth_deg)"},
      {"lat,lon\n48 61 0 N,2\n", "lat is \"48 61 0 N\""},
      {"lat,lon\n2 21 0 E,48 51 0 N\n", "lat is \"2 21 0 E\""},
      {"lat,lon\n48,-2 21 0 W\n", "lon is"},
      {"X,Y\n2.35,48.85\n5.37,43.3\n", R"(such as longitude = "X" and latitude = "Y")"},
      {"lat,lon,az\n40.7,-74.001,\"0,180\"\n", "so it may be two values"},
      {"x,y\n650000,6.86E+06\n", "A spreadsheet has rounded it"},
      {"site,x,y\n2.08E+11,500,0\n", "A spreadsheet has rounded it"},
      {"x,y\n650.1,6861.2\n650.7,6861.5\n", "kilometres"},
      {R"({"features": [{"geometry": {"coordinates": [1, 2]}, "properties": {"az": [0, 180]}}]})", "several values"},
      {R"({"crs": {"properties": {"name": "EPSG:2263"}}, "features": [{}]})", "set layout.epsg to it"},
      {"x_m,y_m,pattern\n1,2,K742\n", "the pattern \"K742\" is no file"},
      {R"({"type": "FeatureCollection", "features": [)", "is not valid JSON"},
      {R"({"type": "Point", "coordinates": [1, 2]})", "has no features"},
      {R"({"type": "Feature", "geometry": {"coordinates": [650000, 6861000]}})", "feature 1: latitude is \"6861000\""},
      {"latitude,longitude\n122.4,37.8\n", "latitude is \"122.4\". Use a number from -90 to 90"},
      {"latitude,longitude\n48.8,2.3\n48.9,2.4\n0,0\n", "sites.csv:4: latitude 0 and longitude 0 lie"},
      {"x_m,y_m\n2.35,48.85\n2.36,48.86\n", "look like degrees"},
      {"x_m,y_m\n10,5,20,5\n", "the row has 4 fields and the header 2"},
      {"x_m;y_m\n1,250;800\n", "\"1,250\" may have a thousands separator"},
      {"x_m;y_m\n1.250;800,5\n", "\"1.250\" may have a thousands separator"},
      {"x_m;y_m\n1.250;2.500\n", "\"1.250\" may have a thousands separator"},
      {"x_m,y_m\n650000,6861000\n650500,6861000\n0,0\n", "sites.csv:4: x 0 and y 0 lie 6892 km"},
      {"name,x_m,y_m\nA,100,0\nB,0,100\nTotal,100,100\n", "sites.csv:4: the row is called \"Total\""},
      {"name,x_m,y_m\n\"Mill,0,0\nB,500,0\nDish 12\",0,500\n", "runs on over other rows"},
      {"x_m,y_m,power_dbm\n0,0,20\n0,0,46\n", "sites.csv:3: the row has the place, height and azimuth of line 2"},
      {"x_m,y_m,height_m,power_dbm\n0,0,30,46\n500,0,3", "looks cut off"},
      {"x_m,y_m,ports\n1,2,3\n", "Use 1, 2, 4 or 8"},
      {"x_m,y_m,x_m\n1,2,3\n", "2 columns are called"},
      {"x_m,y_m,name\n1,2,\"open\n3,4,b\n", "sites.csv:2: a quote opens here"},
      {"x_m,y_m,name\n1,2,Op\xE9ra\n", "layout.encoding"}};
  for (const auto& entry : cases)
    EXPECT_THAT([&] { with_sites(entry.first); }, throws_saying<InputError>(entry.second)) << entry.first;

  const auto reading = [](const SiteFile& file) { return [=] { with_sites("x_m,y_m,Operator\n1,2,a\n", file); }; };
  EXPECT_THAT(reading({.filter = {{"Operater", {"a"}}}}), throws_saying<InputError>("The nearest is \"Operator\""));
  EXPECT_THAT(reading({.filter = {{"Operator", {"b"}}}}),
              throws_saying<InputError>("none of the 1 rows has Operator = b"));
  EXPECT_THAT(reading({.columns = {{"height", "h"}}}),
              throws_saying<InputError>("The nearest is layout.columns.height_m"));
}

TEST(SiteList, ReadsPublicRegisters) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  const auto sites = [](const char* name, std::vector<std::string> overrides) {
    overrides.push_back("layout.sites_file=" + reference_file(name).string());
    return check(load_scenario("scenarios/city.toml", overrides), {.backend = Backend::cpu});
  };
  const Footprint paris = sites("sites/arcep_paris_centre_2018.csv", {"layout.filter={Operateur=20801, 4G=1}"});
  EXPECT_EQ(std::tuple(paris.sites, paris.cells, paris.users), std::tuple(75, 225, 2250));
  EXPECT_EQ(sites("sites/opencellid_san_francisco.csv", {}).sites, 159);
}

}  // namespace
}  // namespace ltemimo::testing

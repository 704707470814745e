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
  EXPECT_THAT(report.notes, Contains(HasSubstr("2 rows used, 0 filtered out, and 1 merged")));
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

TEST(SiteList, ErrorsNameTheLineAndTheValue) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file has no rows"},
      {"x_m,y_m\n", "no rows follow the header"},
      {"east;north\n1;2\n",
       R"(This line has "east", "north". Name the coordinates in the scenario's [layout.columns])"},
      {"x_m,y_m,note\r\n1,2,\"a\r\nb\"\r\n\r\n#N/A,4\r\n", "sites.csv:5: x_m is \"#N/A\"."},
      {"x_m,y_m\n1\n", "sites.csv:2: y_m is empty."},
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
      {"x_m,y_m,name\n1,2,Op\xE9ra\n", "Save the file as UTF-8"}};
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
  const Footprint paris = sites("sites/arcep_paris_centre_2018.csv",
                                {"layout.columns={x_m='x', y_m='y'}", "layout.filter={Operateur=20801, 4G=1}"});
  EXPECT_EQ(std::tuple(paris.sites, paris.cells, paris.users), std::tuple(75, 225, 2250));
  EXPECT_GT(sites("sites/opencellid_san_francisco.csv",
                  {"layout.columns={latitude='lat', longitude='lon'}", "users.count=100"})
                .sites,
            159);
}

}  // namespace
}  // namespace ltemimo::testing

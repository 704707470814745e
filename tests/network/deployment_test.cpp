#include "network/deployment.hpp"

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(Deployment, HasSitesWithSectorsAndACellForEachSectorAndCarrier) {
  Scenario scenario;
  scenario.cell = {{.x_m = 0, .azimuth_deg = 10}, {.x_m = 500}, {.x_m = 0, .azimuth_deg = 190, .power_dbm = 40}};
  scenario.secondary_carrier = {{.frequency_ghz = 0.8}};
  const Deployment deployment = deploy(resolve(scenario));
  ASSERT_EQ(deployment.sites.size(), 2);
  ASSERT_EQ(deployment.sectors.size(), 3);
  ASSERT_EQ(deployment.cells.size(), 2);
  for (const auto& on_carrier : deployment.cells) {
    ASSERT_EQ(on_carrier.size(), 3);
    const CellConfig& cell = on_carrier[CellId{2}];
    const Sector& sector = deployment.sectors[cell.sector];
    EXPECT_EQ(cell.power.dbm, 40);
    EXPECT_EQ(sector.azimuth_deg, 190);
    EXPECT_EQ(sector.name, "site0/1");
    EXPECT_EQ(sector.site, deployment.sectors[SectorId{0}].site);
  }
}

}  // namespace
}  // namespace ltemimo::testing

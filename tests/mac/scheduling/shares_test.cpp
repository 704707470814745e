#include <algorithm>
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

constexpr std::array kinds{SchedulerKind::proportional_fair, SchedulerKind::round_robin, SchedulerKind::max_throughput,
                           SchedulerKind::alpha_fair, SchedulerKind::delay_aware};

Scenario equal_users(int count, double bandwidth_mhz, SchedulerKind kind) {
  Scenario scenario = flat_link();
  scenario.run = {.duration_ms = 400, .warmup_ms = 100};
  scenario.carrier.bandwidth_mhz = bandwidth_mhz;
  scenario.user.resize(count, scenario.user[0]);
  scenario.downlink.scheduler = scenario.uplink.scheduler = kind;
  scenario.downlink.impairments = scenario.uplink.impairments = false;
  return scenario;
}

/// TS 36.306 gives category 1 10,296 bits down and 5,160 up. The cell alone is what users of no category get down, and
/// what 16QAM carries up: 51,024 bits on 100 PRBs.
TEST(Shares, UsersOfALowCategoryFillTheCellBetweenThem) {
  for (const SchedulerKind kind : kinds) {
    Scenario scenario = equal_users(10, 20, kind);
    const Results free = run(scenario, {.engine = {.backend = Backend::cpu}});
    scenario.users.category = 1;
    const Results limited = run(scenario, {.engine = {.backend = Backend::cpu}});
    EXPECT_GT(limited.downlink.mean_cell_mbps, 0.95 * free.downlink.mean_cell_mbps) << static_cast<int>(kind);
    EXPECT_GT(limited.uplink.mean_cell_mbps, 45) << static_cast<int>(kind);
    scenario.user.resize(1);
    const Results alone = run(scenario, {.engine = {.backend = Backend::cpu}});
    EXPECT_NEAR(alone.downlink.mean_cell_mbps, 10.296, 0.001) << static_cast<int>(kind);
    EXPECT_NEAR(alone.uplink.mean_cell_mbps, 5.16, 0.001) << static_cast<int>(kind);
  }
}

TEST(Shares, ASchedulerIsToldEveryLimit) {
  struct Spy : Scheduler {
    std::vector<std::tuple<int, int, float>>* seen = nullptr;
    void schedule(const Opportunity& opportunity, std::vector<Allocation>& /*allocations*/) override {
      const Candidate& first = opportunity.candidates[0];
      seen->emplace_back(first.max_bits, first.useful_prbs, first.bits_per_prb[10]);
    }
  };
  Scenario scenario = equal_users(1, 20, kinds[0]);
  scenario.run.duration_ms = 1;
  scenario.users.category = 1;
  scenario.downlink.max_mcs = 9;
  std::vector<std::tuple<int, int, float>> seen;
  std::ignore =
      run(scenario, {.engine = {.backend = Backend::cpu}, .downlink_scheduler = [&](const SchedulerPlace& /*place*/) {
                       auto spy = std::make_unique<Spy>();
                       spy->seen = &seen;
                       return spy;
                     }});
  // TS 36.213 Table 7.1.7.2.1-1: MCS 9 has 15,840 bits on 100 PRBs, so 65 PRBs reach the limit.
  EXPECT_THAT(seen.back(),
              ::testing::FieldsAre(10296, ::testing::AllOf(::testing::Ge(65), ::testing::Le(65 + 65 / 3 + 1)),
                                   ::testing::FloatNear(158.4F, 0.01F)));
}

TEST(Shares, EqualUsersGetEqualOnesWhateverTheFrame) {
  for (const SchedulerKind kind : kinds) {
    for (const auto& [count, mhz, tdd] :
         {std::tuple{10, 1.4, -1}, {5, 3.0, -1}, {8, 1.4, 2}, {6, 5.0, 1}, {10, 10.0, -1}}) {
      Scenario scenario = equal_users(count, mhz, kind);
      scenario.run.duration_ms = 4000;
      if (tdd >= 0) scenario.carrier.tdd_config = tdd;
      const Results results = run(scenario, {.engine = {.backend = Backend::cpu, .threads = 1}});
      for (const auto mbps : {&UserResult::dl_mbps, &UserResult::ul_mbps}) {
        const auto [least, most] = std::ranges::minmax(results.users, {}, mbps);
        EXPECT_GT(least.*mbps, 0.93 * most.*mbps) << static_cast<int>(kind) << " " << count << " " << mhz << " " << tdd;
      }
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing

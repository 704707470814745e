#include <cmath>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(BestUsers, HaveBitsAndAScoreAndComeLastAmongEquals) {
  // Two entries of two cells, three users and two units.
  const std::vector<float> bits{1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  const std::vector<std::int32_t> cell{0, 0, -1, 1, 1, 0};
  const std::vector<double> scores{-5, 1, -4, 9, 9, 9, 2, NAN, 2, -HUGE_VAL, 0, 0};
  const NetworkOpportunity opportunity{.entries = 2, .cells = 2, .users = 3, .units = 2, .bits = bits, .cell = cell};
  std::vector<std::int32_t> user(8);
  choose_best_users(opportunity, scores, user);
  EXPECT_THAT(user, ::testing::ElementsAre(1, 0, -1, -1, 2, 2, 1, -1));
  EXPECT_THAT([&] { choose_best_users(opportunity, std::span{scores}.first(6), user); },
              throws_saying<InputError>("There are 6 scores. Give 12."));
}

}  // namespace
}  // namespace ltemimo::testing

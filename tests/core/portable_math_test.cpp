#include "core/portable_math.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace ltemimo::testing {
namespace {

TEST(PortableMath, IsWithinAFewRoundingsOfTheLibrarysDoubles) {
  constexpr double rounding = 0x1p-24;
  constexpr int steps = 100'003;
  for (int step = 0; step <= steps; ++step) {
    const float share = static_cast<float>(step) / steps;
    for (const float power : {250 * share - 125, 2 * share - 1}) {
      const double exact = std::exp2(static_cast<double>(power));
      ASSERT_NEAR(portable_exp2(power), exact, 4 * rounding * exact);
      const double logarithm = std::log2(static_cast<double>(static_cast<float>(exact)));
      ASSERT_NEAR(portable_log2(static_cast<float>(exact)), logarithm, 8 * rounding * std::abs(logarithm));
    }
    ASSERT_NEAR(portable_cos_turns(share), std::cos(2 * std::numbers::pi * share), 8 * rounding);
  }
  EXPECT_EQ(portable_exp2(-1e9F), 0x1p-126F);
  EXPECT_EQ(portable_exp2(1e9F), 0x1p126F);
}

}  // namespace
}  // namespace ltemimo::testing

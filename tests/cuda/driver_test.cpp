// As a user would write it: this program has no main of its own.

#include <ltemimo/gtest.hpp>

TEST(Driver, ItsStreamsAreHealthy) { ltemimo::expect_healthy_streams({.record = {.processes = 4}}); }

TEST(Driver, AForeignBaselineIsAnErrorEvenWithoutAGpu) {
  EXPECT_THROW(ltemimo::expect_healthy_streams({.baseline = "CMakePresets.json"}), ltemimo::InputError);
}

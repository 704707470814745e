// A program of its own, since it replaces operator new.

#include <malloc.h>

#include <atomic>
#include <cstdlib>

#include "support/fixtures.hpp"

namespace {
std::atomic<int> allocations{0};
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc{};
  return memory;
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace ltemimo::testing {
namespace {

TEST_P(EachBackend, StepsAllocateNothing) {
  for (const Scenario& scenario : {small_network(), elaborate_network()}) {
    int outcomes = 0;
    Simulation simulation{scenario, {.engine = engine(), .on_tti = [&](const TtiOutcome& /*outcome*/) { ++outcomes; }}};
    const int before = allocations;
    ASSERT_GT(before, 0);
    while (simulation.now() < 60) simulation.step();
    simulation.finish();
    EXPECT_EQ(allocations, before);
    EXPECT_EQ(outcomes, 60);
  }
}

TEST_P(EachBackend, SlowALivingNetworkStopsGrowing) {
  Simulation simulation{living_network(), {.engine = engine(), .on_tti = [](const TtiOutcome& /*outcome*/) {}}};
  const auto heap_bytes_at = [&](Tti tti) {
    while (simulation.now() < tti) simulation.step();
    return static_cast<double>(mallinfo2().uordblks);
  };
  // Queues and cells grow to the most that they have held. A leak of 16 bytes in each TTI would be more than this.
  const double settled = heap_bytes_at(2000);
  EXPECT_NEAR(heap_bytes_at(6000), settled, 64'000);
  EXPECT_GT(simulation.results().handover.handovers, 100);
}

}  // namespace
}  // namespace ltemimo::testing

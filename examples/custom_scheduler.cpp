// Sets a maximum-throughput scheduler against the built-in proportional-fair one, on the same users and fading.

#include <algorithm>
#include <cstdio>
#include <ltemimo/ltemimo.hpp>

namespace {

/// Gives each resource block group to the user who would get the most out of it.
class MaxThroughput : public ltemimo::Scheduler {
 public:
  void schedule(const ltemimo::Opportunity& opportunity, std::vector<ltemimo::Allocation>& allocations) override {
    for (int prb = 0; prb < opportunity.prbs; prb += opportunity.rbg_prbs) {
      const ltemimo::PrbSet group = ltemimo::PrbSet::run(prb, opportunity.rbg_prbs) & opportunity.free;
      if (group.empty()) continue;
      const auto rate = [prb](const ltemimo::Candidate& candidate) { return candidate.bits_per_prb[prb]; };
      const int user = std::ranges::max_element(opportunity.candidates, {}, rate)->user;
      if (const auto held = std::ranges::find(allocations, user, &ltemimo::Allocation::user);
          held != allocations.end()) {
        held->prbs |= group;
      } else {
        allocations.push_back({.user = user, .prbs = group});
      }
    }
  }
};

void print(const char* name, const ltemimo::Results& results) {
  std::printf("%-20s cell %.2f, edge %.3f bit/s/Hz\n", name, results.downlink.cell_spectral_efficiency,
              results.downlink.edge_spectral_efficiency);
}

}  // namespace

int main() try {
  ltemimo::Scenario scenario;
  scenario.users.count = 100;
  scenario.run.duration_ms = 100;
  scenario.uplink.enabled = false;

  print("Proportional fair", ltemimo::run(scenario));
  print("Maximum throughput",
        ltemimo::run(scenario, {.downlink_scheduler = [](int /*cell*/) { return std::make_unique<MaxThroughput>(); }}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#include "study/workers.hpp"

#include <mutex>
#include <thread>

#include "support/studies.hpp"

namespace ltemimo::testing {
namespace {

TEST(Workers, BatchRunsOfOneKindAndKeepOneRunsFaultFromTheOthers) {
  std::mutex lock;
  std::vector<std::vector<int>> batches;
  const auto work = [&](std::span<const int> runs, const std::atomic<bool>& /*stop*/) {
    const std::scoped_lock held{lock};
    batches.emplace_back(runs.begin(), runs.end());
    if (std::ranges::count(runs, 3) > 0) throw Error{"Run 3 fails."};
    Results stopped;
    stopped.partial = true;
    return std::vector(runs.size(), stopped);
  };
  study::Workers workers{{.threads = 3, .most_runs = 3, .kind_of = [](int run) { return run % 2; }}, work};
  for (int run = 0; run < 7; ++run) workers.start(run);
  std::map<int, bool> failed;
  for (; !workers.is_idle(); std::this_thread::yield()) {
    if (const std::optional<study::RunEnd> end = workers.take_ended()) failed[end->run] = end->failed;
  }
  EXPECT_EQ(failed.size(), 7);
  for (const auto& [run, has_failed] : failed) EXPECT_EQ(has_failed, run == 3);
  using Runs = std::vector<int>;
  EXPECT_THAT(batches,
              ::testing::UnorderedElementsAre(Runs{0, 2, 4}, Runs{1, 3, 5}, Runs{1}, Runs{3}, Runs{5}, Runs{6}));
}

TEST_P(EachBackend, ASweepInBatchesGivesWhatItsRunsDoAlone) {
  const Scratch together;
  const Scratch alone;
  const Study study = power_study();
  std::ignore = sweep(study, together.path(), {.engine = {.backend = GetParam(), .threads = 1}});
  std::ignore = sweep(study, alone.path(), {.engine = engine(), .side_by_side = 1});
  EXPECT_FALSE(alone.read("sweep.csv").empty());
  EXPECT_EQ(together.read("sweep.csv"), alone.read("sweep.csv"));
}

}  // namespace
}  // namespace ltemimo::testing

#include <future>
#include <random>

#include "cpu/cpu_executor.hpp"
#include "engine/closed_loop.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

constexpr std::array issue_orders{IssueOrder::interleaved, IssueOrder::uplink_first, IssueOrder::grouped};

/// Does on the CPU what a GPU's streams may: it holds jobs back, and runs them late and in any order.
/// Until a job has run, its output is rubbish. Jobs that are `chained` by their MAC keep their order within a queue.
class Shuffler final : public Executor {
 public:
  Shuffler(std::unique_ptr<Executor> inner, bool chained, unsigned seed, int& overtakes)
      : inner_{std::move(inner)}, chained_{chained}, random_{seed}, overtakes_{overtakes} {}

  [[nodiscard]] bool runs_by_itself() const override { return true; }

  void submit(const Job& job) override {
    std::ranges::fill(job.output, std::byte{0x7F});
    held_.push_back(&job);
    if (random_() % 3 == 0) run_one();
  }

  void wait(const Job& job) override {
    while (std::ranges::find(held_, &job) != held_.end()) run_one();
  }

  void follow_news(Tti now) override {
    EXPECT_TRUE(held_.empty());
    inner_->follow_news(now);
  }

  [[nodiscard]] SceneMemory& memory() override {
    EXPECT_TRUE(held_.empty());
    return inner_->memory();
  }

  [[nodiscard]] JobLog& log() override { return inner_->log(); }

 private:
  void run_one() {
    auto chosen = random_() % 2 == 0 ? held_.end() - 1 : held_.begin() + static_cast<int>(random_() % held_.size());
    if (chained_) chosen = std::ranges::find(held_, (*chosen)->queue, &Job::queue);
    overtakes_ += chosen == held_.begin() ? 0 : 1;
    inner_->submit(**chosen);
    held_.erase(chosen);
  }

  std::unique_ptr<Executor> inner_;
  bool chained_;
  std::mt19937 random_;
  int& overtakes_;
  std::vector<const Job*> held_;
};

/// Holds copies, as a GPU's memory does, so that a change that is not published has no effect.
class CopyingMemory final : public SceneMemory {
 public:
  /// Full of NaNs, which would spoil whatever read them.
  std::byte* allocate(std::size_t bytes) override {
    Line line{};
    std::ranges::fill(line.bytes, std::byte{0xFF});
    return blocks_.emplace_back(bytes / 64 + 1, line).front().bytes;
  }

  const std::byte* share(std::span<const std::byte> data) override {
    std::byte* copy = allocate(data.size());
    std::ranges::copy(data, copy);
    EXPECT_TRUE(copies_.emplace(data.data(), std::span{copy, data.size()}).second);
    return copy;
  }

  void refresh(Parts parts, std::optional<int> /*thread*/) override {
    for (const std::span<const std::byte> part : parts) std::ranges::copy(part, copy_of(part).begin());
  }

  void fetch(std::span<const std::span<std::byte>> parts, std::optional<int> /*thread*/) override {
    for (const std::span<std::byte> part : parts) std::ranges::copy(copy_of(part), part.begin());
  }

 private:
  std::span<std::byte> copy_of(std::span<const std::byte> part) {
    if (part.empty()) return {};
    const auto& [original, copy] = *std::prev(copies_.upper_bound(part.data()));
    const auto offset = static_cast<std::size_t>(part.data() - original);
    if (offset + part.size() > copy.size()) throw std::out_of_range{"It was never shared."};
    return copy.subspan(offset, part.size());
  }

  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<std::vector<Line>> blocks_;
  std::map<const std::byte*, std::span<std::byte>> copies_;
};

/// users.csv of drop 0 on the CPU, behind a `Shuffler` and on copies. The MAC has one, two or five threads.
std::string shuffled_users_csv(const Scenario& scenario, IssueOrder order, unsigned seed) {
  int overtakes = 0;
  ThreadPool threads{1};
  const auto shuffler = [&](const Workload& workload, const EngineOptions& options, ThreadPool& /*macs*/) {
    return std::make_unique<Shuffler>(
        make_cpu_executor_in(std::make_unique<CopyingMemory>(), workload, options, threads),
        workload.runs_mac(Direction::downlink), ++seed, overtakes);
  };
  ClosedLoop loop{scenario,
                  {.engine = {.threads = std::array{1, 2, 5}[(seed + seed / 3) % 3],
                              .issue_order = order,
                              .mac_on_host = seed % 2 == 0}},
                  0,
                  {shuffler}};
  while (loop.now() < scenario.run.warmup_ms + scenario.run.duration_ms) loop.step();
  loop.finish();
  EXPECT_GT(overtakes, 20);
  ResultsBuilder results{scenario, {}};
  loop.report(results);
  return users_csv(std::move(results).build(1));
}

/// Users of several speeds, whose rings of samples differ.
Scenario mixed_network(double fastest_kmh = 9) {
  Scenario scenario = small_network();
  scenario.user = {{.x_m = 100, .speed_kmh = fastest_kmh}, {.y_m = 100, .speed_kmh = 0}};
  return resolve(scenario);
}

TEST(Determinism, JobsMayCompleteInAnyOrder) {
  unsigned seed = 0;
  for (const auto& [fastest_kmh, csi_delay_ms] : {std::pair{3.0, 6}, {9.0, 2}, {120.0, 4}}) {
    Scenario scenario = mixed_network(fastest_kmh);
    scenario.downlink.csi_delay_ms = csi_delay_ms;
    const std::string expected = users_csv(run(scenario, {.engine = {.backend = Backend::cpu}}));
    for (const IssueOrder order : issue_orders) EXPECT_EQ(shuffled_users_csv(scenario, order, ++seed), expected);
  }
}

TEST_P(EachBackend, DistrictsGiveTheSameResultsOnAnyThreadsAndInAnyOrder) {
  Scenario scenario = small_network();
  scenario.layout.sites = 91;  // Beyond the horizon.
  scenario.channel = {.fading = Fading::identity, .explicit_links = 2, .near_cells = 16};
  scenario.users.count = 130;  // Fewer than the districts.
  const std::string expected = users_csv(run(scenario, {.engine = {.backend = GetParam(), .threads = 1}}));
  EXPECT_EQ(users_csv(run(scenario, {.engine = {.backend = GetParam(), .threads = 3, .uplink_streams = 1}})), expected);
  if (GetParam() == Backend::cpu) {
    EXPECT_EQ(shuffled_users_csv(resolve(scenario), IssueOrder::grouped, 1), expected);
  }
}

TEST_P(EachBackend, SlowDistrictsThatFollowTheirUsersGiveTheSameResultsOnAnyThreadsAndInAnyOrder) {
  const Results results = run(living_districts(), {.engine = {.backend = GetParam(), .threads = 1}});
  EXPECT_GT(results.handover.handovers, 0);
  EXPECT_EQ(users_csv(run(living_districts(), {.engine = {.backend = GetParam(), .threads = 3}})), users_csv(results));
  if (GetParam() == Backend::cpu) {
    EXPECT_EQ(shuffled_users_csv(resolve(living_districts()), IssueOrder::interleaved, 1), users_csv(results));
  }
}

TEST(Determinism, EveryChangeOfTheChannelIsPublishedBetweenJobs) {
  Scenario scenario = living_network();
  for (const Fading fading : {Fading::clusters, Fading::epa, Fading::identity}) {
    scenario.channel.fading = fading;
    if (fading == Fading::epa) scenario.carrier.tdd_config = 6;
    const Results results = run(scenario, {.engine = {.backend = Backend::cpu}});
    EXPECT_GT(results.handover.handovers, 0);
    EXPECT_EQ(shuffled_users_csv(resolve(scenario), IssueOrder::interleaved, 1), users_csv(results));
  }
}

TEST(Determinism, AnActionTakesAllThatItNeedsOfTheMacsStateAndGivesItBack) {
  const auto on_copies = [](const Workload& workload, const EngineOptions& options, ThreadPool& threads) {
    return make_cpu_executor_in(std::make_unique<CopyingMemory>(), workload, options, threads);
  };
  for (const Scenario& scenario : {small_network(), banded_network(), with_full_buffers(banded_network()),
                                   beamed_network(8), with_full_buffers(beamed_network(8))}) {
    const auto play = [&](const ExecutorFactory& make_executor, bool mac_on_host) {
      ClosedLoop loop{resolve(scenario), {.engine = {.threads = 1, .mac_on_host = mac_on_host}}, 0, {make_executor}};
      for (int tti = 0; tti < 70; ++tti) {
        if (tti % 9 == 8) loop.drop(0).adjust_cell(tti % 4, {.power_dbm = 30 + tti % 7, .offset_db = tti % 5 * 3});
        if (tti % 13 == 12) loop.drop(0).hand_over(UeId{tti % 6}, tti % 3, tti);
        if (tti == 31) loop.reset_statistics();
        loop.step();
      }
      loop.finish();
      ResultsBuilder results{resolve(scenario), {}};
      loop.report(results);
      return users_csv(std::move(results).build(1));
    };
    EXPECT_EQ(play(on_copies, false), play(make_cpu_executor, true));
  }
}

TEST_P(EachBackend, ResultsDoNotDependOnThreadsStreamsOrderOrLaunchMode) {
  const std::string expected = users_csv(run(mixed_network(), {.engine = engine()}));
  const int variants = GetParam() == Backend::cuda ? 12 : 3;
  for (int i = 0; i < variants; ++i) {
    const EngineOptions options{.backend = GetParam(),
                                .threads = std::array{1, 3, 8}[i % 3],
                                .downlink_streams = std::array{1, 2, 4, 16}[i / 3],
                                .uplink_streams = std::array{1, 3, 4, 16}[i / 3],
                                .issue_order = issue_orders[(i + i / 3) % 3],
                                .launch_mode = static_cast<LaunchMode>(i % 2),
                                .completion = static_cast<Completion>(i / 2 % 2)};
    EXPECT_EQ(users_csv(run(mixed_network(), {.engine = options})), expected) << i;
  }
}

TEST_P(EachBackend, NorDoTheyWithEveryOptionOfTheRadio) {
  const EngineOptions serial{.backend = GetParam(), .threads = 1, .downlink_streams = 1, .uplink_streams = 1};
  const Results results = run(elaborate_network(), {.engine = serial});
  EXPECT_GT(results.downlink.multi_user_fraction, 0);
  EXPECT_GT(results.uplink.multi_user_fraction, 0);
  EXPECT_EQ(users_csv(run(elaborate_network(), {.engine = {.backend = GetParam(), .threads = 3}})), users_csv(results));
}

TEST_P(EachBackend, NorDoTheyInALivingNetwork) {
  const EngineOptions serial{.backend = GetParam(), .threads = 1, .downlink_streams = 1, .uplink_streams = 1};
  const std::string expected = users_csv(run(living_network(), {.engine = serial}));
  for (const LaunchMode mode : {LaunchMode::graph, LaunchMode::single}) {
    const EngineOptions parallel{.backend = GetParam(), .threads = 3, .launch_mode = mode};
    EXPECT_EQ(users_csv(run(living_network(), {.engine = parallel})), expected);
  }
}

TEST_P(EachBackend, SimulationsOnSeveralThreadsDoNotDisturbEachOther) {
  const auto simulate = [](int seed) {
    Scenario scenario = mixed_network();
    scenario.run.seed = seed;
    return users_csv(run(scenario, {.engine = engine()}));
  };
  std::array<std::future<std::string>, 4> together;
  for (int i = 0; i < 4; ++i) together[i] = std::async(std::launch::async, simulate, i % 2);
  const std::array alone{simulate(0), simulate(1)};
  EXPECT_NE(alone[0], alone[1]);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(together[i].get(), alone[i % 2]);
}

TEST_P(EachBackend, OneDirectionDoesNotDependOnTheOther) {
  Scenario scenario = mixed_network();
  const Results both = run(scenario, {.engine = engine()});
  scenario.uplink.enabled = false;
  const Results down = run(scenario, {.engine = engine()});
  std::swap(scenario.uplink.enabled, scenario.downlink.enabled);
  const Results up = run(scenario, {.engine = engine()});
  EXPECT_EQ(down.downlink.delivered_bits, both.downlink.delivered_bits);
  EXPECT_EQ(up.uplink.delivered_bits, both.uplink.delivered_bits);
  EXPECT_EQ(down.uplink.delivered_bits + up.downlink.delivered_bits, 0);
}

}  // namespace
}  // namespace ltemimo::testing

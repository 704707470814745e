#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

#include "core/statistics.hpp"
#include "engine/pacer.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TimePoint at(int us) { return TimePoint{std::chrono::hours{1} + std::chrono::microseconds{us}}; }

LoggedJob job(int pool, int stream, int begin_us, int end_us) {
  return {pool, stream, begin_us, {at(begin_us), at(begin_us + 1), at(end_us)}};
}

/// Its stages take 2, 3, 5, 7, 11 and 13 us.
LoggedJob detailed_job() { return {0, 0, 42, {at(0), at(2), at(41), {}, DeviceTimes{at(5), at(10), at(17), at(28)}}}; }

TEST(JobLog, PercentilesAreGoodToTwoPercent) {
  JobLog log{{{"A", 2}}};
  for (int us = 1; us <= 1000; ++us) log.record(job(0, us % 2, 1000 * us, 1001 * us));
  const PoolTiming timing = log.timing(0);
  EXPECT_EQ(timing.streams.at(1).total.count, 500);
  EXPECT_DOUBLE_EQ(timing.overall.total.mean_us, 500.5);
  EXPECT_DOUBLE_EQ(timing.overall.total.max_us, 1000);
  EXPECT_NEAR(timing.overall.total.p50_us, 500, 10);
  EXPECT_NEAR(timing.overall.total.p90_us, 900, 18);
  EXPECT_NEAR(timing.overall.total.p99_us, 990, 19.8);
  EXPECT_DOUBLE_EQ(timing.overall.jobs_per_s, 1000);
  EXPECT_DOUBLE_EQ(timing.overall.overlap, 1);
  EXPECT_EQ(timing.overall.kernels.count, 0);
}

TEST(JobLog, EachStageGetsItsOwnTime) {
  JobLog log{{{"A", 1}}};
  log.record(detailed_job());
  const StreamTiming t = log.timing(0).overall;
  EXPECT_THAT((std::array{t.enqueue.mean_us, t.queue.mean_us, t.upload.mean_us, t.kernels.mean_us, t.download.mean_us,
                          t.callback.mean_us, t.total.mean_us}),
              ::testing::ElementsAre(2, 3, 5, 7, 11, 13, 41));
}

TEST(JobLog, OverlapMatchesACountOfEveryMicrosecondInAnyOrder) {
  std::mt19937 random{3};
  std::vector<LoggedJob> jobs;
  std::array<int, 2100> in_flight{};
  std::array<int, 2100> of_pool_one{};
  for (int i = 0; i < 200; ++i) {
    const int begin = static_cast<int>(random() % 2000);
    const int end = begin + 1 + static_cast<int>(random() % 90);
    jobs.push_back(job(i % 2, i % 3, begin, end));
    for (int us = begin; us < end; ++us) {
      ++in_flight[us];
      of_pool_one[us] += i % 2;
    }
  }
  JobLog log{{{"A", 3}, {"B", 3}}};
  for (const LoggedJob& each : jobs) log.record(each);
  EXPECT_NEAR(log.timing(1).overall.overlap,
              std::inner_product(in_flight.begin(), in_flight.end(), of_pool_one.begin(), 0.0) /
                  std::reduce(of_pool_one.begin(), of_pool_one.end()),
              1e-9);
}

TEST(JobLog, TheTimelineKeepsOnlyTheLatestJobs) {
  JobLog log{{{"A", 1}}, 3};
  for (int i = 0; i < 10'000; ++i) log.record(job(0, 0, 10 * i, 10 * i + 5));
  const std::vector<LoggedJob> kept = log.timeline().jobs;
  ASSERT_EQ(kept.size(), 3);
  EXPECT_EQ(kept.front().number, 99'970);
  EXPECT_EQ(log.timing(0).overall.total.count, 10'000);
  EXPECT_THROW(log.record(job(0, 1, 0, 5)), InputError);
}

TEST(Timeline, IsATraceWithEachStageAsASlice) {
  const Scratch scratch;
  write_timeline({{{"A \"quoted\" pool", 1}}, {detailed_job()}}, scratch.path() / "trace.json");
  const auto trace = nlohmann::json::parse(scratch.read("trace.json"));
  std::map<std::string, std::pair<double, double>> slices;
  for (const auto& event : trace["traceEvents"]) {
    if (event["ph"] == "X") slices[event["name"]] = {event["ts"], event["dur"]};
  }
  EXPECT_EQ(trace["traceEvents"][0]["args"]["name"], "A \"quoted\" pool");
  EXPECT_EQ(slices, (decltype(slices){{"job", {0, 41}},
                                      {"enqueue", {0, 2}},
                                      {"queue", {2, 3}},
                                      {"upload", {5, 5}},
                                      {"kernels", {10, 7}},
                                      {"download", {17, 11}},
                                      {"callback", {28, 13}}}));
}

TEST(Pacer, ALateStepMakesOthersLateUntilTheyCatchUp) {
  Pacer pacer{2};  // A step every 500 us.
  pacer.restart(at(0));
  int now_us = 0;
  for (int step = 0; step < 6; ++step) {
    EXPECT_EQ(pacer.next_release(), at(500 * step));
    const int begun_us = std::max(now_us, 500 * step);
    now_us = begun_us + (step == 1 ? 1200 : 100);
    pacer.record_step(at(begun_us), at(now_us));
  }
  const Pacing pacing = pacer.tally().summary(2);
  EXPECT_EQ(pacing.missed_deadlines, 2);  // Those that end at 1,700 and 1,800 us. The next is in time, at 1,900.
  EXPECT_EQ(pacing.response.max_us, 1200);
  EXPECT_EQ(pacing.work.count, 6);
}

TEST(Statistics, StudentsTMatchesItsClosedForms) {
  for (const double p : {0.25, 0.025, 1e-3, 1e-5}) {
    EXPECT_NEAR(student_t(p, 1) * std::tan(std::numbers::pi * p), 1, 1e-5);
    EXPECT_NEAR(student_t(p, 2) * std::sqrt(2 * p * (1 - p)) / (1 - 2 * p), 1, 1e-5);
    const double root = std::sqrt(4 * p * (1 - p));
    EXPECT_NEAR(student_t(p, 4) / (2 * std::sqrt(std::cos(std::acos(root) / 3) / root - 1)), 1, 1e-5);
  }
  EXPECT_NEAR(student_t(0.025, 1999), 1.96, 0.002);  // Nearly the normal distribution's.
}

TEST(Statistics, WelchsBoundIsWrongNoMoreOftenThanItClaims) {
  std::mt19937 random{5};
  std::normal_distribution<double> normal;
  int wrong = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::array<double, 5> a{};
    std::array<double, 8> b{};
    for (double& x : a) x = 7 + 3 * normal(random);
    for (double& x : b) x = 2 + normal(random);
    wrong += (estimate_mean(a) - estimate_mean(b)).lower_bound(0.05) > 5 ? 1 : 0;
  }
  EXPECT_NEAR(wrong, 200, 45);  // The binomial's standard deviation is 14.
}

}  // namespace
}  // namespace ltemimo::testing
